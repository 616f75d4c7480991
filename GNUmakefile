# Builds tracepipe into build/. CONTRIBUTING.md says where new things go.
#
#   make [all]          the commands, and the manual if scdoc is there
#   make deps           install Debian's packages: for the goals that follow it, or for all
#   make demo | check | lint | format | bench | fuzz | install | uninstall | dist | deb | clean
#
#   NO_<LIBRARY>=1      leave an optional library out     SANITIZE=1   ASan and UBSan; =thread, TSan
#   LIBDW_DIR=DIR       another elfutils                  PREFIX, DESTDIR, BUILD, CC, CFLAGS

MAKEFLAGS += --no-builtin-rules --no-print-directory
# A -j on the command line wins over this one.
MAKEFLAGS += $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))
.DELETE_ON_ERROR:
.DEFAULT_GOAL := all

# With deps or clean among the goals, each goal gets a make of its own, in order, so that
# libraries are detected after they have been installed.
ifneq ($(and $(filter deps clean,$(MAKECMDGOALS)),$(word 2,$(MAKECMDGOALS))),)

.NOTPARALLEL:
.PHONY: $(MAKECMDGOALS)
$(MAKECMDGOALS):
	@$(MAKE) $@ $(if $(filter deps,$@),DEPS_FOR='$(filter-out deps,$(MAKECMDGOALS))')

else

VERSION := $(shell sed -n 's/^.define VERSION "\(.*\)"/\1/p' cmd/common/command.c)
PREFIX ?= /usr/local
BUILD ?= build$(if $(SANITIZE),/sanitize)
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2 \
	-Wno-unused-parameter -Wno-missing-field-initializers
comma := ,
SANITIZE_LEVEL ?= -O1
SANITIZERS := $(SANITIZE_LEVEL) -fsanitize=$(if $(filter thread,$(SANITIZE)),thread,address$(comma)undefined) \
	-fno-sanitize-recover=all -fno-omit-frame-pointer
PROJECT_CPPFLAGS = -iquote . -iquote $(BUILD) -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	$(if $(LIBDW_DIR),-isystem $(LIBDW_DIR)/include) $(CPPFLAGS)
PROJECT_CFLAGS = -std=gnu11 $(WARNINGS) $(CFLAGS) $(if $(SANITIZE),$(SANITIZERS))
PROJECT_LDFLAGS = -pthread -Wl,--as-needed \
	$(if $(LIBDW_DIR),-L$(LIBDW_DIR)/lib -Xlinker -rpath=$(abspath $(LIBDW_DIR))/lib) $(LDFLAGS)
quiet = $(if $(V),,@printf '  %-6s %s\n' $1 $(patsubst $(BUILD)/%,%,$@);)

# ---- Libraries ----

# NAME := HEADER LINK-FLAGS... A file called *.name.c is built with an optional library, and
# *.no-name.c in its place without it.
REQUIRED := libelf libdw libzstd zlib
libelf := libelf.h -lelf
libdw := elfutils/libdw.h -ldw
libzstd := zstd.h -lzstd
zlib := zlib.h -lz

OPTIONAL := libiberty libdebuginfod liblzma libunwind libdw_dwarf_unwind libipt \
	libopencsd libzydis libbpf libdeflate
libiberty := libiberty/demangle.h -liberty
libdebuginfod := elfutils/debuginfod.h
libdeflate := libdeflate.h -ldeflate
liblzma := lzma.h -llzma
libunwind := libunwind.h -lunwind-generic -lunwind
libdw_dwarf_unwind := elfutils/libdwfl.h -ldw
libipt := intel-pt.h -lipt
libopencsd := opencsd/c_api/opencsd_c_api.h -lopencsd_c_api -lopencsd
libzydis := Zydis/Zydis.h -lZydis
libbpf := bpf/libbpf.h -lbpf

ifneq ($(filter-out deps clean uninstall format dist,$(or $(MAKECMDGOALS),all)),)
link_flags = $(wordlist 2,9,$($1))
probe = $(shell echo 'int main(void) { return 0; }' | $(CC) $(PROJECT_CPPFLAGS) \
	-include $(firstword $($1)) -xc - -o /dev/null $(PROJECT_LDFLAGS) $(call link_flags,$1) \
	2>/dev/null && echo $1)
DECLINED := $(shell echo $(foreach v,$(filter NO_%,$(.VARIABLES)),$(if $(filter-out 0,$($v)),$(v:NO_%=%))) | tr A-Z a-z)
FOUND := $(foreach l,$(REQUIRED) $(filter-out $(DECLINED),$(OPTIONAL)),$(call probe,$l))
# The BPF programs need a compiler of their own.
BPF_CC ?= clang
FOUND := $(if $(shell command -v $(BPF_CC)),$(FOUND),$(filter-out libbpf,$(FOUND)))
ABSENT := $(filter-out $(FOUND),$(OPTIONAL))
ifneq ($(filter-out $(FOUND),$(REQUIRED)),)
$(error Cannot build with $(CC) and $(filter-out $(FOUND),$(REQUIRED)). On Debian, run: make deps)
endif
LIBS := $(foreach l,$(FOUND),$(call link_flags,$l)) -lm
UNWINDERS := cached $(if $(filter libdw_dwarf_unwind,$(FOUND)),libdw) $(filter libunwind,$(FOUND))
endif

# ---- The commands ----

sources_in = $(sort $(shell find $1 -name '*.c' ! -name '*.bpf.c'))
chosen = $(filter-out $(ABSENT:%=\%.%.c) $(FOUND:%=\%.no-%.c),$1)
objects_of = $(1:%.c=$(BUILD)/obj/%.o)

LIBRARY_SOURCES := $(call chosen,$(call sources_in,arch lib formats))
COMMON_SOURCES := $(call chosen,$(call sources_in,cmd/*/))
COMMANDS := $(patsubst cmd/%.c,%,$(wildcard cmd/*.c))
LIBRARY := $(BUILD)/libtracepipe.a
COMMON := $(BUILD)/libcommon.a
PAGES := $(patsubst man/%.scd,%,$(wildcard man/*.scd))

# A folder's rules.mk may add to these.
TARGETS := $(COMMANDS:%=$(BUILD)/bin/%) $(if $(shell command -v scdoc),$(PAGES:%=$(BUILD)/man/%))
GENERATED :=
INSTALLED := $(COMMANDS:%=bin/%) \
	$(foreach p,$(PAGES),share/man/man$(subst .,,$(suffix $p))/$p)

include $(sort $(shell find arch lib formats cmd filters contrib tests -name rules.mk 2>/dev/null))

.PHONY: all deps install uninstall clean FORCE
all: $(TARGETS)

# Changes only when the configuration does, and then everything is built again.
$(BUILD)/config: FORCE
	@mkdir -p $(@D)
	@printf '%s\n' 'Libraries: $(strip $(FOUND))' 'Left out:  $(or $(ABSENT),none)' \
		'Unwinders: $(strip $(UNWINDERS))' \
		'Compiler:  $(strip $(CC) $(CFLAGS) $(CPPFLAGS) $(LDFLAGS) $(LIBDW_DIR) $(if $(SANITIZE),with sanitizers))' >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; cat $@; fi

$(BUILD)/obj/%.o: %.c $(BUILD)/config | $(GENERATED)
	@mkdir -p $(@D)
	$(call quiet,CC)$(CC) $(PROJECT_CPPFLAGS) $(PROJECT_CFLAGS) -MMD -MP -c $< -o $@

$(LIBRARY): $(call objects_of,$(LIBRARY_SOURCES))
$(COMMON): $(call objects_of,$(COMMON_SOURCES))
$(LIBRARY) $(COMMON):
	$(call quiet,AR)rm -f $@ && $(AR) qcsT $@ $^

link = $(call quiet,LINK)mkdir -p $(@D) && $(CC) $(PROJECT_CFLAGS) $(PROJECT_LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $(COMMON) $(LIBRARY)
	$(link)

$(BUILD)/man/%: man/%.scd man/tidy.awk
	@mkdir -p $(@D)
	$(call quiet,MAN)scdoc <$< >$@.roff && awk -f man/tidy.awk $@.roff >$@ && rm $@.roff

.SECONDARY:
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

# ---- Installing ----

ROOT := $(DESTDIR)$(PREFIX)

install: $(INSTALLED:%=$(ROOT)/%)

$(ROOT)/bin/%: $(BUILD)/bin/% FORCE
	install -D -m 755 $< $@

define install_page
$(ROOT)/share/man/man$1/%: $(BUILD)/man/% FORCE
	install -D -m 644 $$< $$@
endef
$(foreach section,1 5 7,$(eval $(call install_page,$(section))))

uninstall:
	rm -f $(INSTALLED:%=$(ROOT)/%)

clean:
	rm -rf $(BUILD)

deps:
	contrib/install-deps $(DEPS_FOR)

endif
