/* Runs at each hit: reads the values that its plan lists, and sends them as one sample. */
#include <stdbool.h>

#include "lib/bpf/namespace.bpf.h"
#include "lib/probe/plan.h"

#define PAYLOAD_MAX 8192
#define SLOTS 4
#define TASKS_MAX 65536

char LICENSE[] SEC("license") = "Dual MIT/GPL";

const volatile struct plan_settings settings;

/* A program can be preempted, so each CPU has several of these. */
struct slot {
	__u64 is_busy;
	union {
		__u32 words[1 + PLAN_VALUES_MAX];
		__u8 bytes[PAYLOAD_MAX + PLAN_BYTES_MAX];
	};
};

#define MAP(name, kind, key_type, value_type, entries)  \
	struct {                                        \
		__uint(type, BPF_MAP_TYPE_##kind);      \
		__uint(key_size, sizeof(key_type));     \
		__uint(value_size, sizeof(value_type)); \
		__uint(max_entries, entries);           \
	} name SEC(".maps")

MAP(output, PERF_EVENT_ARRAY, __u32, __u32, 0);
MAP(plans, ARRAY, __u32, struct plan, 1);
MAP(slots, PERCPU_ARRAY, __u32, struct slot, SLOTS);
MAP(processes, HASH, __u32, __u32, 1); /* from ID to enum plan_process */
MAP(descendants, HASH, __u64, __u32, TASKS_MAX); /* by task_struct, whatever their namespace */
MAP(lost, ARRAY, __u32, __u64, 1);

struct hit {
	void *regs;
	const struct plan *plan;
	struct slot *slot;
	__u32 size; /* of the payload so far */
};

static __always_inline void count_lost(void)
{
	__u64 *count = bpf_map_lookup_elem(&lost, &(__u32){ 0 });

	if (count)
		__sync_fetch_and_add(count, 1);
}

static __always_inline bool is_traced(void)
{
	__u32 pid = current_pid(&settings.pid_namespace);
	__u64 task = bpf_get_current_task();

	if (settings.is_system_wide)
		return pid != settings.own_pid;

	__u32 *state = bpf_map_lookup_elem(&processes, &pid);

	return state ? *state == PROCESS_TRACED : !!bpf_map_lookup_elem(&descendants, &task);
}

static __always_inline const struct plan *plan_of(void *regs)
{
	__u32 number = bpf_get_attach_cookie(regs);

	return is_traced() ? bpf_map_lookup_elem(&plans, &number) : NULL;
}

static __always_inline __u64 as_word(const struct plan *plan, __u64 value)
{
	return plan->word_size == 4 ? (__u32)value : value;
}

static __always_inline __u64 read_register(const struct hit *hit, __u64 offset)
{
	__u64 value = 0;

	bpf_probe_read_kernel(&value, sizeof(value), (char *)hit->regs + (__u16)offset);
	return as_word(hit->plan, value);
}

static __always_inline __u64 read_base(const struct hit *hit, const struct plan_value *value,
				       __u64 probed)
{
	if (value->base == PLAN_REGISTER)
		return read_register(hit, value->constant);
	return value->constant + (value->base == PLAN_NEAR_PROBE ? probed : 0);
}

/* With 64 bits, the kernel's addresses are the negative ones. */
static __always_inline bool is_in_user(const struct hit *hit, const struct plan_value *value,
				       __u32 load, __u64 address)
{
	return value->user_loads >> load & 1 || (hit->plan->word_size == 8 && (__s64)address >= 0);
}

static __always_inline long read_memory(void *to, __u32 size, __u64 address, bool in_user)
{
	return in_user ? bpf_probe_read_user(to, size, (void *)address) :
			 bpf_probe_read_kernel(to, size, (void *)address);
}

/* Makes all loads but the last, and gives the address for that; 0 if one fails. */
static __always_inline __u64 follow(const struct hit *hit, const struct plan_value *value,
				    __u64 address, bool may_sleep)
{
#pragma unroll /* Linux 6.1 allows no loop in a callback */
	for (__u32 i = 0; i < PLAN_LOADS_MAX; i++) {
		__u32 size = hit->plan->word_size == 4 ? 4 : 8;
		__u64 next = 0;

		address = as_word(hit->plan, address + value->offsets[i]);
		if (i + 1 >= value->load_count)
			break;
		if (may_sleep ?
			    bpf_copy_from_user(&next, size, (void *)address) :
			    read_memory(&next, size, address, is_in_user(hit, value, i, address)))
			return 0;
		address = next;
	}
	return address;
}

/* At a return, the registers have the caller's address. */
static __always_inline __u64 probed_address(const struct hit *hit)
{
	return hit->plan->is_return ? bpf_get_func_ip(hit->regs) :
				      read_register(hit, settings.ip_offset);
}

/* The size of what it wrote, or a negative number. */
static __always_inline long read_value(const struct hit *hit, const struct plan_value *value,
				       __u8 *to)
{
	__u64 number = read_base(hit, value, probed_address(hit));

	if (value->base == PLAN_COMM)
		return bpf_get_current_comm(to, 16) ?: 16;
	if (value->load_count) {
		__u64 address = follow(hit, value, number, false), size = value->size;
		bool in_user = is_in_user(hit, value, value->load_count - 1, address);

		if (value->form == PLAN_STRING)
			return in_user ? bpf_probe_read_user_str(to, PLAN_BYTES_MAX,
								 (void *)address) :
					 bpf_probe_read_kernel_str(to, PLAN_BYTES_MAX,
								   (void *)address);
		if (read_memory(to, size & (PLAN_BYTES_MAX - 1), address, in_user))
			return -1;
		if (value->form == PLAN_ARRAY)
			return size;
		number = *(__u64 *)to;
	}
	number <<= value->left;
	*(__u64 *)to = value->form == PLAN_SIGNED ? (__u64)((__s64)number >> value->right) :
						    number >> value->right;
	return sizeof(number);
}

static long add_value(__u64 index, struct hit *hit)
{
	if (index >= PLAN_VALUES_MAX)
		return 1;

	__u32 at = (hit->size + 7) & ~7;
	long size = at < PAYLOAD_MAX ?
			    read_value(hit, &hit->plan->values[index], hit->slot->bytes + at) :
			    -1;

	hit->slot->words[1 + index] = size < 0 ? PLAN_ABSENT : size << 16 | at;
	if (size > 0)
		hit->size = at + size;
	return 0;
}

static __always_inline struct slot *claim_slot(void)
{
#pragma unroll
	for (__u32 i = 0; i < SLOTS; i++) {
		struct slot *slot = bpf_map_lookup_elem(&slots, &(__u32){ i });

		if (slot && !__sync_lock_test_and_set(&slot->is_busy, 1))
			return slot;
	}
	count_lost();
	return NULL;
}

SEC("kprobe")
int on_hit(void *regs)
{
	const struct plan *plan = plan_of(regs);
	struct slot *slot = plan ? claim_slot() : NULL;

	if (!slot)
		return 0;

	struct hit hit = { regs, plan, slot, sizeof(__u32) * (1 + plan->value_count) };

	slot->words[0] = bpf_get_attach_cookie(regs);
	bpf_loop(plan->value_count, add_value, &hit, 0);

	__u64 size = hit.size;

	barrier_var(size);
	if (size <= sizeof(slot->bytes))
		bpf_perf_event_output(regs, &output, BPF_F_CURRENT_CPU, slot->bytes, size);
	slot->is_busy = 0;
	return 0;
}

static long touch_value(__u64 index, struct hit *hit)
{
	if (index >= PLAN_VALUES_MAX)
		return 1;

	const struct plan_value *value = &hit->plan->values[index];
	__u8 byte;

	if (!value->load_count)
		return 0;

	char *address = (char *)follow(hit, value, read_base(hit, value, probed_address(hit)),
				       true);
	__u64 reach = value->form == PLAN_STRING ? PLAN_BYTES_MAX : value->size;

	if (!bpf_copy_from_user(&byte, 1, address))
		bpf_copy_from_user(&byte, 1, address + reach - 1);
	return 0;
}

/*
 * A literal or a global is often on a page that the program has not touched yet. Only a program
 * that may sleep can bring that in, and such a one cannot send samples, so this runs first.
 */
SEC("uprobe.s")
int before_hit(void *regs)
{
	struct hit hit = { .regs = regs, .plan = plan_of(regs) };

	if (hit.plan)
		bpf_loop(hit.plan->value_count, touch_value, &hit, 0);
	return 0;
}

SEC("raw_tp/sched_process_exec")
int on_exec(void *context)
{
	__u32 pid = current_pid(&settings.pid_namespace);
	__u32 *state = bpf_map_lookup_elem(&processes, &pid);

	if (state)
		*state = PROCESS_TRACED;
	return 0;
}

SEC("raw_tp/sched_process_fork")
int on_fork(struct bpf_raw_tracepoint_args *context)
{
	__u64 child = context->args[1];

	if (!settings.is_system_wide && is_traced() &&
	    bpf_map_update_elem(&descendants, &child, &(__u32){ 0 }, BPF_ANY))
		count_lost();
	return 0;
}

SEC("raw_tp/sched_process_exit")
int on_exit(void *context)
{
	bpf_map_delete_elem(&descendants, &(__u64){ bpf_get_current_task() });
	return 0;
}
