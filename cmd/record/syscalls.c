/* trace-record --syscalls: joins the BPF tracer to a live recording. */
#include "cmd/record/syscalls.h"

#include "lib/record/pipeline.h"

#define LAST_SEARCH_ROUND 64

static struct error *hide_pipeline(struct syscall_recording *recording, const struct live *live)
{
	/* A command that we started is not downstream of us, and /proc may not be ours. */
	if (live->target.starts_at_exec)
		return NULL;

	AUTO_NUMBERS struct number_list members = pipeline_members(live->stage->output.sink.fd);

	return syscall_tracer_hide(recording->tracer, &members);
}

static struct error *on_step(struct live *live, enum live_step step, void *context)
{
	struct syscall_recording *recording = context;

	if (step == LIVE_STEP_START) {
		TRY(hide_pipeline(recording, live));
		return syscall_tracer_attach(recording->tracer, &live->target);
	}
	if (step == LIVE_STEP_STOP) {
		live_reader_queue_lost(&live->reader, syscall_tracer_detach(recording->tracer));
		return NULL;
	}
	/* The shell may still have been starting the later stages. */
	if (++recording->rounds <= LAST_SEARCH_ROUND &&
	    __builtin_popcountll(recording->rounds) == 1)
		return hide_pipeline(recording, live);
	return NULL;
}

struct error *syscall_recording_start(struct syscall_recording *recording, struct live *live,
				      const struct sampling *sampling)
{
	TRY(syscall_tracer_create(&recording->tracer, live->reader.session.machine->arch,
				  &recording->selection, &live->target, recording->buffer_size));
	TRY(syscall_tracer_hide(recording->tracer, &live->options->hidden));
	for (enum syscall_side side = SYSCALL_ENTRY; side <= SYSCALL_EXIT; side++) {
		struct counter_request request = syscall_tracer_request(side);
		struct event *event;

		if (side == SYSCALL_ENTRY)
			TRY(sampling_add_stacks(sampling, &request.attr));
		TRY(live_reader_add_event(&live->reader, &request, &event));
		TRY(syscall_tracer_connect(recording->tracer, side, event,
					   live_reader_counter(&live->reader, event)));
	}
	live_add_hook(live, on_step, recording);
	return NULL;
}

void syscall_recording_deinit(struct syscall_recording *recording)
{
	syscall_tracer_destroy(recording->tracer);
	syscall_selection_deinit(&recording->selection);
}
