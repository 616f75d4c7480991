# Tests, linters and benchmarks.

# Each tests/unit/NAME.c is a test program, and each tests/tools/NAME.c a program that tests run.
# A tool of several files is a folder, tests/tools/NAME/.
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(call chosen,$(wildcard tests/unit/*.c)))
FILE_TOOLS := $(patsubst %.c,$(BUILD)/%,$(call chosen,$(wildcard tests/tools/*.c)))
FOLDER_TOOLS := $(patsubst %/,%,$(wildcard tests/tools/*/))
TEST_SUPPORT := $(BUILD)/libsupport.a

$(TEST_SUPPORT): $(call objects_of,$(wildcard tests/support/*.c))
	$(call quiet,AR)rm -f $@ && $(AR) qcsT $@ $^

$(UNIT_TESTS) $(FILE_TOOLS): $(BUILD)/%: $(BUILD)/obj/%.o $(TEST_SUPPORT) $(LIBRARY)
	$(link)

define folder_tool
$(BUILD)/$1: $(call objects_of,$(call chosen,$(wildcard $1/*.c))) $(TEST_SUPPORT) $(LIBRARY)
	$$(link)
endef
$(foreach tool,$(FOLDER_TOOLS),$(eval $(call folder_tool,$(tool))))

.PHONY: check check-threads check-all test-programs tools bench lint format

# TOOLS='spark samply' installs those, which are not among the usual ones.
export TEST_TOOLS ?= $(abspath build/tools)
tools:
	contrib/install-tools $(TEST_TOOLS) $(TOOLS)

test-programs: all $(UNIT_TESTS) $(FILE_TOOLS) $(FOLDER_TOOLS:%=$(BUILD)/%)

# TESTS='fold space' runs only tests/fold.bats and tests/unit/space.c.
check: test-programs
	@BUILD=$(abspath $(BUILD)) UNIT_TESTS='$(abspath $(UNIT_TESTS))' tests/run $(TESTS)

# Only what tests/threads.bats runs is built, and without optimization, which is quicker here.
THREADED := $(addprefix bin/trace-,decode-aux symbolize record unwind fold) tests/tools/make-trace
check-threads:
	@$(MAKE) SANITIZE=thread SANITIZE_LEVEL=-O0 CFLAGS=-g1 BUILD=$(BUILD)/threads $(THREADED:%=$(BUILD)/threads/%)
	@BUILD=$(abspath $(BUILD)/threads) UNIT_TESTS= tests/run threads

# All that CI leaves out. It takes hours, and the guests need LAB_WORK=DIR.
check-all:
	$(if $(LAB_WORK),,$(error check-all boots QEMU guests: give their folder as LAB_WORK=DIR))
	$(MAKE) tools TOOLS=dotnet
	$(MAKE) check SLOW=1
	$(MAKE) check SANITIZE=1 LAB_WORK=
	$(MAKE) check-threads
	$(MAKE) check-spark
	$(MAKE) check-arm64
	$(MAKE) check-arm64-guest

# ROWS='fold print' runs only those files of tests/bench/rows/.
bench: test-programs
	@contrib/install-tools $(TEST_TOOLS) samply duckdb py-spy
	@BUILD=$(abspath $(BUILD)) tests/bench/run $(ROWS)

# ---- Linters. Each file has a stamp, so a second run looks only at what changed. ----

project_files = $(sort $(shell find arch cmd contrib filters formats lib tests .ci -type f $1 2>/dev/null))
C_FILES = $(call project_files,-name '*.[ch]')
SHELL_FILES = $(sort $(call project_files,\( -name '*.bats' -o -name '*.bash' -o -name '*.sh' \)) \
	$(shell grep -lE '^#!/.*(/| )(ba)?sh$$' $(call project_files,-perm -u+x)))

ifneq ($(filter lint,$(MAKECMDGOALS)),)
# Files that need a library which is not here cannot be compiled.
LINTED := $(filter-out %.bpf.c $(ABSENT:%=\%.%.c),$(filter %.c,$(C_FILES)))
lint: $(LINTED:%=$(BUILD)/lint/%.ok) $(PAGES:%=$(BUILD)/lint/man/%.ok) \
	$(SHELL_FILES:%=$(BUILD)/lint/shell/%.ok)
	$(call quiet,FORMAT)clang-format --dry-run --Werror $(C_FILES)
	tests/check-includes
-include $(shell find $(BUILD)/lint -name '*.d' 2>/dev/null)
endif

# Programs that tests record are odd on purpose.
$(BUILD)/lint/tests/programs/% $(BUILD)/lint/contrib/demo/%: WARNINGS += -Wno-vla -Wno-missing-prototypes -Wno-attributes

$(BUILD)/lint/%.c.ok: %.c .clang-tidy $(BUILD)/config | $(GENERATED)
	@mkdir -p $(@D)
	@$(CC) $(PROJECT_CPPFLAGS) -std=gnu11 $(WARNINGS) -Werror -MMD -MP -MT $@ -MF $@.d -fsyntax-only $<
	$(call quiet,LINT)clang-tidy --quiet $< -- $(PROJECT_CPPFLAGS) -std=gnu11 $(WARNINGS) \
		-Xclang -analyzer-config -Xclang max-nodes=4000 >$@.log 2>&1 || { cat $@.log; false; }
	@touch $@

$(BUILD)/lint/shell/%.ok: %
	@mkdir -p $(@D)
	$(call quiet,LINT)shellcheck $< && touch $@

$(BUILD)/lint/man/%.ok: $(BUILD)/man/%
	@mkdir -p $(@D)
	$(call quiet,LINT)mandoc -Tlint -Wwarning $< && touch $@

format:
	@clang-format -i $(C_FILES)
