# BPF programs. X.bpf.c becomes $(BUILD)/X.bpf.inc, the bytes of its object as a C initializer.
# They need only the kernel's and libbpf's headers: no bpftool, vmlinux.h or kernel BTF.
BPF_SOURCES := $(sort $(shell find lib -name '*.bpf.c'))
BPF_CFLAGS = -target bpf -mcpu=v3 -std=gnu11 -O2 -g -Wall -Wextra -Wno-unused-parameter -iquote . \
	-fdebug-prefix-map=$(CURDIR)=. -idirafter /usr/include/$(shell $(CC) -print-multiarch)

ifneq ($(filter libbpf,$(FOUND)),)
GENERATED += $(BPF_SOURCES:%.c=$(BUILD)/%.inc)
-include $(BPF_SOURCES:%.c=$(BUILD)/%.d)
endif

$(BUILD)/%.bpf.inc: %.bpf.c
	@mkdir -p $(@D)
	$(call quiet,BPF)$(BPF_CC) $(BPF_CFLAGS) -MMD -MP -MT $@ -c $< -o $(@:.inc=.o)
	@od -An -v -tu1 $(@:.inc=.o) | sed 's/[0-9][0-9]*/&,/g' >$@
