/*
 * Runs just before the kernel writes a sample, and reports the user's stack: as frames, or else by
 * an event that has the kernel add the registers and a dump. The sample itself is left alone.
 */
#include "lib/interpreter/interpreters.bpf.h"
#include "lib/kernel_unwind/native.bpf.h"

#define EVENTS_SEARCHED_MAX 256
#define TASK_HAS_NO_USER_STACK 0x00204010 /* PF_KTHREAD, PF_USER_WORKER and PF_IO_WORKER */
#define KEEP_SAMPLE 1

char LICENSE[] SEC("license") = "Dual MIT/GPL";

MAP(walks, ARRAY, __u32, struct walk, 1, 0); /* by CPU: too large for a per-CPU map */
MAP(event_ids, HASH, __u64, __u8, 1, 0);
MAP(stacks, PERF_EVENT_ARRAY, __u32, __u32, 0, 0);
MAP(dumps, PERF_EVENT_ARRAY, __u32, __u32, 0, 0);

struct run {
	void *context;
	struct walk *walk;
};

/* ---- Native frames ---- */

static long next_frame(__u32 index, struct walk **walk)
{
	return native_step(*walk) ? LOOP_DONE : LOOP_ON;
}

/* Whether to report the frames. If not, trace-unwind will get at least as far with a dump. */
static __always_inline bool walk_native(struct walk *walk)
{
	struct shared_memory *memory = shared_memory();

	if (!memory)
		return false;

	struct native_walk *native = &walk->native;
	struct walk *context = walk;

	/* The tables may be emptied meanwhile. BPF's only barrier is an atomic operation. */
	native->generation = __sync_fetch_and_add(&memory->generation, 0);
	end_walk(walk, settings.values.too_deep, false);
	bpf_loop(REPORT_FRAMES_MAX, next_frame, &context, 0);
	if (__sync_fetch_and_add(&memory->generation, 0) != native->generation)
		return false;
	if (native->sp - native->first_sp > settings.dump_size)
		return true;
	/*
	 * We cross generated code by its frame pointer. trace-unwind does better if that code is in
	 * a jitdump, or is an interpreter's trampoline.
	 */
	if (walk->report.flags & REPORT_MET_JIT &&
	    (walk->interpreter.layout.kind ||
	     memory->has_jitdump[walk->process % JITDUMP_SLOTS] == walk->process))
		return false;
	return native->is_finished;
}

/* ---- Interpreted calls ---- */

/* A walk that stopped early may not have come by the interpreter. */
__noinline int find_interpreter(struct walk *walk)
{
	struct hints *known = all_hints();

	if (!walk || !known)
		return false;

	__u64 *hint = &known->interpreter_of_process[walk->process % HINT_SLOTS];

	if (!walk->interpreter.layout.kind && walk->report.end != settings.values.root) {
		if (*hint)
			enter_area(walk, *hint);
		if (!walk->interpreter.layout.kind)
			enter_area(walk, kernel_word(walk->mm + settings.kernel.mm_start_code));
	}
	if (!walk->interpreter.layout.kind)
		return false;
	*hint = walk->interpreter.address;
	return interpreter_begin(walk);
}

static __always_inline void send_description(struct run *run)
{
	struct interpreter_walk *interpreter = &run->walk->interpreter;
	struct code_description *description = &interpreter->description;
	struct shared_memory *memory = shared_memory();
	__u64 size = at_most(described_size(description), sizeof(interpreter->described));

	description->report_kind = REPORT_CODE;
	description->interpreter = interpreter->layout.kind;
	/* A part that was paged out is empty, so such a code is described again next time. */
	if (!bpf_perf_event_output(run->context, &stacks, BPF_F_CURRENT_CPU, description,
				   sizeof(*description) + size) &&
	    memory && description->name_size && description->lines_size)
		memory->described[description->code % CODE_SLOTS] = description->code;
}

static long next_call(__u32 index, struct run *run)
{
	enum call_step step = interpreter_step(run->walk);

	if (step == CALLS_DESCRIBED)
		send_description(run);
	if (step == CALLS_WHOLE)
		run->walk->report.flags &= ~REPORT_LACKS_CALLS;
	return step == CALLS_WHOLE || step == CALLS_CUT ? LOOP_DONE : LOOP_ON;
}

/* ---- The report ---- */

/* False if the thread has no user stack that we can walk. */
__noinline int begin_walk(struct walk *walk)
{
	if (!walk)
		return false;

	struct task_struct *task = bpf_get_current_task_btf();
	__u64 ids = bpf_get_current_pid_tgid();

	walk->process = ids >> 32;
	walk->thread = ids;
	walk->task = bpf_get_current_task();
	walk->mm = kernel_word(walk->task + settings.kernel.task_mm);
	walk->area.end = walk->interpreter.layout.kind = 0;
	walk->report = (struct stack_report){ REPORT_STACK, .process = walk->process };
	return walk->mm &&
	       !(kernel_word(walk->task + settings.kernel.task_flags) & TASK_HAS_NO_USER_STACK) &&
	       native_begin(&walk->native, bpf_task_pt_regs(task));
}

static __always_inline int report_stack(void *context)
{
	struct walk *walk = bpf_map_lookup_elem(&walks, &(__u32){ bpf_get_smp_processor_id() });
	struct run run = { context, walk };

	/* A uprobe's program can be preempted, so this CPU's walk may be in use. */
	if (!walk || __sync_lock_test_and_set(&walk->is_busy, true)) {
		struct stack_report empty = { .kind = REPORT_STACK };

		bpf_perf_event_output(context, &dumps, BPF_F_CURRENT_CPU, &empty, sizeof(empty));
		return KEEP_SAMPLE;
	}
	if (begin_walk(walk)) {
		if (!walk_native(walk))
			walk->report.frame_count = 0;
		if (find_interpreter(walk)) {
			walk->report.flags |= REPORT_LACKS_CALLS;
			bpf_loop(2 * REPORT_ENTRIES_MAX, next_call, &run, 0);
		}
	}

	__u64 count = at_most((__u64)walk->report.frame_count + walk->report.call_count,
			      REPORT_ENTRIES_MAX);
	__u64 size = sizeof(walk->report) + count * sizeof(*walk->entries);

	if (walk->report.frame_count && !settings.always_dumps)
		bpf_perf_event_output(context, &stacks, BPF_F_CURRENT_CPU, &walk->report, size);
	else
		bpf_perf_event_output(context, &dumps, BPF_F_CURRENT_CPU, &walk->report, size);
	walk->is_busy = false;
	return KEEP_SAMPLE;
}

struct event_search {
	__u64 head, link;
	bool is_found;
};

static long next_event(__u32 index, struct event_search *search)
{
	search->link = kernel_word(search->link);
	if (!search->link || search->link == search->head)
		return LOOP_DONE;

	__u64 event = search->link - settings.kernel.event_link;
	__u64 opened = kernel_word(event + settings.kernel.event_parent) ?: event;
	__u64 id = kernel_word(opened + settings.kernel.event_id);

	search->is_found = bpf_map_lookup_elem(&event_ids, &id);
	return search->is_found ? LOOP_DONE : LOOP_ON;
}

/* A tracepoint runs its programs in every thread. Ours are those that have one of our events. */
__noinline int is_recorded(void)
{
	if (settings.is_system_wide)
		return true;

	__u64 events = kernel_word(bpf_get_current_task() + settings.kernel.task_events);
	__u64 head = events + settings.kernel.context_events;
	struct event_search search = { .head = head, .link = head };

	if (events)
		bpf_loop(EVENTS_SEARCHED_MAX, next_event, &search, 0);
	return search.is_found;
}

SEC("perf_event") int on_counter(void *context)
{
	return report_stack(context);
}

SEC("tracepoint") int on_tracepoint(void *context)
{
	return is_recorded() ? report_stack(context) : KEEP_SAMPLE;
}

SEC("kprobe") int on_probe(void *context)
{
	return is_recorded() ? report_stack(context) : KEEP_SAMPLE;
}
