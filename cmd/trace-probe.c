/* trace-probe: from a function, line or variable to probes, which it shows, manages or runs. */
#include <inttypes.h>
#include <unistd.h>

#include "cmd/probe/ask.h"
#include "cmd/probe/manage.h"
#include "cmd/probe/run.h"
#include "lib/probe/rule.h"
#include "lib/probe/scan.h"
#include "lib/probe/spec.h"

#define PROBES_MAX 1024 /* for one point; removing each takes the kernel a while */

/* What -x, -k or -m named. As in perf, it holds for the probes that follow it. */
struct subject {
	enum image_kind kind;
	const char *name;
	size_t first_probe;
	struct image *image;
};

static struct stage stage;
static VECTOR(struct subject) subjects;
static struct string_list deletions, variable_points;
static const char *lines, *list_rule, *source_dir;
static uint64_t namespace_pid;
static bool defines, adds, lists_functions;
static struct ask_options asking;
static struct manage_options managing;
static struct run_options running;
static struct probes probes;

static struct error *option_subject(const char *argument, void *kind)
{
	vector_push(&subjects, (struct subject){ *(enum image_kind *)kind, argument,
						 stage.line.operands.count });
	return NULL;
}

static struct error *option_probe(const char *argument, void *mode)
{
	*(bool *)mode = true;
	return option_append(argument, &stage.line.operands);
}

static struct error *option_rule(const char *argument, void *target)
{
	*(const char **)target = argument ?: "*";
	return argument ? rule_check(argument) : NULL;
}

static struct error *option_functions(const char *argument, void *target)
{
	lists_functions = true;
	return argument ? option_rule(argument, &asking.filter) : NULL;
}

static struct error *option_inlines(const char *argument, void *no_inlines)
{
	*(bool *)no_inlines = false;
	return NULL;
}

static const struct option_row options[] = {
	{ "exec", 'x', "FILE", option_subject, &(enum image_kind){ IMAGE_USER },
	  "probe a program or library, and not the kernel" },
	{ "kernel", 'k', "VMLINUX", option_subject, &(enum image_kind){ IMAGE_KERNEL },
	  "probe the kernel, with this debug information" },
	{ "module", 'm', "MODULE", option_subject, &(enum image_kind){ IMAGE_MODULE },
	  "probe a kernel module, by name or path" },
	{ "pid", 'p', "PIDS", option_numbers, &running.live.pids,
	  "run the probes in these processes; --for TIME stops" },
	{ "for", 0, "TIME", option_duration, &running.live.duration },
	{ "all-cpus", 0, NULL, option_flag, &running.live.system_wide },
	{ "inherit", 0, NULL, option_flag, &running.children,
	  "probe child processes too; --all-cpus: every process" },
	{ "descendants", 0, NULL, option_flag, &running.live.descendants,
	  "those that run already too; -G CGROUP: a service" },
	{ "cgroup", 'G', "CGROUP", option_string, &running.live.cgroup },
	{ "label", 0, "KEY=VALUE", option_label, &running.live.labels },
	{ "mmap-pages", 0, "SIZE", option_ring_size, &running.live.recorder.ring_size },
	{ "call-chains", 'g', NULL, option_call_graph, &running.stacks },
	{ "call-graph", 0, "HOW", option_call_graph, &running.stacks,
	  "add stacks: fp (also -g), or dwarf[,SIZE]" },
	{ "definition", 'D', "PROBE", option_probe, &defines, "print the lines for tracefs" },
	{ "line", 'L', "RANGE", option_string, &lines,
	  "show source lines that can be probed; --source DIR" },
	{ "source", 's', "DIR", option_string, &source_dir },
	{ "vars", 'V', "POINT", option_append, &variable_points,
	  "list variables; also --range, --externs, --filter" },
	{ "range", 0, NULL, option_flag, &asking.ranges },
	{ "externs", 0, NULL, option_flag, &asking.externs },
	{ "funcs", 'F', "[RULE]", option_functions, NULL, "list functions; also --filter RULE" },
	{ "filter", 0, "RULE", option_rule, &asking.filter },
	{ "no-demangle", 0, NULL, option_flag, &asking.no_demangle },
	{ "add", 'a', "PROBE", option_probe, &adds, "leave a probe in tracefs, for perf record" },
	{ "force", 'f', NULL, option_flag, &managing.force },
	{ "dry-run", 'n', NULL, option_flag, &managing.dry_run },
	{ "list", 'l', "[RULE]", option_rule, &list_rule, "list those" },
	{ "del", 'd', "RULE", option_append, &deletions, "delete those, as in 'vfs*|malloc'" },
	{ "no-inlines", 0, NULL, option_flag, &asking.no_inlines, "leave out inlined copies" },
	{ "inlines", 0, NULL, option_inlines, &asking.no_inlines },
	{ "target-ns", 0, "PID", option_count, &namespace_pid },
	{ "max-probes", 0, "N", option_count, &probes.limit },
	{},
};

static const struct command command = {
	.name = "trace-probe",
	.operands = "[PROBE...] [-- COMMAND...]",
	.summary = "Turn calls, lines and variables into a stream, or into probes for perf.",
	.options = options,
	.notes = "PROBE: [EVENT=]FUNC[@FILE][+OFFSET|:LINE|%return|;PATTERN] [VALUE[:TYPE]]...\n",
	.example = "trace-probe -x ./server 'handle req->id' -- ./server | trace-print",
	.output = WRITES_STREAM,
	.is_source = true,
};

/* A lone -x may also follow its probes. Otherwise those before the first are the kernel's. */
static struct subject *subject_of(size_t probe)
{
	struct subject *subject = subjects.items;

	if (subjects.count == 2 && vector_last(&subjects).first_probe == stage.line.operands.count)
		return &vector_last(&subjects);
	while (subject < &vector_last(&subjects) && subject[1].first_probe <= probe)
		subject++;
	return subject;
}

static struct error *open_subject(struct subject *subject)
{
	if (subject->image)
		return NULL;
	subject->image = image_create(&stage.line.search);
	subject->image->source_dir = source_dir;
	subject->image->user = (struct library_user){
		running.live.pids.count ? running.live.pids.items[0] : 0,
		stage.line.trailing ? stage.line.trailing[0] : NULL,
	};
	if (subject->kind == IMAGE_USER && namespace_pid)
		return image_open_user(subject->image,
				       keep_printf(&probes.arena, "/proc/%" PRIu64 "/root/%s",
						   namespace_pid,
						   subject->name + (*subject->name == '/')));
	if (subject->kind == IMAGE_USER)
		return image_open_user(subject->image, subject->name);
	if (subject->kind == IMAGE_MODULE)
		return image_open_module(subject->image, subject->name);
	return image_open_kernel(subject->image, subject->name ?: stage.line.search.vmlinux);
}

static struct error *resolve_probes(void)
{
	const struct string_list *words = &stage.line.operands;

	probes.limit = probes.limit ?: defines ? UINT64_MAX : PROBES_MAX;
	probes.no_inlines = asking.no_inlines;
	for (size_t i = 0; i < words->count;) {
		struct subject *subject = subject_of(i);
		AUTO_BUFFER struct buffer text = {};

		TRY(open_subject(subject));
		do
			buffer_printf(&text, "%s%s", text.size ? " " : "", words->items[i++]);
		while (i < words->count && spec_is_value(words->items[i], subject->image->probing));
		TRY(probes_add(&probes, subject->image, buffer_string(&text)));
	}
	return defines ? NULL : probes_check_harmless(&probes);
}

static void warn_of_other_build(const struct image *image)
{
	struct error *mismatch = image_check_running(image);

	if (mismatch && !stage.line.quiet)
		message("mismatching build ID: %s is not the build that is running, whose lines "
			"and variables may differ",
			image->binary->file->path);
	error_free(mismatch);
}

static struct error *ask(struct buffer *out)
{
	struct subject *subject = &vector_last(&subjects);

	TRY(open_subject(subject));
	if (lists_functions)
		return ask_functions(subject->image, &asking, out);
	warn_of_other_build(subject->image);
	if (lines)
		return error_wrap(ask_lines(subject->image, lines, out), "'%s'", lines);
	vector_for_each(point, &variable_points)
		TRY(error_wrap(ask_variables(subject->image, *point, &asking, out), "'%s'",
			       *point));
	return NULL;
}

static struct error *answer(struct buffer *out)
{
	struct search_paths paths = stage.line.search;

	if (lists_functions || lines || variable_points.count)
		return ask(out);
	if (vector_last(&subjects).kind == IMAGE_KERNEL)
		paths.vmlinux = vector_last(&subjects).name ?: paths.vmlinux;
	if (list_rule)
		return manage_list(list_rule, &paths, out);
	TRY(resolve_probes());
	print_warnings(&stage, &probes);
	if (defines)
		ask_definitions(&probes, out);
	vector_for_each(rule, &deletions)
		TRY(manage_delete(*rule, &managing, out));
	return adds ? manage_add(&probes, &managing, out) : NULL;
}

static struct error *check_usage(bool runs)
{
	bool takes_probes = runs || defines || adds;
	int jobs = runs + defines + (adds || deletions.count) + !!list_rule + !!lines +
		   !!variable_points.count + lists_functions;

	if (!jobs)
		return error_new("say what to do: -- COMMAND or -p PID runs probes, -D shows them, "
				 "and --add leaves them for perf; see --help");
	if (jobs > 1)
		return error_new(
			"running, -D, -L, -V, -F, --list and --add or --del exclude each other");
	if (takes_probes && !stage.line.operands.count)
		return error_new("no probe is given; see --help");
	if (takes_probes || !stage.line.operands.count)
		return NULL;
	/* As in perf, the rule of -F or --list may be a word of its own. */
	if (stage.line.operands.count == 1 && (lists_functions || list_rule))
		return option_rule(stage.line.operands.items[0],
				   list_rule ? &list_rule : &asking.filter);
	return error_new("unexpected '%s'; see --help", vector_last(&stage.line.operands));
}

/* As in perf, a first word that is the absolute path of a file stands for -x or -m. */
static bool take_leading_path(void)
{
	struct string_list *words = &stage.line.operands;
	const char *path = words->count ? words->items[0] : "";

	if (subjects.count > 1 || *path != '/' || access(path, F_OK))
		return false;
	vector_push(&subjects,
		    (struct subject){ bytes_end_with(bytes_of_string(path), ".ko") ? IMAGE_MODULE :
										     IMAGE_USER,
				      path });
	memmove(words->items, words->items + 1, --words->count * sizeof(*words->items));
	return true;
}

int main(int argc, char **argv)
{
	vector_push(&subjects, (struct subject){ IMAGE_KERNEL });
	stage_parse(&stage, &command, argc, argv);

	bool runs = stage.line.trailing || running.live.pids.count || running.live.system_wide ||
		    running.live.cgroup;

	if (take_leading_path())
		adds |= !runs && !defines && !lines && !variable_points.count && !lists_functions;

	struct error *error = check_usage(runs) ?: runs ? resolve_probes() : NULL;
	enum exit_status status;

	if (error)
		die(error);
	if (runs) {
		status = run_probes(&stage, &probes, &running);
	} else {
		stage_open(&stage, WRITES_TEXT);
		stage_check(&stage, answer(stage_text(&stage)));
		status = stage_finish(&stage);
	}
	probes_deinit(&probes);
	vector_for_each(subject, &subjects)
		image_destroy(subject->image);
	return status;
}
