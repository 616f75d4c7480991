/* trace-record: runs or attaches to a process, and writes a stream. */
#include "cmd/kernel_unwind/unwinding.h"
#include "cmd/probe/run.h"
#include "cmd/record/dry_run.h"
#include "cmd/record/probes.h"
#include "cmd/record/syscalls.h"
#include "cmd/series/series.h"
#include "lib/filter/address.h"
#include "lib/tracepoint/format.h"

#define AUX_SIZE_DEFAULT MIB(4)

static struct event_specs specs;
static size_t last_specs; /* where those of the last -e start */
static struct sampling sampling;
static struct live_options options;
static struct syscall_recording syscalls = { .buffer_size = 32 };
static struct kernel_unwinding unwinding;
static struct series series;
static struct probe_list probes;
static bool probes_children, lists, is_dry_run;

static struct error *parse_event(const char *argument, void *target)
{
	last_specs = specs.all.count;
	return event_specs_parse(&specs, argument);
}

static struct error *parse_filter(const char *argument, void *target)
{
	if (!specs.all.count)
		return error_new("it must follow the -e that it is for");
	for (size_t i = last_specs; i < specs.all.count; i++) {
		struct event_spec *spec = &specs.all.items[i];
		AUTO_FREE char *before = spec->filter;

		spec->filter = !before	 ? xstrdup(argument) :
			       spec->aux ? xasprintf("%s,%s", before, argument) :
					   xasprintf("(%s) && (%s)", before, argument);
		if (!spec->aux && !spec->format)
			return error_new("%s is neither a tracepoint nor a hardware trace",
					 spec->name);
	}
	return NULL;
}

/* What the kernel cannot unwind goes out as with dwarf. */
static struct error *parse_call_graph(const char *argument, void *target)
{
	size_t length = strcspn(argument, ",");
	struct bytes how = bytes_of(argument, length);

	unwinding.is_wanted = bytes_equal(how, bytes_of_string("bpf"));
	if (!unwinding.is_wanted && strcmp(argument, "fp") != 0 &&
	    !bytes_equal(how, bytes_of_string("dwarf")))
		return error_new("'%s' is not fp, dwarf[,SIZE] or bpf[,SIZE]", argument);

	AUTO_FREE char *as_dwarf = xasprintf("dwarf%s", argument + length);

	return option_call_graph(unwinding.is_wanted ? as_dwarf : argument, &sampling);
}

static struct error *parse_syscalls(const char *argument, void *target)
{
	syscalls.is_wanted = true;
	return argument ? syscall_selection_parse(&syscalls.selection, argument) : NULL;
}

static struct error *parse_branches(const char *argument, void *target)
{
	return sampling_add_branches(&sampling, argument ?: "any");
}

/* perf's "e" asks for a snapshot at the exit, which is always taken. Its sizes are in bytes. */
static struct error *parse_snapshot(const char *argument, void *target)
{
	const char *size = argument ? argument + (*argument == 'e') : "";

	options.recorder.takes_snapshots = true;
	return *size ? ring_size_parse(size, 1, &options.recorder.aux_size) : NULL;
}

static const struct command command = {
	.name = "trace-record",
	.operands = "[-p PID | -G CGROUP | -a] [-- COMMAND [ARGUMENT...]]",
	.summary = "Record a command, running processes or the whole system as a stream.",
	.options =
		(const struct option_row[]){
			{ "event", 'e', "EVENT", parse_event, NULL,
			  "what to sample; cycles, or else cpu-clock" },
			{ "filter", 0, "FILTER", parse_filter, NULL,
			  "for the tracepoint or hardware trace before it" },
			{ "freq", 'F', "HZ", option_count, &sampling.frequency,
			  "samples a second (4000)" },
			{ "count", 'c', "N", option_count, &sampling.period,
			  "a sample every N events instead" },
			{ "call-chains", 'g', NULL, option_call_graph, &sampling,
			  "stacks by frame pointer" },
			{ "call-graph", 0, "HOW", parse_call_graph, NULL,
			  "fp, or for trace-unwind dwarf[,SIZE] or bpf[,SIZE]" },
			{ "data", 'd', NULL, option_flag, &sampling.has_data,
			  "the address that each sample accessed" },
			{ "branch-any", 'b', NULL, parse_branches },
			{ "branch-filter", 'j', "KINDS", parse_branches, NULL,
			  "branch stacks: any (also -b), any_call, cond, u..." },
			{ "switch-events", 0, NULL, option_flag, &options.recorder.switch_events,
			  "context switches too" },
			{ "syscalls", 0, "[LIST]", parse_syscalls, NULL,
			  "system calls, with paths and buffers" },
			{ "buffer-bytes", 0, "N", option_count, &syscalls.buffer_size,
			  "how much of each buffer to copy (32)" },
			{ "probe", 0, "PROBE", option_wanted_probe, &probes,
			  "as in trace-probe, with its -x FILE and --inherit" },
			{ "exec", 'x', "FILE", option_string, &probes.file },
			{ "inherit", 0, NULL, option_flag, &probes_children },
			{ "filter-pids", 0, "PIDS", option_numbers, &options.hidden,
			  "leave out the events of these" },
			{ "pid", 'p', "PIDS", option_numbers, &options.pids, "running processes" },
			{ "descendants", 0, NULL, option_flag, &options.descendants,
			  "and those that they had started before" },
			{ "cgroup", 'G', "CGROUP", option_string, &options.cgroup,
			  "a service or container, such as system.slice/x.service" },
			{ "all-cpus", 'a', NULL, option_flag, &options.system_wide,
			  "the whole system" },
			{ "cpu", 'C', "CPUS", option_numbers, &options.cpus,
			  "only on these CPUs; --per-thread: a ring for each thread" },
			{ "per-thread", 0, NULL, option_flag, &options.per_thread },
			{ "for", 0, "TIME", option_duration, &options.duration,
			  "stop after 30s, 500ms..." },
			{ "switch-output", 0, "TIME|SIZE", option_series, &series,
			  "write a new file, named after -o, each 1m or 100M" },
			{ "label", 0, "KEY=VALUE", option_label, &options.labels,
			  "label the recording; repeat it for more" },
			{ "mmap-pages", 'm', "SIZE", option_ring_size, &options.recorder.ring_size,
			  "each CPU's ring, in pages or as 16M" },
			{ "aux-pages", 0, "SIZE", option_ring_size, &options.recorder.aux_size,
			  "each CPU's hardware trace ring (4M)" },
			{ "snapshot", 'S', "[SIZE]", parse_snapshot, NULL,
			  "keep only its end, on SIGUSR2 and at the exit" },
			{ "list", 0, NULL, option_flag, &lists, "print events, PMUs and sinks" },
			{ "dry-run", 0, NULL, option_flag, &is_dry_run,
			  "print each event's attr and filter" },
			{},
		},
	.example = "trace-record --call-graph dwarf -- ./app | trace-unwind >app.trace",
	.output = WRITES_STREAM,
	.is_source = true,
};

static struct error *resolve_filter(struct event_spec *spec, const struct search_paths *search)
{
	CLEANUP(address_filters_deinit) struct address_filters filters = {};
	struct buffer text = {};
	int64_t limit = sysfs_number(INT64_MAX, "%s/nr_addr_filters", spec->pmu.folder);

	TRY(address_filters_parse(&filters, spec->filter));
	if (filters.all.count > (uint64_t)limit)
		return error_new("%s takes at most %d address filters", spec->pmu.name, (int)limit);
	vector_for_each(filter, &filters.all)
		if ((filter->action == ADDRESS_START || filter->action == ADDRESS_STOP) &&
		    (filter->size || filter->last.name))
			return error_new("start and stop take one address, and no size: for a "
					 "range, use filter or tracestop");
	if (!spec->aux->check_filters)
		return error_new("%s takes no address filters", spec->pmu.name);
	TRY(spec->aux->check_filters(&filters));
	TRY(address_filters_resolve(&filters, search));
	address_filters_put(&filters, &text);
	free(spec->filter);
	spec->filter = buffer_string(&text);
	return NULL;
}

/* Checks the options against each other, and fills in what they leave open. */
static struct error *settle_options(const struct command_line *line)
{
	const struct aux_kind *aux = NULL;
	bool has_bpf_events = syscalls.is_wanted || probes.wanted.count;

	if (line->operands.count)
		return error_new("put -- before the command: trace-record -- %s",
				 line->operands.items[0]);
	if (sampling.frequency && sampling.period)
		return error_new("-F and -c exclude each other");
	if (options.per_thread && has_bpf_events)
		return error_new("--per-thread excludes --syscalls and --probe");
	if (options.per_thread && unwinding.is_wanted)
		return error_new("--per-thread excludes --call-graph bpf");
	TRY(probe_list_resolve(&probes, &line->search));
	if (!specs.all.count && (!has_bpf_events || sampling.frequency || sampling.period))
		TRY(event_specs_parse(&specs, event_default_name()));
	vector_for_each(spec, &specs.all) {
		if (spec->aux && aux)
			return error_new("only one hardware trace can be recorded at a time");
		aux = spec->aux ?: aux;
		if (spec->aux && spec->filter)
			TRY(error_wrap(resolve_filter(spec, &line->search), "--filter"));
	}
	if (options.recorder.takes_snapshots && !aux)
		return error_new("-S needs a hardware trace, such as -e intel_pt//");
	if (series_is_wanted(&series) && aux)
		return error_new("--switch-output cannot cut a hardware trace: use -S, or decode "
				 "it and give the option to trace-cat");
	if (options.hidden.count && aux)
		return error_new("--filter-pids cannot leave a process out of a hardware trace: "
				 "use trace-filter after trace-decode-aux");
	options.recorder.data_mappings = sampling.has_data;
	/* A decoder needs the trace's own clock, and to know which thread ran when. */
	options.recorder.kernel_clock = aux;
	options.recorder.switch_events |= aux != NULL;
	options.recorder.aux_size = aux ? options.recorder.aux_size ?: AUX_SIZE_DEFAULT : 0;
	return NULL;
}

static struct error *describe_events(struct buffer *out)
{
	if (unwinding.is_wanted)
		TRY(kernel_unwinding_check());
	vector_for_each(spec, &specs.all) {
		struct counter_request request;

		TRY(event_spec_request(spec, &sampling, &request));
		recorder_complete_attr(&options.recorder, &request.attr);
		dry_run_describe(&request, out);
	}
	return NULL;
}

static struct error *add_events(struct live *live)
{
	bool is_anywhere = !specs.all.count;

	vector_for_each(spec, &specs.all) {
		struct counter_request request;
		struct event *event;

		TRY(event_spec_request(spec, &sampling, &request));
		TRY(unwinding.is_wanted ?
			    kernel_unwinding_add_event(&unwinding, live, spec, &request, &event) :
			    live_reader_add_event(&live->reader, &request, &event));
		if (spec->format)
			tracepoint_set_format(event, bytes_of_string(spec->format));
		if (spec->aux)
			live->recorder.aux_spec = spec;
		is_anywhere |= live_reader_counter(&live->reader, event)->fds.count > 0;
	}
	if (!is_anywhere)
		return error_new("cannot record %s: its PMU has none of the CPUs",
				 specs.all.items[0].name);
	if (unwinding.is_wanted)
		TRY(kernel_unwinding_start(&unwinding, live, &sampling));
	return syscalls.is_wanted ? syscall_recording_start(&syscalls, live, &sampling) : NULL;
}

static enum exit_status print(struct stage *stage)
{
	stage_open(stage, WRITES_TEXT);
	if (lists)
		event_list(stage_text(stage));
	else
		stage_check(stage, describe_events(stage_text(stage)));
	return stage_finish(stage);
}

static enum exit_status record_all(struct stage *stage)
{
	struct probe_recording probing = {};
	struct live live;
	struct record record;

	stage_open(stage, WRITES_STREAM);
	series_start(&series, stage);
	live_init(&live, stage, &options);
	if (stage_check(stage, add_events(&live)) && probes.wanted.count) {
		stage_check(stage, probe_recording_start(&probing, &live, &probes.probes, &sampling,
							 probes_children));
		probe_recording_write_all(&probing);
	} else {
		while (stage_read(stage, &record))
			stage_write(stage, &record);
	}
	kernel_unwinding_deinit(&unwinding);

	enum exit_status status = live_finish(&live);

	probe_recording_deinit(&probing);
	return status;
}

int main(int argc, char **argv)
{
	struct stage stage;

	stage_parse(&stage, &command, argc, argv);
	if (!stage_check(&stage, settle_options(&stage.line)))
		die(stage.error);

	enum exit_status status = lists || is_dry_run ? print(&stage) : record_all(&stage);

	syscall_recording_deinit(&syscalls);
	series_deinit(&series);
	probe_list_deinit(&probes);
	event_specs_deinit(&specs);
	return status;
}
