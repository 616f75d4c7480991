/*
 * Reports the entries and exits of system calls, with what their pointers point to. Threads are
 * known by the address of their task, which needs no kernel types and holds in any namespace.
 */
#include "lib/bpf/namespace.bpf.h"
#include "lib/syscalls/payload.h"

#define THREADS_MAX 32768
#define PAYLOAD_MAX 16384
#define REGISTERS_MAX 36
#define STRINGS_MAX 128
#define SOCKET_ADDRESS_MAX 128
#define START_WORDS_MAX 2048
#define AT_EXECFN 31

char LICENSE[] SEC("license") = "Dual MIT/GPL";

const volatile struct tracer_settings settings = {};

struct thread {
	__u64 args[TRACER_ARGUMENTS];
	__s32 id;
	__u32 rule;
	__u8 is_inside, is_compat;
	__u8 pending; /* a bit for each argument that is to be copied at the exit */
};

struct scratch {
	__u64 used;
	__u8 bytes[PAYLOAD_MAX + sizeof(struct payload_copy) + TRACER_COPY_MAX + 1];
};

enum side { ENTRY, EXIT };

#define MAP(name, kind, key_type, value_type, count)    \
	struct {                                        \
		__uint(type, BPF_MAP_TYPE_##kind);      \
		__uint(key_size, sizeof(key_type));     \
		__uint(value_size, sizeof(value_type)); \
		__uint(max_entries, count);             \
	} name SEC(".maps")

MAP(roles, HASH, __u32, __u32, THREADS_MAX);
MAP(threads, HASH, __u64, struct thread, THREADS_MAX);
MAP(scratches, PERCPU_ARRAY, __u32, struct scratch, 2); /* by side: one may preempt the other */
MAP(untracked, ARRAY, __u32, __u64, 1);
MAP(entries, PERF_EVENT_ARRAY, __u32, __u32, 0);
MAP(exits, PERF_EVENT_ARRAY, __u32, __u32, 0);

/* ---- Copying. The functions that are not static are verified once, and not at each call. ---- */

/* `head` has a copy's argument, and its flags above. False if the memory could not be read. */
__noinline int put_copy(__u32 side, __u32 head, __u64 address, __u64 size, int is_string)
{
	struct scratch *scratch = bpf_map_lookup_elem(&scratches, &side);

	if (!scratch)
		return 0;

	__u64 used = scratch->used;

	if (used > PAYLOAD_MAX || size > TRACER_COPY_MAX)
		return 0;

	struct payload_copy *copy = (void *)&scratch->bytes[used];

	if (is_string) {
		long length = bpf_probe_read_user_str(copy + 1, TRACER_COPY_MAX + 1,
						      (void *)address);

		if (length <= 0)
			return 0;
		size = length - 1;
		head |= size == TRACER_COPY_MAX ? COPY_CUT << 8 : 0;
	} else if (size && bpf_probe_read_user(copy + 1, size, (void *)address)) {
		return 0;
	}
	*copy = (struct payload_copy){ head, head >> 8, size };
	scratch->used = used + sizeof(*copy) + size;
	return 1;
}

static __always_inline int put_bytes(__u32 side, __u32 argument, __u64 address, __u64 size,
				     __u64 limit)
{
	return size > limit ? put_copy(side, argument | COPY_CUT << 8, address, limit, 0) :
			      put_copy(side, argument, address, size, 0);
}

/* -1 if it cannot be read. */
static __always_inline __u64 read_word(__u64 array, __u32 index, int is_compat)
{
	__u64 wide;
	__u32 narrow;

	if (is_compat)
		return bpf_probe_read_user(&narrow, 4, (__u32 *)array + index) ? -1ULL : narrow;
	return bpf_probe_read_user(&wide, 8, (__u64 *)array + index) ? -1ULL : wide;
}

__noinline int put_strings(__u32 side, __u32 argument, __u64 array, int is_compat)
{
	for (__u32 i = 0; i < STRINGS_MAX; i++) {
		__u64 string = read_word(array, i, is_compat);

		if (!string)
			return put_copy(side, argument | COPY_END << 8, 0, 0, 0);
		if (!put_copy(side, argument, string, 0, 1))
			return 0;
	}
	return 1;
}

/* `head` has the side, the argument, the method and whether it is compat, a byte each. */
__noinline int put_argument(__u32 head, __u64 address, __u64 next, __s64 result)
{
	__u32 side = head & 0xff, argument = head >> 8 & 0xff, size;

	switch (head >> 16 & 0xff) {
	case METHOD_STRING: return put_copy(side, argument, address, 0, 1);
	case METHOD_STRINGS: return put_strings(side, argument, address, head >> 24);
	case METHOD_SENT: return put_bytes(side, argument, address, next, settings.buffer_size);
	case METHOD_ADDRESS:
		return put_bytes(side, argument, address, (__u32)next, SOCKET_ADDRESS_MAX);
	}
	if (result < 0)
		return 0;
	switch (head >> 16 & 0xff) {
	case METHOD_RECEIVED:
		return put_bytes(side, argument, address, (__u64)result < next ? result : next,
				 settings.buffer_size);
	case METHOD_TEXT: return put_bytes(side, argument, address, result, TRACER_COPY_MAX);
	case METHOD_PAIR: return put_copy(side, argument, address, 2 * sizeof(int), 0);
	case METHOD_PEER:
		return !bpf_probe_read_user(&size, sizeof(size), (void *)next) &&
		       put_bytes(side, argument, address, size, SOCKET_ADDRESS_MAX);
	}
	return 0;
}

static __always_inline __u32 head_of(__u32 side, __u32 argument, __u32 method, __u32 is_compat)
{
	return side | argument << 8 | method << 16 | is_compat << 24;
}

/* The path that was run, from the auxiliary vector on a new program's stack. */
__noinline int put_program(__u32 argument, __u64 sp, int is_compat)
{
	for (__u32 i = 1; i < START_WORDS_MAX; i++)
		if (read_word(sp, i, is_compat) == AT_EXECFN &&
		    put_copy(EXIT, argument, read_word(sp, i + 1, is_compat), 0, 1))
			return 1;
	return 0;
}

/* ---- Who is traced. ---- */

static __always_inline __u32 role_of(__u32 pid)
{
	__u32 *role = bpf_map_lookup_elem(&roles, &pid);

	return role ? *role : settings.traces_all && pid ? ROLE_TRACED : 0;
}

static __always_inline struct thread *follow(__u64 task)
{
	struct thread fresh = {};
	__u32 zero = 0;

	if (bpf_map_update_elem(&threads, &task, &fresh, BPF_ANY)) {
		__u64 *count = bpf_map_lookup_elem(&untracked, &zero);

		if (count)
			__sync_fetch_and_add(count, 1);
	}
	return bpf_map_lookup_elem(&threads, &task);
}

SEC("raw_tp/sched_process_exit")
int on_task_end(struct bpf_raw_tracepoint_args *context)
{
	__u64 task = context->args[0], ids = bpf_get_current_pid_tgid();
	__u32 pid = current_pid(&settings.namespace);

	bpf_map_delete_elem(&threads, &task);
	/* The main thread has ended, and its number may go to a stranger. */
	if ((__u32)ids == ids >> 32 && role_of(pid) != ROLE_HIDDEN)
		bpf_map_delete_elem(&roles, &pid);
	return 0;
}

SEC("raw_tp/sched_process_fork")
int on_fork(struct bpf_raw_tracepoint_args *context)
{
	__u64 parent = context->args[0];

	if (bpf_map_lookup_elem(&threads, &parent) ||
	    role_of(current_pid(&settings.namespace)) == ROLE_TRACED)
		follow(context->args[1]);
	return 0;
}

/* ---- Entry and exit. ---- */

static __always_inline __u64 read_register(__u64 registers, __u32 index)
{
	__u64 value = 0;

	bpf_probe_read_kernel(&value, sizeof(value), (__u64 *)registers + index);
	return value;
}

static __always_inline int runs_compat(__u64 word)
{
	return settings.compat_mask && (word & settings.compat_mask) == settings.compat_value;
}

/* The payloads' first two members are the same. */
static __always_inline void submit(void *context, void *output, struct scratch *scratch,
				   __u32 fixed_size)
{
	__u64 size = scratch->used;

	((struct payload_exit *)scratch->bytes)->copies = (size - fixed_size) << 16 | fixed_size;
	if (size <= sizeof(scratch->bytes))
		bpf_perf_event_output(context, output, BPF_F_CURRENT_CPU, scratch->bytes, size);
}

/* An exec that worked has taken the old memory away, but the new stack has the same strings. */
static __always_inline void copy_after_exec(const struct thread *thread, __u64 registers,
					    const volatile struct tracer_rule *rule)
{
	int is_compat = runs_compat(read_register(registers, settings.compat_word));
	__u64 sp = read_register(registers, is_compat ? settings.sp[1] : settings.sp[0]);

	for (__u32 i = 0; i < TRACER_ARGUMENTS; i++) {
		if (!(thread->pending >> i & 1))
			continue;
		if (rule->methods[i] == METHOD_STRING)
			put_program(i, sp, is_compat);
		else
			put_strings(EXIT, i, sp + (is_compat ? 4 : 8), is_compat);
	}
}

SEC("raw_tp/sys_exit")
int on_exit(struct bpf_raw_tracepoint_args *context)
{
	__u64 task = bpf_get_current_task();
	struct thread *thread = bpf_map_lookup_elem(&threads, &task);
	__u32 side = EXIT;

	if (!thread || !thread->is_inside)
		return 0;
	thread->is_inside = 0;

	struct scratch *scratch = bpf_map_lookup_elem(&scratches, &side);
	const volatile struct tracer_rule *rule =
		&settings.rules[thread->rule % (2 * TRACER_NUMBERS)];
	__s64 result = thread->is_compat ? (__s32)context->args[1] : (__s64)context->args[1];

	if (!scratch)
		return 0;
	*(struct payload_exit *)scratch->bytes = (struct payload_exit){
		.id = thread->id,
		.ret = result,
		.flags = settings.flags | (thread->is_compat ? PAYLOAD_COMPAT : 0),
	};
	scratch->used = sizeof(struct payload_exit);
	if (thread->pending && rule->is_exec && !result)
		copy_after_exec(thread, context->args[0], rule);
	else
#pragma unroll
		for (__u32 i = 0; i < TRACER_ARGUMENTS; i++)
			if (thread->pending >> i & 1)
				put_argument(head_of(EXIT, i, rule->methods[i], thread->is_compat),
					     thread->args[i],
					     thread->args[(i + 1) % TRACER_ARGUMENTS], result);
	submit(context, &exits, scratch, sizeof(struct payload_exit));
	return 0;
}

static __always_inline void report_entry(void *context, struct thread *thread,
					 const volatile struct tracer_rule *rule)
{
	__u32 side = ENTRY;
	struct scratch *scratch = bpf_map_lookup_elem(&scratches, &side);

	if (!scratch)
		return;

	struct payload_entry *entry = __builtin_assume_aligned(scratch->bytes, 8);

	entry->id = thread->id;
	entry->flags = settings.flags | (thread->is_compat ? PAYLOAD_COMPAT : 0);
	scratch->used = sizeof(*entry);
	thread->pending = 0;
#pragma unroll
	for (__u32 i = 0; i < TRACER_ARGUMENTS; i++) {
		__u32 method = rule->methods[i];

		entry->args[i] = thread->args[i];
		/* We cannot fault a page in. By the exit, the call itself will have. */
		if (method && thread->args[i] &&
		    (method >= METHOD_FIRST_AT_EXIT ||
		     !put_argument(head_of(ENTRY, i, method, thread->is_compat), thread->args[i],
				   thread->args[(i + 1) % TRACER_ARGUMENTS], 0)))
			thread->pending |= 1 << i;
	}
	submit(context, &entries, scratch, sizeof(*entry));
}

SEC("raw_tp/sys_enter")
int on_entry(struct bpf_raw_tracepoint_args *context)
{
	__u64 task = bpf_get_current_task(), registers[REGISTERS_MAX];
	struct thread *thread = bpf_map_lookup_elem(&threads, &task);
	__u32 role = role_of(current_pid(&settings.namespace));

	if (role == ROLE_HIDDEN || (!role && !thread))
		return 0;
	bpf_probe_read_kernel(registers, sizeof(__u64) * settings.register_count,
			      (void *)context->args[0]);

	int is_compat = runs_compat(registers[settings.compat_word]);
	__u32 id = context->args[1];
	__u32 number = (id < TRACER_NUMBERS ? id : TRACER_NUMBERS - 1) + is_compat * TRACER_NUMBERS;

	asm volatile("" : "+r"(number)); /* so that the verifier gets to see the bound below */

	const volatile struct tracer_rule *rule = &settings.rules[number % (2 * TRACER_NUMBERS)];

	if (!thread && (role == ROLE_TRACED || rule->is_exec))
		thread = follow(task);
	if (!thread || !rule->is_traced)
		return 0;
#pragma unroll
	for (__u32 i = 0; i < TRACER_ARGUMENTS; i++)
		thread->args[i] = is_compat ? (__u32)registers[settings.arguments[1][i]] :
					      registers[settings.arguments[0][i]];
	thread->id = id;
	thread->rule = number;
	thread->is_compat = is_compat;
	thread->is_inside = 1;
	report_entry(context, thread, rule);
	return 0;
}
