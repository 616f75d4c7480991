/* Events as perf's -e spells them. */
#include "lib/record/spec.h"

#include <errno.h>
#include <fnmatch.h>
#include <unistd.h>

#include "lib/base/text.h"
#include "lib/tracepoint/format.h"

#define MODIFIERS "ukhGHIpS"

#define HARDWARE(name, config)                                   \
	{                                                        \
		name, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config \
	}
#define SOFTWARE(name, config)                                   \
	{                                                        \
		name, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config \
	}
#define ACCESS(name, cache, operation, result)                                                  \
	{                                                                                       \
		name, PERF_TYPE_HW_CACHE,                                                       \
			PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
				PERF_COUNT_HW_CACHE_RESULT_##result << 16                       \
	}
#define CACHE(name, cache)                                      \
	ACCESS(name "-loads", cache, READ, ACCESS),             \
		ACCESS(name "-load-misses", cache, READ, MISS), \
		ACCESS(name "-stores", cache, WRITE, ACCESS),   \
		ACCESS(name "-store-misses", cache, WRITE, MISS)

static const struct generic_event {
	const char *name;
	uint32_t type, config;
} generic_events[] = {
	SOFTWARE("cpu-clock", CPU_CLOCK),
	SOFTWARE("task-clock", TASK_CLOCK),
	SOFTWARE("page-faults", PAGE_FAULTS),
	SOFTWARE("faults", PAGE_FAULTS),
	SOFTWARE("minor-faults", PAGE_FAULTS_MIN),
	SOFTWARE("major-faults", PAGE_FAULTS_MAJ),
	SOFTWARE("context-switches", CONTEXT_SWITCHES),
	SOFTWARE("cs", CONTEXT_SWITCHES),
	SOFTWARE("cpu-migrations", CPU_MIGRATIONS),
	SOFTWARE("migrations", CPU_MIGRATIONS),
	SOFTWARE("alignment-faults", ALIGNMENT_FAULTS),
	SOFTWARE("emulation-faults", EMULATION_FAULTS),
	SOFTWARE("cgroup-switches", CGROUP_SWITCHES),
	SOFTWARE("dummy", DUMMY),
	HARDWARE("cycles", CPU_CYCLES),
	HARDWARE("cpu-cycles", CPU_CYCLES),
	HARDWARE("instructions", INSTRUCTIONS),
	HARDWARE("cache-references", CACHE_REFERENCES),
	HARDWARE("cache-misses", CACHE_MISSES),
	HARDWARE("branches", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-instructions", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-misses", BRANCH_MISSES),
	HARDWARE("bus-cycles", BUS_CYCLES),
	HARDWARE("stalled-cycles-frontend", STALLED_CYCLES_FRONTEND),
	HARDWARE("stalled-cycles-backend", STALLED_CYCLES_BACKEND),
	HARDWARE("ref-cycles", REF_CPU_CYCLES),
	CACHE("L1-dcache", L1D),
	CACHE("L1-icache", L1I),
	CACHE("LLC", LL),
	CACHE("dTLB", DTLB),
	CACHE("iTLB", ITLB),
	CACHE("node", NODE),
};

void event_specs_deinit(struct event_specs *specs)
{
	vector_for_each(spec, &specs->all) {
		free(spec->name);
		free(spec->format);
		free(spec->filter);
		pmu_deinit(&spec->pmu);
		number_list_deinit(&spec->cpus);
	}
	vector_deinit(&specs->all);
}

/* One event of a list, in pieces: BASE[:MODIFIERS] or BASE/TERMS/[MODIFIERS]. */
struct spelling {
	const char *whole, *base, *terms, *modifiers;
	const char *core; /* the one PMU that a hardware event is for, or NULL for each */
};

static struct event_spec *add_spec(struct event_specs *specs, char *name, const char *modifiers)
{
	struct event_spec spec = { .name = name, .has_levels = strpbrk(modifiers, "ukh") };
	bool has_side = strpbrk(modifiers, "GH");

	spec.attr.exclude_user = spec.has_levels && !strchr(modifiers, 'u');
	spec.attr.exclude_kernel = spec.has_levels && !strchr(modifiers, 'k');
	spec.attr.exclude_hv = spec.has_levels && !strchr(modifiers, 'h');
	spec.attr.exclude_guest = has_side && !strchr(modifiers, 'G');
	spec.attr.exclude_host = has_side && !strchr(modifiers, 'H');
	spec.attr.exclude_idle = strchr(modifiers, 'I') != NULL;
	spec.reads_group = strchr(modifiers, 'S');
	for (; *modifiers; modifiers++)
		spec.attr.precise_ip += *modifiers == 'p' && spec.attr.precise_ip < 3;
	vector_push(&specs->all, spec);
	return &vector_last(&specs->all);
}

static struct error *apply_terms(struct event_spec *spec, const char *terms)
{
	AUTO_FREE char *copy = xstrdup(terms ?: "");
	struct pmu none = { .folder = "/dev/null" }; /* has only the terms that every PMU has */

	for (char *rest = copy, *term; (term = strsep(&rest, ","));) {
		if (bytes_start_with(bytes_of_string(term), "name=")) {
			free(spec->name);
			spec->name = xstrdup(term + strlen("name="));
		} else if (*term) {
			TRY(pmu_apply(spec->pmu.name ? &spec->pmu : &none, &spec->attr, term));
		}
	}
	return NULL;
}

/* ---- Tracepoints ---- */

static struct error *find_tracepoints(const char **folder)
{
	static const char *const places[] = { "/sys/kernel/tracing/events",
					      "/sys/kernel/debug/tracing/events" };

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		*folder = places[i];
		if (!access(*folder, R_OK))
			return NULL;
		if (errno == EACCES && !i)
			return error_new("no permission to read %s: it needs root, or tracefs "
					 "mounted with another mode or gid",
					 *folder);
	}
	return error_new("tracefs is not mounted: run mount -t tracefs nodev /sys/kernel/tracing");
}

/* As SYSTEM:NAME, of the systems that match a glob. */
static struct folder list_tracepoints(const char *root, const char *pattern)
{
	AUTO_FOLDER struct folder systems = folder_list("%s", root);
	struct folder all = {};

	vector_for_each(system, &systems.names) {
		if (fnmatch(pattern, *system, 0))
			continue;

		AUTO_FOLDER struct folder events = folder_list("%s/%s", root, *system);

		vector_for_each(event, &events.names)
			if (strcmp(*event, "enable") != 0 && strcmp(*event, "filter") != 0)
				vector_push(&all.names, xasprintf("%s:%s", *system, *event));
	}
	return all;
}

static struct error *add_tracepoints(struct event_specs *specs, const struct spelling *text)
{
	AUTO_FREE char *system = bytes_to_string(bytes_of(text->base, strcspn(text->base, ":")));
	size_t before = specs->all.count;
	const char *root;

	TRY(find_tracepoints(&root));

	AUTO_FOLDER struct folder names = list_tracepoints(root, system);

	vector_for_each(name, &names.names) {
		if (fnmatch(text->base, *name, 0))
			continue;

		struct event_spec *spec = add_spec(specs, xstrdup(*name), text->modifiers);
		int length = (int)strcspn(*name, ":");
		uint64_t id;

		spec->format = sysfs_text("%s/%.*s/%s/format", root, length, *name,
					  *name + length + 1);
		if (!spec->format || !tracepoint_format_id(bytes_of_string(spec->format), &id))
			return error_errno("cannot read the format of %s", *name);
		spec->attr.type = PERF_TYPE_TRACEPOINT;
		spec->attr.config = id;
		TRY(apply_terms(spec, text->terms));
	}
	if (specs->all.count > before)
		return NULL;

	AUTO_FOLDER struct folder all = list_tracepoints(root, "*");

	return pmu_error_unknown("tracepoint", text->base, &all);
}

/* ---- Other events ---- */

static struct folder list_pmus(void)
{
	AUTO_FREE char *root = pmu_root();

	return folder_list("%s", root);
}

/* "arm_spe" stands for arm_spe_0. */
static bool pmu_name_matches(const char *typed, const char *name)
{
	size_t length = strlen(typed);

	return !strncmp(typed, name, length) &&
	       (!name[length] || (name[length] == '_' &&
				  !name[length + 1 + strspn(name + length + 1, "0123456789")]));
}

static struct event_spec *add_on_pmu(struct event_specs *specs, char *name, const char *modifiers,
				     const char *pmu)
{
	struct event_spec *spec = add_spec(specs, name, modifiers);

	pmu_find(&spec->pmu, pmu);
	spec->attr.type = spec->pmu.type;
	spec->cpus = pmu_cpus(&spec->pmu);
	spec->aux = aux_kind_of(pmu);
	if (spec->aux)
		spec->aux->set_defaults(&spec->pmu, &spec->attr);
	return spec;
}

/* Where cores differ, each kind has a PMU, and a hardware event counts on only one of them. */
static struct folder list_cores(void)
{
	AUTO_FOLDER struct folder pmus = list_pmus();
	struct folder cores = {};

	vector_for_each(name, &pmus.names) {
		AUTO_PMU struct pmu pmu;

		if (pmu_find(&pmu, *name) && pmu_has(&pmu, ".", "cpus"))
			vector_push(&cores.names, xstrdup(*name));
	}
	if (cores.names.count == 1)
		folder_deinit(&cores);
	return cores;
}

static struct error *add_generic(struct event_specs *specs, const struct spelling *text,
				 struct generic_event event)
{
	AUTO_FOLDER struct folder cores = list_cores();

	if (!cores.names.count || event.type == PERF_TYPE_SOFTWARE) {
		struct event_spec *spec = add_spec(specs, xstrdup(text->whole), text->modifiers);

		spec->attr.type = event.type;
		spec->attr.config = event.config;
		return apply_terms(spec, text->terms);
	}
	vector_for_each(core, &cores.names) {
		const char *pmu = *core;

		if (text->core && strcmp(text->core, pmu) != 0)
			continue;

		struct event_spec *spec =
			add_on_pmu(specs, xasprintf("%s/%s/%s", pmu, text->base, text->modifiers),
				   text->modifiers, pmu);

		spec->attr.config = (uint64_t)spec->attr.type << PERF_PMU_TYPE_SHIFT | event.config;
		spec->attr.type = event.type;
		TRY(apply_terms(spec, text->terms));
	}
	return NULL;
}

/* The base names PMUs, or an event that PMUs have. */
static struct error *add_from_sysfs(struct event_specs *specs, const struct spelling *text)
{
	AUTO_FOLDER struct folder known = list_pmus();
	size_t before = specs->all.count;

	vector_for_each(name, &known.names) {
		AUTO_PMU struct pmu pmu;
		bool is_event = pmu_find(&pmu, *name) && pmu_has(&pmu, "events", text->base);

		if (!is_event && !(text->terms && pmu_name_matches(text->base, *name)))
			continue;

		struct event_spec *spec = add_on_pmu(specs, xstrdup(text->whole), text->modifiers,
						     *name);

		TRY(apply_terms(spec, is_event ? text->base : NULL));
		TRY(apply_terms(spec, text->terms));
	}
	if (specs->all.count > before)
		return NULL;
	if (text->terms)
		return pmu_error_unknown("PMU of this machine", text->base, &known);
	folder_deinit(&known);
	for (size_t i = 0; i < ARRAY_SIZE(generic_events); i++)
		vector_push(&known.names, xstrdup(generic_events[i].name));
	return pmu_error_unknown("event", text->base, &known);
}

/* The base is "r" and hexadecimal digits. */
static struct error *add_raw(struct event_specs *specs, const struct spelling *text)
{
	struct event_spec *spec = add_spec(specs, xstrdup(text->whole), text->modifiers);

	errno = 0;
	spec->attr.type = PERF_TYPE_RAW;
	spec->attr.config = strtoull(text->base + 1, NULL, 16);
	return errno ? error_new("a raw event has at most 64 bits") :
		       apply_terms(spec, text->terms);
}

static bool consists_of(const char *text, const char *letters)
{
	return !text[strspn(text, letters)];
}

static const struct generic_event *find_generic(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(generic_events); i++)
		if (!strcmp(name, generic_events[i].name))
			return &generic_events[i];
	return NULL;
}

static struct error *split(char *copy, struct spelling *text)
{
	char *rest = copy, *colon;

	text->base = strsep(&rest, "/");
	text->terms = rest ? strsep(&rest, "/") : NULL;
	text->modifiers = rest ? rest + (*rest == ':') : "";
	if (text->terms && !rest)
		return error_new("the terms need a / after them");
	if (!text->terms && (colon = strrchr(copy, ':'))) {
		*colon = '\0';
		if (consists_of(colon + 1, MODIFIERS) || strchr(copy, ':') || find_generic(copy))
			text->modifiers = colon + 1;
		else
			*colon = ':';
	}
	return NULL;
}

/* What a group adds to each of its events. */
struct group {
	const char *modifiers, *core;
};

static struct error *add_event(struct event_specs *specs, const char *whole,
			       const struct group *group)
{
	AUTO_FREE char *copy = xstrdup(whole);
	struct spelling text = { .whole = whole, .core = group ? group->core : NULL };

	if (strpbrk(whole, "{}"))
		return error_new("a group is {EVENT,EVENT...}[:MODIFIERS], and holds no other");
	TRY(split(copy, &text));

	AUTO_FREE char *modifiers = xasprintf("%s%s", text.modifiers,
					      group ? group->modifiers : "");

	if (!consists_of(modifiers, MODIFIERS))
		return error_new("the modifiers are u, k, h, G, H, I, p and S");
	text.modifiers = modifiers;
	if (strchr(text.base, ':'))
		return add_tracepoints(specs, &text);

	const struct generic_event *generic = find_generic(text.base);

	if (generic)
		return add_generic(specs, &text, *generic);
	if (text.base[0] != 'r' || !text.base[1] ||
	    !consists_of(text.base + 1, "0123456789abcdefABCDEF"))
		return add_from_sysfs(specs, &text);
	return add_raw(specs, &text);
}

/* Takes one item off a list, for free(). Terms and groups have commas of their own. */
static char *take_item(const char **list)
{
	const char *start = *list, *end = start;

	for (bool in_terms = false, in_group = false; *end && (in_terms || in_group || *end != ',');
	     end++) {
		in_terms ^= *end == '/';
		in_group = *end == '{' || (in_group && *end != '}');
	}
	*list = *end ? end + 1 : NULL;
	return bytes_to_string(text_trim(bytes_of(start, (size_t)(end - start))));
}

static struct error *add_item(struct event_specs *specs, const char *item,
			      const struct group *group)
{
	if (!*item)
		return error_new("an event's name is empty");
	return error_wrap(add_event(specs, item, group), "%s", item);
}

/* Its first event leads. `is_of_core` says whether it holds an event of group->core. */
static struct error *add_members(struct event_specs *specs, const char *list,
				 const struct group *group, bool *is_of_core)
{
	size_t first = specs->all.count;

	while (list) {
		AUTO_FREE char *item = take_item(&list);

		TRY(add_item(specs, item, group));
	}

	struct event_spec *leader = &specs->all.items[first];

	for (struct event_spec *spec = leader; spec <= &vector_last(&specs->all); spec++) {
		spec->is_member = spec != leader;
		*is_of_core |= spec->pmu.name && spec->attr.type != spec->pmu.type;
		if (!leader->cpus.count && spec->cpus.count)
			leader->cpus = pmu_cpus(&spec->pmu);
	}
	return NULL;
}

/* A group cannot span two kinds of core, so each kind gets one. */
static struct error *add_group(struct event_specs *specs, const char *item, const char *brace)
{
	AUTO_FREE char *list = bytes_to_string(bytes_of(item + 1, (size_t)(brace - item - 1)));
	AUTO_FOLDER struct folder cores = list_cores();
	struct group group = { .modifiers = brace + 1 + (brace[1] == ':') };
	bool is_of_core = false;
	size_t done = 0;

	do {
		group.core = cores.names.count ? cores.names.items[done] : NULL;
		TRY(add_members(specs, list, &group, &is_of_core));
	} while (is_of_core && ++done < cores.names.count);
	return NULL;
}

struct error *event_specs_parse(struct event_specs *specs, const char *list)
{
	while (list) {
		AUTO_FREE char *item = take_item(&list);
		const char *brace = *item == '{' ? strrchr(item, '}') : NULL;

		TRY(brace ? add_group(specs, item, brace) : add_item(specs, item, NULL));
	}
	return NULL;
}

const char *event_default_name(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = UINT32_MAX,
		.disabled = true,
		.exclude_kernel = true,
	};
	int fd = perf_event_open(&attr, 0, -1);

	if (fd < 0)
		return "cpu-clock";
	close(fd);
	return "cycles";
}

static void list_pmu(struct buffer *out, const char *name)
{
	static const struct {
		const char *folder, *kind, *before, *after;
	} parts[] = {
		{ "events", "event", "", "" },
		{ "format", "term", "", "=N" },
		{ "sinks", "sink", "@", "" },
	};
	AUTO_PMU struct pmu pmu;

	if (!pmu_find(&pmu, name))
		return;
	buffer_printf(out, "%s\t%s//\n", aux_kind_of(name) ? "trace" : "pmu", name);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		AUTO_FOLDER struct folder all = folder_list("%s/%s", pmu.folder, parts[i].folder);

		/* EVENT.scale and EVENT.unit describe an event. */
		vector_for_each(each, &all.names)
			if (i || !strchr(*each, '.'))
				buffer_printf(out, "%s\t%s/%s%s%s/\n", parts[i].kind, name,
					      parts[i].before, *each, parts[i].after);
	}
}

void event_list(struct buffer *out)
{
	bool has_hardware = !strcmp(event_default_name(), "cycles");
	AUTO_FOLDER struct folder pmus = list_pmus();
	const char *root;

	for (size_t i = 0; i < ARRAY_SIZE(generic_events); i++) {
		bool is_software = generic_events[i].type == PERF_TYPE_SOFTWARE;

		if (is_software || has_hardware)
			buffer_printf(out, "%s\t%s\n", is_software ? "software" : "hardware",
				      generic_events[i].name);
	}
	vector_for_each(name, &pmus.names)
		list_pmu(out, *name);
	error_free(find_tracepoints(&root));

	AUTO_FOLDER struct folder tracepoints = list_tracepoints(root, "*");

	vector_for_each(name, &tracepoints.names)
		buffer_printf(out, "tracepoint\t%s\n", *name);
}
