/* Loads the BPF programs, gives them a plan for each probe, and attaches them. */
#include "lib/probe/runner.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <unistd.h>

#include "lib/bpf/loader.h"
#include "lib/object/host.h"
#include "lib/probe/hits.h"
#include "lib/probe/runner_links.h"
#include "lib/probe/scan.h"

#define EVERY_PROCESS (-1)
#define PROCESSES_MAX 32768
#define ENOTSUPP 524 /* the kernel's own code, for an instruction that it cannot step */

static const uint8_t object[] = {
#include "lib/probe/probe.bpf.inc"
};

static const char *const handlers[] = { "on_hit", "before_hit" }; /* the newest runs first */

struct runner {
	struct loader loader;
	struct probes *probes;
	struct runner_options options;
	bool uses_links; /* and not the loader's perf events */
	struct number_list links;
	uint64_t lost;
};

struct error *runner_output_event(const struct probes *probes, struct counter_request *request)
{
	*request = loader_output_event("probes");
	request->attr.sample_type |= PERF_SAMPLE_IP;
	request->attr.exclude_kernel = true;
	vector_for_each(probe, probes) {
		bool is_user = probe->image->kind == IMAGE_USER;

		/* Without the PMU, libbpf would turn to tracefs, where probes outlive us. */
		if (probe_pmu_type(probe) < 0)
			return error_new("this kernel is built without CONFIG_%cPROBE_EVENTS",
					 is_user ? 'U' : 'K');
		request->attr.exclude_kernel &= is_user;
	}
	return NULL;
}

void runner_destroy(struct runner *runner)
{
	if (!runner)
		return;
	uprobe_links_close(&runner->links);
	loader_deinit(&runner->loader);
	free(runner);
}

static struct bpf_program *program_named(const struct runner *runner, const char *name)
{
	return bpf_object__find_program_by_name(runner->loader.object, name);
}

static void size_map(const struct runner *runner, const char *name, size_t entries)
{
	bpf_map__set_max_entries(bpf_object__find_map_by_name(runner->loader.object, name),
				 (uint32_t)max(entries, 1));
}

/* Bringing pages in takes a second handler, which registers and the stack do not need. */
static bool may_meet_absent_pages(const struct probe *probe)
{
	vector_for_each(value, &probe->values) {
		const struct fetch *fetch = &value->fetch;
		bool in_frame = fetch->load_count == 1 && fetch->base == FETCH_REGISTER &&
				!strcmp(fetch->name, "sp");

		if (probe->image->kind == IMAGE_USER && fetch->load_count && !in_frame)
			return true;
	}
	return false;
}

/* A program serves either kind, so one probe in the kernel makes all of them perf events. */
static void choose_links(struct runner *runner)
{
	vector_for_each(probe, runner->probes)
		if (probe->image->kind != IMAGE_USER)
			return;
	runner->uses_links = uprobe_links_work();
	for (size_t i = 0; runner->uses_links && i < ARRAY_SIZE(handlers); i++)
		bpf_program__set_expected_attach_type(program_named(runner, handlers[i]),
						      UPROBE_LINK_TYPE);
}

static struct error *load(struct runner *runner, const struct arch_probing *host)
{
	const struct target *target = runner->options.target;
	struct plan_settings settings = { .own_pid = (uint32_t)getpid(),
					  .ip_offset = arch_saved_register(host, host->ip)->offset,
					  .is_system_wide = target->is_system_wide };
	bool needs_pages = false;

	TRY(loader_find_namespace(&settings.pid_namespace));
	TRY(loader_open(&runner->loader, bytes_of(object, sizeof(object)),
			bytes_of(&settings, sizeof(settings))));
	size_map(runner, "plans", runner->probes->count);
	size_map(runner, "processes", PROCESSES_MAX);
	vector_for_each(probe, runner->probes)
		needs_pages |= may_meet_absent_pages(probe);
	bpf_program__set_autoload(program_named(runner, "before_hit"), needs_pages);
	choose_links(runner);
	TRY(loader_load(&runner->loader));
	return loader_set_output(&runner->loader, "output", runner->options.output);
}

static struct error *set_plans(struct runner *runner, const struct arch_probing *host)
{
	struct kallsyms kallsyms = {};
	struct error *error = NULL;
	struct plan plan;

	for (uint32_t i = 0; !error && i < runner->probes->count; i++)
		error = probe_plan(&runner->probes->items[i], host, &kallsyms, &plan) ?:
				loader_set(&runner->loader, "plans", i, &plan);
	kallsyms_deinit(&kallsyms);
	return error;
}

static struct error *explain(const struct probe *probe, int cause)
{
	if (cause == EACCES || cause == EPERM)
		return error_new(
			"no privilege to attach %s: it takes CAP_SYS_ADMIN, which root has",
			probe->event);
	if (cause == ENOENT && probe->symbol)
		return error_new("cannot attach %s: '%s' is not in the running kernel",
				 probe->event, probe->symbol);
	if (cause == ENOTSUPP || cause == EILSEQ || cause == EINVAL || cause == ERANGE)
		return error_new("cannot attach %s: the kernel allows no probe on that instruction",
				 probe->event);
	errno = cause;
	return error_errno("cannot attach %s", probe->event);
}

static struct error *keep(struct runner *runner, const struct probe *probe, struct bpf_link *link)
{
	return link ? loader_keep(&runner->loader, link, probe->event) : explain(probe, errno);
}

/* False, with errno, on failure. */
static bool attach_handler(struct runner *runner, const struct bpf_program *handler, size_t number,
			   int pid)
{
	const struct probe *probe = &runner->probes->items[number];

	if (runner->uses_links) {
		int fd = uprobe_link_open(bpf_program__fd(handler),
					  &(struct uprobe_link){ probe->image->name, probe->offset,
								 probe->semaphore, number,
								 probe->is_return, max(pid, 0) });

		if (fd >= 0)
			vector_push(&runner->links, fd);
		return fd >= 0;
	}

	LIBBPF_OPTS(bpf_uprobe_opts, options, .ref_ctr_offset = probe->semaphore,
		    .bpf_cookie = number, .retprobe = probe->is_return);
	struct bpf_link *link = bpf_program__attach_uprobe_opts(handler, pid, probe->image->name,
								probe->offset, &options);

	if (link)
		vector_push(&runner->loader.links, link);
	return link;
}

/* A process that has just ended has no hits to miss. */
static struct error *attach_in_process(struct runner *runner, size_t number, int pid)
{
	const struct probe *probe = &runner->probes->items[number];

	for (int i = 0; i <= may_meet_absent_pages(probe); i++)
		if (!attach_handler(runner, program_named(runner, handlers[i]), number, pid) &&
		    errno != ESRCH)
			return explain(probe, errno);
	return NULL;
}

static struct error *attach_in_kernel(struct runner *runner, size_t number)
{
	const struct probe *probe = &runner->probes->items[number];
	const char *symbol = probe->symbol && probe->image->kind == IMAGE_MODULE ?
				     keep_printf(&runner->probes->arena, "%s:%s",
						 probe->image->name, probe->symbol) :
				     probe->symbol;
	LIBBPF_OPTS(bpf_kprobe_opts, options, .bpf_cookie = number, .offset = probe->offset,
		    .retprobe = probe->is_return);

	return keep(runner, probe,
		    bpf_program__attach_kprobe_opts(program_named(runner, "on_hit"), symbol,
						    &options));
}

static struct error *attach(struct runner *runner, size_t number)
{
	const struct target *target = runner->options.target;

	if (runner->probes->items[number].image->kind != IMAGE_USER)
		return attach_in_kernel(runner, number);
	if (target->is_system_wide || runner->options.follows_children)
		return attach_in_process(runner, number, EVERY_PROCESS);
	vector_for_each(pid, &target->pids)
		TRY(attach_in_process(runner, number, *pid));
	return NULL;
}

/* Forks are followed by now, so no child falls between this list and them. */
static struct error *set_processes(struct runner *runner)
{
	const struct target *target = runner->options.target;
	AUTO_NUMBERS struct number_list pids = target_processes(target);
	uint32_t state = target->starts_at_exec ? PROCESS_BEFORE_EXEC : PROCESS_TRACED;

	vector_for_each(pid, &pids)
		TRY(loader_set(&runner->loader, "processes", (uint32_t)*pid, &state));
	return NULL;
}

static struct error *attach_all(struct runner *runner)
{
	struct probes *probes = runner->probes;
	size_t refused = 0;

	TRY(loader_attach_all(&runner->loader));
	TRY(set_processes(runner));
	for (size_t i = 0; i < probes->count; i++) {
		struct error *error = attach(runner, i);

		if (error && (!probes->items[i].is_one_of_many || ++refused == probes->count))
			return error;
		if (error)
			keep_printf(&probes->warnings, "%s", error->message);
		error_free(error);
	}
	return NULL;
}

struct error *runner_start(struct runner **runner, struct probes *probes,
			   const struct runner_options *options)
{
	const struct arch_probing *host = arch_probing(host_arch());

	if (!host)
		return error_new("probes run only on x86-64, i386 and arm64");
	*runner = xnew(struct runner);
	**runner = (struct runner){ .probes = probes, .options = *options };
	TRY(load(*runner, host));
	TRY(set_plans(*runner, host));
	return attach_all(*runner);
}

uint64_t runner_take_lost(struct runner *runner)
{
	uint64_t before = runner->lost, counted = 0;

	bpf_map_lookup_elem(bpf_object__find_map_fd_by_name(runner->loader.object, "lost"),
			    &(uint32_t){ 0 }, &counted);
	runner->lost = max(before, counted + loader_misses(&runner->loader));
	return runner->lost - before;
}
