/* How long the host takes over what its guests make it do, from KVM's tracepoints. */
#pragma once

#include "lib/base/error.h"
#include "lib/model/model.h"
#include "lib/profile/durations.h"
#include "lib/record/sysfs.h"

enum kvm_view {
	KVM_VMEXIT, /* by reason: see enum kvm_side */
	KVM_MMIO, /* by address: from a write to the entry, and from the exit to a read */
	KVM_IOPORT, /* by port: from the access to the entry */
};

/* Whose time counts for the reason of an exit. */
enum kvm_side {
	KVM_AS_PERF, /* see arch_kvm.perf_times_guest */
	KVM_HOST, /* from the exit to the next entry */
	KVM_GUEST, /* from the entry before it to the exit */
};

enum kvm_order { KVM_BY_COUNT, KVM_BY_TOTAL, KVM_BY_MEAN, KVM_BY_MIN, KVM_BY_MAX, KVM_BY_NAME };

struct kvm_cause {
	uint64_t code; /* a reason, an address or a port */
	uint64_t is_write;
	const struct arch_kvm *kvm; /* of a reason */
};

struct kvm_total {
	struct kvm_cause cause;
	char *name;
	struct durations durations;
};

struct kvm_vcpu {
	uint64_t serial; /* of its thread */
	struct machine *machine;
	int32_t pid;
	int number; /* -1 until its first entry */
	bool is_timing, has_cause;
	uint64_t start;
	struct kvm_cause cause;
};

/* Set the first four, and zero the rest. */
struct kvm_exits {
	enum kvm_view view;
	enum kvm_side side; /* the first exit or entry settles KVM_AS_PERF */
	struct number_list pids, vcpu_numbers; /* only these, unless empty */

	MEMO(struct kvm_layout) layouts; /* by event */
	TABLE(struct kvm_vcpu) vcpus;
	TABLE(struct kvm_total) totals;
};

void kvm_exits_deinit(struct kvm_exits *exits);

/* Give it every record. */
void kvm_exits_add(struct kvm_exits *exits, const struct record *record);

/* An error if the recording lacks an event that the view needs. */
MUST_CHECK struct error *kvm_exits_check(struct kvm_exits *exits, const struct model *model);

/* Sorts the rows of `totals`, greatest first. Nothing can be added afterwards. */
void kvm_exits_sort(struct kvm_exits *exits, enum kvm_order order);
