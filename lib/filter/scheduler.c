/* Takes the scheduler's and the tracer's frames off a stack. */
#include "lib/filter/scheduler.h"

#include <fnmatch.h>
#include <linux/perf_event.h>

#include "lib/model/stack.h"

enum { UNSEEN, HIDDEN, SHOWN };

static const char *const hidden_names[] = {
	"schedule",
	"__schedule*",
	"schedule_timeout*",
	"schedule_hrtimeout*",
	"schedule_preempt_disabled",
	"io_schedule*",
	"preempt_schedule*",
	"*_cond_resched*",
	"context_switch",
	"finish_task_switch*",
	"__switch_to*",

	"perf_trace_*",
	"perf_syscall_e*",
	"__traceiter_*",
	"trace_event_raw_event_*",
	"trace_call_bpf",
	"bpf_prog_*",
	"bpf_trace_run*",
	"__bpf_trace_*",
	"syscall_trace_e*",
	"trace_syscall_e*",
	"syscall_exit_work",
};

static bool is_traced(const struct event_attr *attr)
{
	return attr->type == PERF_TYPE_TRACEPOINT ||
	       (attr->type == PERF_TYPE_SOFTWARE &&
		(attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		 attr->config == PERF_COUNT_SW_BPF_OUTPUT));
}

static bool has_hidden_name(const struct model *model, const struct location *location)
{
	const char *name = model_text(model, location_symbol(model, location));

	for (size_t i = 0; i < ARRAY_SIZE(hidden_names); i++)
		if (!fnmatch(hidden_names[i], name, 0))
			return true;
	return false;
}

static bool is_hidden(struct scheduler_hider *hider, const struct model *model, frame_id id)
{
	const struct frame *frame = model_frame(model, id);
	uint8_t *verdict = memo_at(&hider->by_location, model->epoch, frame->location);

	if (unlikely(*verdict == UNSEEN))
		*verdict = has_hidden_name(model, model_location(model, frame->location)) ? HIDDEN :
											    SHOWN;
	return *verdict == HIDDEN && mode_is_kernel(frame->mode);
}

void scheduler_hide(struct scheduler_hider *hider, const struct model *model, struct record *record)
{
	struct sample *sample = &record->sample;
	stack_id rest = sample->stack;

	if (!is_traced(&record->event->attr))
		return;
	/* A BPF program may have no name, so what lies under a hidden frame goes with it. */
	for (stack_id id = rest; id; id = model_stack(model, id)->caller) {
		const struct stack *level = model_stack(model, id);

		if (level->caller && is_hidden(hider, model, level->frame))
			rest = level->caller;
		else if (!mode_is_kernel(model_frame(model, level->frame)->mode) ||
			 model_frame_location(model, level->frame)->names.function)
			break;
	}
	if (rest == sample->stack)
		return;
	sample->stack = rest;
	sample->ip = sample->ip ? model_stack(model, rest)->frame : 0;
	sample_drop(sample, SAMPLE_CHAIN);
}
