# arm64 from another machine. clang builds against Debian's libraries, which make-root unpacks.
#
#   make arm64               builds into build/arm64; ARM64_CFLAGS=-O0 is quickest
#   make check-arm64         runs the tests on that build under qemu-user, with 64 KiB pages
#   make check-arm64-guest   records with it on an arm64 kernel; it needs LAB_WORK=DIR
ARM64_ROOT ?= $(if $(LAB_WORK),$(abspath $(LAB_WORK))/arm64/root,$(abspath $(BUILD))/arm64-root)
ARM64_BUILD ?= $(BUILD)/arm64
ARM64_CC ?= clang
ARM64_CFLAGS ?= -O2 -g

arm64_cc = $(ARM64_CC) --target=aarch64-linux-gnu --sysroot=$(ARM64_ROOT)
arm64_settings = BUILD=$(ARM64_BUILD) CC='$(arm64_cc)' CFLAGS='$(ARM64_CFLAGS) -Werror' LDFLAGS=-fuse-ld=lld \
	BPF_CC='$(BPF_CC) -idirafter $(ARM64_ROOT)/usr/include/aarch64-linux-gnu'

$(ARM64_ROOT)/usr/include/libelf.h:
	tests/arm64/make-root $(ARM64_ROOT) libgcc-12-dev $$(contrib/install-deps --libraries arm64)

.PHONY: arm64 arm64-test-programs check-arm64 check-arm64-guest
arm64: | $(ARM64_ROOT)/usr/include/libelf.h
	@$(MAKE) $(arm64_settings) all

arm64-test-programs: | $(ARM64_ROOT)/usr/include/libelf.h
	@$(MAKE) $(arm64_settings) test-programs

check-arm64: test-programs arm64-test-programs
	@tests/arm64/run-emulated $(ARM64_ROOT) $(ARM64_BUILD) $(BUILD) $(TESTS)

check-arm64-guest: all arm64-test-programs
	@BUILD=$(abspath $(BUILD)) ARM64_BUILD=$(abspath $(ARM64_BUILD)) ARM64_CC='$(arm64_cc) -fuse-ld=lld' \
		LAB_WORK=$(abspath $(LAB_WORK)) bats --print-output-on-failure -f arm64 tests/guest.bats \
		tests/kernel-unwind-guest.bats
