/* Joins probes to a live recording. */
#include "cmd/probe/run.h"

#include "lib/probe/hits.h"
#include "lib/probe/runner.h"

void print_warnings(const struct stage *stage, const struct probes *probes)
{
	vector_for_each(warning, &probes->warnings.all)
		if (!stage->line.quiet)
			message("%.*s", BYTES_ARG(*warning));
}

static struct event *announce_event(struct probe_recording *run, const struct probe *probe)
{
	struct stage *stage = run->live->stage;
	struct event *event = model_add_event(&stage->model, run->output->machine);

	event_set_name(event, bytes_of_string(probe_full_name(run->probes, probe)));
	probe_describe_event(probe, run->output->attr_bytes, event);
	stage_write(stage, &(struct record){ .type = RECORD_EVENT,
					     .machine = event->machine,
					     .event = event });
	return event;
}

static void announce_events(struct probe_recording *run)
{
	vector_for_each(probe, run->probes) {
		const struct probe *like = run->probes->items;

		while (!probes_are_alike(like, probe))
			like++;
		vector_push(&run->events, like == probe ?
						  announce_event(run, probe) :
						  run->events.items[like - run->probes->items]);
	}
}

static bool is_probed_file(const struct probe_recording *run, const struct object *object)
{
	vector_for_each(probe, run->probes)
		if (probe->image->kind == IMAGE_USER && !strcmp(probe->image->name, object->name))
			return true;
	return false;
}

static void warn_of_children(struct probe_recording *run)
{
	notices_raise(&run->live->stage->model.notices, NOTICE_WARNING, "child processes",
		      "they ran the probed file, and were not probed; use --inherit");
	run->misses_children = false;
}

/* A child misses hits if it maps a probed file, or keeps its parent's by not calling exec. */
static void watch_children(struct probe_recording *run, const struct record *record)
{
	if (record->type == RECORD_MMAP && is_probed_file(run, record->mmap.object)) {
		run->file_is_mapped = true;
		if (!number_list_has(&run->live->target.pids, record->mmap.owner->pid))
			warn_of_children(run);
	} else if (record->type == RECORD_FORK && run->file_is_mapped &&
		   record->task.child->pid != record->task.parent->pid) {
		vector_push(&run->forked, record->task.child->pid);
	} else if (record->type == RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC) {
		vector_for_each(pid, &run->forked)
			if (*pid == record->comm.owner->pid)
				*pid = vector_pop(&run->forked);
	}
}

static struct error *on_step(struct live *live, enum live_step step, void *context)
{
	struct probe_recording *run = context;

	if (step != LIVE_STEP_START) {
		live_reader_queue_lost(&live->reader, runner_take_lost(run->runner));
		return NULL;
	}
	TRY(runner_start(&run->runner, run->probes,
			 &(struct runner_options){ &live->target,
						   live_reader_counter(&live->reader, run->output),
						   run->follows_children }));
	print_warnings(live->stage, run->probes);
	return NULL;
}

struct error *probe_recording_start(struct probe_recording *run, struct live *live,
				    struct probes *probes, const struct sampling *stacks,
				    bool with_children)
{
	struct counter_request request;

	*run = (struct probe_recording){
		live, probes, .follows_children = with_children || live->options->descendants
	};
	run->misses_children = !run->follows_children && !live->target.is_system_wide;
	live_add_hook(live, on_step, run);
	TRY(runner_output_event(probes, &request));
	TRY(sampling_add_stacks(stacks, &request.attr));
	return live_reader_add_event(&live->reader, &request, &run->output);
}

static void pass_on(struct probe_recording *run, struct record *record)
{
	if (record->type == RECORD_SAMPLE && record->event == run->output) {
		size_t number = hit_probe_number(record->sample.raw);

		if (number >= run->events.count)
			return;
		record->event = run->events.items[number];
	} else if (record->type == RECORD_EVENT && record->event == run->output) {
		announce_events(run);
		return;
	} else if (record->event == run->output) {
		record->event = NULL;
	}
	if (run->misses_children)
		watch_children(run, record);
	stage_write(run->live->stage, record);
}

void probe_recording_write_all(struct probe_recording *run)
{
	struct record record;

	while (stage_read(run->live->stage, &record))
		pass_on(run, &record);
	if (run->misses_children && run->forked.count)
		warn_of_children(run);
}

void probe_recording_deinit(struct probe_recording *run)
{
	runner_destroy(run->runner);
	vector_deinit(&run->events);
	number_list_deinit(&run->forked);
}

enum exit_status run_probes(struct stage *stage, struct probes *probes,
			    const struct run_options *options)
{
	struct probe_recording run;
	struct live live;

	stage_open(stage, WRITES_STREAM);
	live_init(&live, stage, &options->live);
	stage_check(stage, probe_recording_start(&run, &live, probes, &options->stacks,
						 options->children));
	probe_recording_write_all(&run);

	enum exit_status status = live_finish(&live);

	probe_recording_deinit(&run);
	return status;
}
