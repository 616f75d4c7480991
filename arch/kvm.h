/* How KVM's tracepoints tell why a guest stopped running. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct arch_kvm {
	/* The two fields of kvm:kvm_exit that hold the reason. */
	const char *fields[2];

	/* One number for each reason, from the values of those fields. */
	uint64_t (*reason)(uint64_t first, uint64_t second);

	/*
	 * As perf spells it. NULL if we do not know it; the low half is then the hardware's code.
	 */
	const char *(*name)(uint64_t reason);

	/* Whether perf kvm stat reports how long the guest ran, and not how long the host took. */
	bool perf_times_guest;
};

extern const struct arch_kvm kvm_x86, kvm_arm64;

/* For the tables below those. */
#define KVM_NAME_IN(names, code) ((code) < sizeof(names) / sizeof(*(names)) ? (names)[code] : NULL)
