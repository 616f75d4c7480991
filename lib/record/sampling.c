/* From an event and the options for sampling to a request. */
#include "lib/record/sampling.h"

#include "lib/object/host.h"

#define FREQUENCY_DEFAULT 4000
#define BRANCH_KINDS                                                                            \
	(PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN | \
	 PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_IND_JUMP | PERF_SAMPLE_BRANCH_CALL |  \
	 PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_ABORT_TX | PERF_SAMPLE_BRANCH_CALL_STACK)

static const struct {
	const char *name;
	uint64_t bit;
} branch_filters[] = {
	{ "any", PERF_SAMPLE_BRANCH_ANY },
	{ "any_call", PERF_SAMPLE_BRANCH_ANY_CALL },
	{ "any_ret", PERF_SAMPLE_BRANCH_ANY_RETURN },
	{ "ind_call", PERF_SAMPLE_BRANCH_IND_CALL },
	{ "ind_jmp", PERF_SAMPLE_BRANCH_IND_JUMP },
	{ "call", PERF_SAMPLE_BRANCH_CALL },
	{ "cond", PERF_SAMPLE_BRANCH_COND },
	{ "stack", PERF_SAMPLE_BRANCH_CALL_STACK },
	{ "abort_tx", PERF_SAMPLE_BRANCH_ABORT_TX },
	{ "in_tx", PERF_SAMPLE_BRANCH_IN_TX },
	{ "no_tx", PERF_SAMPLE_BRANCH_NO_TX },
	{ "u", PERF_SAMPLE_BRANCH_USER },
	{ "k", PERF_SAMPLE_BRANCH_KERNEL },
	{ "hv", PERF_SAMPLE_BRANCH_HV },
	{ "no_flags", PERF_SAMPLE_BRANCH_NO_FLAGS },
	{ "no_cycles", PERF_SAMPLE_BRANCH_NO_CYCLES },
	{ "save_type", PERF_SAMPLE_BRANCH_TYPE_SAVE },
	{ "hw_index", PERF_SAMPLE_BRANCH_HW_INDEX },
	{ "priv", PERF_SAMPLE_BRANCH_PRIV_SAVE },
};

static struct error *add_branch_filter(struct sampling *sampling, const char *name)
{
	AUTO_BUFFER struct buffer known = {};

	for (size_t i = 0; i < ARRAY_SIZE(branch_filters); i++) {
		if (!strcmp(name, branch_filters[i].name)) {
			sampling->branches |= branch_filters[i].bit;
			return NULL;
		}
		buffer_printf(&known, "%s%s", i ? ", " : "", branch_filters[i].name);
	}
	return error_new("'%s' is not one of: %s", name, buffer_string(&known));
}

struct error *sampling_add_branches(struct sampling *sampling, const char *list)
{
	AUTO_FREE char *copy = xstrdup(list);

	for (char *rest = copy, *name; (name = strsep(&rest, ","));)
		TRY(add_branch_filter(sampling, name));
	return NULL;
}

struct error *sampling_add_stacks(const struct sampling *sampling, struct perf_event_attr *attr)
{
	if (sampling->calls != CALLS_NONE)
		attr->sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN;
	if (sampling->calls != CALLS_DWARF)
		return NULL;

	const struct arch *arch = host_arch();

	if (!arch)
		return error_new("--call-graph dwarf is not supported on this architecture");
	attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->exclude_callchain_user = true;
	attr->sample_stack_user = sampling->dump_size;
	attr->sample_regs_user = BIT(arch->perf_ip);
	for (size_t i = 0; i < arch->register_count; i++)
		if (arch->registers[i].name)
			attr->sample_regs_user |= BIT(arch->registers[i].perf);
	return NULL;
}

static void choose_rate(struct perf_event_attr *attr, const struct sampling *sampling)
{
	int64_t limit = sysfs_number(FREQUENCY_DEFAULT,
				     "/proc/sys/kernel/perf_event_max_sample_rate");

	attr->freq = !sampling->period && attr->type != PERF_TYPE_TRACEPOINT;
	if (attr->freq)
		attr->sample_freq = sampling->frequency ?: min(FREQUENCY_DEFAULT, (uint64_t)limit);
	else
		attr->sample_period = sampling->period ?: 1;
}

static struct error *request_alone(const struct event_spec *spec, const struct sampling *sampling,
				   struct counter_request *request)
{
	struct perf_event_attr *attr = &request->attr;

	*request = (struct counter_request){
		.name = spec->name,
		.attr = spec->attr,
		.filter = spec->filter,
		.cpus = spec->cpus,
		.is_member = spec->is_member,
		.may_exclude_kernel = !spec->has_levels && !spec->format,
		.has_aux = spec->aux,
	};
	attr->sample_type = PERF_SAMPLE_IP | (spec->format ? PERF_SAMPLE_RAW : 0);
	if (spec->aux) {
		attr->sample_period = spec->attr.sample_period ?:
					      sampling->period ?:
					      aux_default_period(spec->aux, &spec->pmu);
		return NULL;
	}
	if (!attr->sample_period)
		choose_rate(attr, sampling);
	/* Asked for the period, a software event samples every occurrence, whatever its own. */
	if (attr->freq || attr->sample_period == 1)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	if (sampling->has_data)
		attr->sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;
	if (sampling->branches) {
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = sampling->branches | (sampling->branches & BRANCH_KINDS ?
									 0 :
									 PERF_SAMPLE_BRANCH_ANY);
	}
	return sampling_add_stacks(sampling, attr);
}

struct error *event_spec_request(const struct event_spec *spec, const struct sampling *sampling,
				 struct counter_request *request)
{
	const struct event_spec *leader = spec;
	struct perf_event_attr *attr = &request->attr;

	while (leader->is_member)
		leader--;
	if (!leader->reads_group)
		return request_alone(spec, sampling, request);
	if (spec->aux)
		return error_new("%s is a hardware trace, which :S cannot read", spec->name);
	TRY(request_alone(spec, sampling, request));
	if (spec != leader) {
		/* It only counts. Its samples are the leader's, and have that layout. */
		struct counter_request leading;

		TRY(request_alone(leader, sampling, &leading));
		attr->sample_type = leading.attr.sample_type;
		attr->freq = false;
		attr->sample_period = 0;
	}
	attr->sample_type |= PERF_SAMPLE_READ;
	attr->read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
	return NULL;
}
