/* trace-probe with a command or a process: probes become a stream. */
#include "cmd/probe/run.h"

#include "lib/object/host.h"
#include "lib/probe/hits.h"
#include "lib/probe/runner.h"
#include "lib/probe/scan.h"

struct run {
	struct live live;
	struct probes *probes;
	struct runner *runner;
	struct event *output; /* all probes write to it, and the stream has `events` in its place */
	VECTOR(struct event *) events; /* by probe */

	bool misses_children, file_is_mapped;
	struct number_list forked; /* processes that are not probed, and have not exec'd */
};

struct error *option_call_graph(const char *argument, void *target)
{
	struct perf_event_attr *attr = target;
	const struct arch *arch = host_arch();
	const char *at = argument;
	uint64_t size = 8192;

	*attr = (struct perf_event_attr){ .sample_type = PERF_SAMPLE_CALLCHAIN };
	if (!strcmp(argument, "fp"))
		return NULL;
	if (!scan_literal(&at, "dwarf") || (scan_literal(&at, ",") && !scan_unsigned(&at, &size)) ||
	    *at || !size || size > 65528 || !arch)
		return error_new("'%s' is not fp or dwarf[,SIZE], with a SIZE up to 65528",
				 argument);
	attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_stack_user = (uint32_t)(size + 7) & ~7U;
	attr->exclude_callchain_user = true;
	for (size_t i = 0; i < arch->register_count; i++)
		if (arch->registers[i].name)
			attr->sample_regs_user |= BIT(arch->registers[i].perf);
	return NULL;
}

struct error *option_frame_pointers(const char *argument, void *target)
{
	return option_call_graph("fp", target);
}

void print_warnings(const struct stage *stage, const struct probes *probes)
{
	vector_for_each(warning, &probes->warnings.all)
		if (!stage->line.quiet)
			message("%.*s", BYTES_ARG(*warning));
}

static struct event *announce_event(struct run *run, const struct probe *probe)
{
	struct stage *stage = run->live.stage;
	struct event *event = model_add_event(&stage->model, run->output->machine);

	event_set_attr(event, run->output->attr_bytes);
	event_set_name(event, bytes_of_string(probe_full_name(run->probes, probe)));
	probe_add_fields(probe, event);
	stage_write(stage, &(struct record){ .type = RECORD_EVENT,
					     .machine = event->machine,
					     .event = event });
	return event;
}

static void announce_events(struct run *run)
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

static bool is_probed_file(const struct run *run, const struct object *object)
{
	vector_for_each(probe, run->probes)
		if (probe->image->kind == IMAGE_USER && !strcmp(probe->image->name, object->name))
			return true;
	return false;
}

static void warn_of_children(struct run *run)
{
	notices_raise(&run->live.stage->model.notices, NOTICE_WARNING, "child processes",
		      "they ran the probed file, and were not probed; use --children");
	run->misses_children = false;
}

/* A child misses hits if it maps a probed file, or keeps its parent's by not calling exec. */
static void watch_children(struct run *run, const struct record *record)
{
	if (record->type == RECORD_MMAP && is_probed_file(run, record->mmap.object)) {
		run->file_is_mapped = true;
		if (!number_list_has(&run->live.target.pids, record->mmap.owner->pid))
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

static void count_lost(struct live *live, bool is_last)
{
	struct run *run = live->context;

	recorder_queue_lost(&live->recorder, runner_take_lost(run->runner));
}

static struct error *start(struct run *run, const struct run_options *options)
{
	struct recorder *recorder = &run->live.recorder;
	struct counter_request request;

	TRY(runner_output_event(&request));
	request.attr.sample_type |= PERF_SAMPLE_IP | options->stacks.sample_type;
	request.attr.sample_regs_user = options->stacks.sample_regs_user;
	request.attr.sample_stack_user = options->stacks.sample_stack_user;
	request.attr.exclude_callchain_user = options->stacks.exclude_callchain_user;
	request.attr.exclude_kernel = true;
	vector_for_each(probe, run->probes)
		request.attr.exclude_kernel &= probe->image->kind == IMAGE_USER;
	TRY(recorder_add_event(recorder, &request, &run->output));
	run->misses_children = !options->children && !options->live.system_wide;
	run->live.after_round = count_lost;
	run->live.context = run;
	return runner_start(&run->runner, run->probes,
			    &(struct runner_options){ &run->live.target,
						      recorder_counter(recorder, run->output),
						      options->children });
}

static void pass_on(struct run *run, struct record *record)
{
	if (record->type == RECORD_SAMPLE) {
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
	stage_write(run->live.stage, record);
}

enum exit_status run_probes(struct stage *stage, struct probes *probes,
			    const struct run_options *options)
{
	struct run run = { .probes = probes };
	struct record record;

	stage_open(stage, WRITES_STREAM);
	live_init(&run.live, stage, &options->live);
	if (stage_check(stage, start(&run, options)))
		print_warnings(stage, probes);
	while (live_read(&run.live, &record))
		pass_on(&run, &record);
	if (run.misses_children && run.forked.count)
		warn_of_children(&run);

	/* Detaching takes a while, which the next stage need not wait for. */
	enum exit_status status = live_finish(&run.live);

	runner_destroy(run.runner);
	vector_deinit(&run.events);
	number_list_deinit(&run.forked);
	return status;
}
