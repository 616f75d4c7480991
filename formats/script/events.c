/* Events for the text of perf script. */
#include "formats/script/events.h"

#include <linux/perf_event.h>

/* Those that some command treats in a way of their own. */
static const struct {
	const char *name;
	enum perf_sw_ids config;
} software_events[] = {
	{ "cpu-clock", PERF_COUNT_SW_CPU_CLOCK },
	{ "task-clock", PERF_COUNT_SW_TASK_CLOCK },
	{ "context-switches", PERF_COUNT_SW_CONTEXT_SWITCHES },
	{ "cs", PERF_COUNT_SW_CONTEXT_SWITCHES },
};

/* "sched:sched_switch" is one, and "cycles:ppp" is not. */
static bool names_tracepoint(const char *name)
{
	const char *colon = name + strcspn(name, ":/");

	return *colon == ':' && colon[1 + strspn(colon + 1, "ukhIGHpPSDWebR")];
}

/* Without periods, the weights of a clock would be taken for nanoseconds. */
static void classify(const char *name, bool has_period, struct perf_event_attr *attr)
{
	struct bytes base = bytes_of(name, strcspn(name, ":/"));

	attr->type = htole32(names_tracepoint(name) ? PERF_TYPE_TRACEPOINT : PERF_TYPE_HARDWARE);
	for (size_t i = 0; i < ARRAY_SIZE(software_events) && has_period; i++) {
		if (bytes_equal(base, bytes_of_string(software_events[i].name))) {
			attr->type = htole32(PERF_TYPE_SOFTWARE);
			attr->config = htole64(software_events[i].config);
		}
	}
}

struct event *script_add_event(struct model *model, struct machine *machine,
			       const struct script_heading *heading, bool has_stacks)
{
	struct event *event = model_add_event(model, machine);
	struct perf_event_attr attr = { .size = htole32(PERF_ATTR_SIZE_VER0) };

	event_set_name(event, heading->event.size ? heading->event :
						    bytes_of_string(SCRIPT_UNNAMED_EVENT));
	classify(event->name, heading->has_period, &attr);
	if (names_tracepoint(event->name))
		event_add_field(event, bytes_of_string("text"),
				(struct event_field){ .type = FIELD_STRING });
	attr.sample_type = htole64((has_stacks || heading->has_frame ? PERF_SAMPLE_IP : 0) |
				   (has_stacks ? PERF_SAMPLE_CALLCHAIN : 0) |
				   (heading->comm.size || heading->tid >= 0 ? PERF_SAMPLE_TID : 0) |
				   (heading->has_time ? PERF_SAMPLE_TIME : 0) |
				   (heading->has_cpu ? PERF_SAMPLE_CPU : 0) |
				   (heading->has_period ? PERF_SAMPLE_PERIOD : 0) |
				   (event->fields.count ? PERF_SAMPLE_RAW : 0));
	event_set_attr(event, bytes_of(&attr, PERF_ATTR_SIZE_VER0));
	return event;
}
