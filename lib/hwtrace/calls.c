/* Follows calls and returns. */
#include "lib/hwtrace/calls.h"

/* Code that calls and never returns must not fill the memory. */
#define CALLS_MAX (4 * ITRACE_DEPTH_MAX)

/* The branches that the kernel may take between an interrupt and the time of its sample. */
#define INTERRUPT_BRANCHES_MAX 1024

/* In perf_branch_entry. */
#define BRANCH_IN_TX BIT(2)
#define BRANCH_ABORT BIT(3)

void calls_deinit(struct calls *calls)
{
	vector_deinit(&calls->stack);
	vector_deinit(&calls->ring);
}

void calls_restart(struct calls *calls)
{
	calls->stack.count = calls->interned = calls->ring.count = calls->branches_seen = 0;
	calls->left_at = 0;
}

static void push(struct calls *calls, const struct step *branch)
{
	if (calls->stack.count == CALLS_MAX) {
		calls->stack.count /= 2;
		calls->interned = 0;
		memmove(calls->stack.items, calls->stack.items + calls->stack.count,
			calls->stack.count * sizeof(struct call));
	}
	vector_push(&calls->stack, (struct call){ branch->from + branch->size, !branch->size });
}

/* Returns to the nearest call that expects it, which may be past several, as after longjmp. */
static void pop_to(struct calls *calls, uint64_t address)
{
	for (size_t i = calls->stack.count; i--;) {
		if (calls->stack.items[i].return_address == address) {
			calls->stack.count = i;
			calls->interned = min(calls->interned, i);
			return;
		}
	}
}

static void follow_stack(struct calls *calls, const struct step *branch)
{
	bool leaves_trace = (branch->flags & SAMPLE_FLAG_TRACE_END) &&
			    (branch->flags & (SAMPLE_FLAG_SYSCALL | SAMPLE_FLAG_INTERRUPT));

	if (branch->flags & (SAMPLE_FLAG_RETURN | SAMPLE_FLAG_TRACE_BEGIN)) {
		/* Only a return skips frames: recursion can resume at an older call's address. */
		if ((branch->flags & SAMPLE_FLAG_RETURN) ||
		    (calls->stack.count &&
		     vector_last(&calls->stack).return_address == branch->to && calls->is_outside))
			pop_to(calls, branch->to);
		calls->is_outside = false;
	} else if ((branch->flags & SAMPLE_FLAG_CALL) && !leaves_trace &&
		   branch->to != branch->from + branch->size) {
		push(calls, branch);
	}
	calls->left_at = (branch->flags & SAMPLE_FLAG_TRACE_END) && !branch->to ? branch->from : 0;
	if (branch->flags & SAMPLE_FLAG_TRACE_END)
		calls->is_outside = !leaves_trace && !(branch->flags & SAMPLE_FLAG_ASYNC);
}

void calls_follow(struct calls *calls, const struct step *branch, const struct itrace *itrace)
{
	struct past_branch past = { branch->from, branch->to, branch->flags };
	size_t ring_size = itrace->added_branch_depth ? ITRACE_DEPTH_MAX + INTERRUPT_BRANCHES_MAX :
							itrace->branch_depth;

	if (itrace->stack_depth || itrace->added_stack_depth)
		follow_stack(calls, branch);
	if (calls->ring.count < ring_size)
		vector_push(&calls->ring, past);
	else if (calls->ring.count)
		calls->ring.items[calls->branches_seen % calls->ring.count] = past;
	calls->branches_seen++;
}

static stack_id add_call(struct frames *frames, const struct context *context, stack_id caller,
			 const struct call *call)
{
	return model_intern_stack(frames->model, caller,
				  frames_get(frames, context, call->return_address,
					     !call->is_async));
}

void calls_put_stack(struct calls *calls, struct frames *frames, const struct context *context,
		     size_t depth, struct sample *sample)
{
	struct call *items = calls->stack.items;
	size_t count = calls->stack.count;
	stack_id stack = 0;

	if (epoch_has_changed(&calls->epoch, frames->model->epoch))
		calls->interned = 0;
	if (count >= depth) {
		for (size_t i = count - depth + 1; i < count; i++)
			stack = add_call(frames, context, stack, &items[i]);
	} else {
		stack = calls->interned ? items[calls->interned - 1].stack : 0;
		for (; calls->interned < count; calls->interned++)
			stack = items[calls->interned].stack = add_call(frames, context, stack,
									&items[calls->interned]);
	}
	sample->fields |= BIT(SAMPLE_STACK);
	sample->stack = model_intern_stack(frames->model, stack, sample->ip);
	sample->stack_end = count >= depth ? STACK_END_MAX_STACK : STACK_END_RECORDED;
}

/* How many of the calls were under way at the address of a late sample. */
static size_t calls_before_interrupt(const struct calls *calls, const struct context *context,
				     uint64_t ip)
{
	const struct call *items = calls->stack.items;
	size_t count = calls->stack.count;

	for (; count && items[count - 1].return_address >= context->kernel_start; count--)
		if (items[count - 1].is_async && items[count - 1].return_address == ip)
			return count - 1;
	if (ip >= context->kernel_start)
		return calls->stack.count;
	return count - (count && items[count - 1].is_async);
}

void calls_put_late_stack(const struct calls *calls, struct frames *frames,
			  const struct context *context, size_t depth, struct sample *sample)
{
	struct frame leaf = *model_frame(frames->model, sample->ip);
	uint64_t ip = leaf.address;
	size_t count = calls_before_interrupt(calls, context, ip);
	bool adds_entry = calls->left_at && ip >= context->kernel_start && depth > 1;
	size_t room = depth - 1 - adds_entry;
	stack_id stack = 0;

	for (size_t i = count - min(count, room); i < count; i++)
		stack = add_call(frames, context, stack, &calls->stack.items[i]);
	if (adds_entry)
		stack = add_call(frames, context, stack, &(struct call){ calls->left_at, true });
	sample->fields |= BIT(SAMPLE_STACK);
	/* Later stages are not to take this for a chain of frame pointers. */
	leaf.origin = FRAME_DECODED;
	sample->stack = model_intern_stack(frames->model, stack,
					   model_intern_frame(frames->model, leaf));
	sample->stack_end = count > room ? STACK_END_MAX_STACK : STACK_END_RECORDED;
}

/* The latest has an age of 0. */
static const struct past_branch *branch_of_age(const struct calls *calls, size_t age)
{
	return &calls->ring.items[(calls->branches_seen - 1 - age) % calls->ring.count];
}

static void put_branches(const struct calls *calls, struct frames *frames,
			 const struct context *context, size_t first_age, size_t depth,
			 struct sample *sample)
{
	sample->fields |= BIT(SAMPLE_BRANCHES);
	sample->branch_count = min(calls->ring.count - first_age, depth);
	for (size_t i = 0; i < sample->branch_count; i++) {
		const struct past_branch *past = branch_of_age(calls, first_age + i);

		sample->branches[i].from = frames_get(frames, context, past->from, false);
		sample->branches[i].to = frames_get(frames, context, past->to, false);
		sample->branches[i].flags = (past->flags & SAMPLE_FLAG_IN_TX ? BRANCH_IN_TX : 0) |
					    (past->flags & SAMPLE_FLAG_TX_ABORT ? BRANCH_ABORT : 0);
	}
}

void calls_put_branches(const struct calls *calls, struct frames *frames,
			const struct context *context, size_t depth, struct sample *sample)
{
	put_branches(calls, frames, context, 0, depth, sample);
}

/* The branches start before the interrupt, or with the last one in user code. */
void calls_put_late_branches(const struct calls *calls, struct frames *frames,
			     const struct context *context, size_t depth, struct sample *sample)
{
	uint64_t ip = model_frame(frames->model, sample->ip)->address;
	size_t age = 0;

	for (; age < calls->ring.count; age++) {
		const struct past_branch *past = branch_of_age(calls, age);

		if (past->from == ip || (past->from && past->from < context->kernel_start))
			break;
	}
	if (ip >= context->kernel_start &&
	    (age == calls->ring.count || branch_of_age(calls, age)->from != ip))
		age = 0;
	else if (age < calls->ring.count && (branch_of_age(calls, age)->flags & SAMPLE_FLAG_ASYNC))
		age++;
	put_branches(calls, frames, context, age, depth, sample);
}
