/* Describes the events that decoded samples belong to. */
#include "lib/hwtrace/events.h"

#include <linux/perf_event.h>

/* perf's own type for the events that it makes up; the config is an enum signal. */
#define TYPE_SYNTH 0x80000000U

struct bits {
	const char *name;
	enum field_type type;
	uint8_t shift, width; /* in a signal's payload; a width of 0 stands for its flag */
};

static const struct bits operation_fields[SYNTH_FIELDS_MAX] = {
	{ "events", FIELD_HEX },   { "latency" }, { "issue_latency" },
	{ "translation_latency" }, { "source" },
};

static const struct {
	const char *name;
	struct bits fields[SYNTH_FIELDS_MAX];
} events[SYNTH_EVENT_COUNT] = {
	[SIGNAL_PTWRITE] = { "ptwrite", { { "exact_ip" }, { "payload", FIELD_HEX, 0, 64 } } },
	[SIGNAL_MWAIT] = { "mwait",
			   { { "hints", FIELD_HEX, 0, 8 }, { "extensions", FIELD_HEX, 32, 2 } } },
	[SIGNAL_POWER_ENTRY] = { "pwre",
				 { { "hw", FIELD_UNSIGNED, 7, 1 },
				   { "cstate", FIELD_UNSIGNED, 12, 4 },
				   { "subcstate", FIELD_UNSIGNED, 8, 4 } } },
	[SIGNAL_EXECUTION_STOP] = { "exstop", { { "exact_ip" } } },
	[SIGNAL_POWER_EXIT] = { "pwrx",
				{ { "deepest_cstate", FIELD_UNSIGNED, 0, 4 },
				  { "last_cstate", FIELD_UNSIGNED, 4, 4 },
				  { "wake_reason", FIELD_HEX, 8, 4 } } },
	[SIGNAL_CORE_RATIO] = { "cbr",
				{ { "cbr", FIELD_UNSIGNED, 0, 8 },
				  { "max_nonturbo", FIELD_UNSIGNED, 16, 8 } } },
	[SIGNAL_SYNC] = { "psb", { { "offset", FIELD_HEX, 0, 64 } } },
	[SIGNAL_EVENT] = { "evt",
			   { { "cfe", FIELD_UNSIGNED, 64, 5 },
			     { "exact_ip" },
			     { "vector", FIELD_UNSIGNED, 72, 8 },
			     { "exit_reason", FIELD_UNSIGNED, 80, 16 },
			     { "data", FIELD_HEX, 0, 64 } } },
	[SIGNAL_INTERRUPT_FLAG] = { "iflag",
				    { { "iflag", FIELD_UNSIGNED, 0, 1 },
				      { "via_branch", FIELD_UNSIGNED, 1, 1 } } },
	[SIGNAL_TRANSACTION] = { "transactions" },
	[SYNTH_BRANCHES] = { "branches" },
	[SYNTH_INSTRUCTIONS] = { "instructions" },
	[SYNTH_L1_MISS] = { "l1d-miss" },
	[SYNTH_L1_ACCESS] = { "l1d-access" },
	[SYNTH_LLC_MISS] = { "llc-miss" },
	[SYNTH_LLC_ACCESS] = { "llc-access" },
	[SYNTH_TLB_MISS] = { "tlb-miss" },
	[SYNTH_TLB_ACCESS] = { "tlb-access" },
	[SYNTH_BRANCH_MISS] = { "branch-miss" },
	[SYNTH_REMOTE_ACCESS] = { "remote-access" },
	[SYNTH_MEMORY] = { "memory" },
	[SYNTH_OPERATIONS] = { "instructions" },
};

static uint64_t sample_type(const struct trace *trace, enum synth_event which)
{
	uint64_t type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD;

	type |= trace->event ?
			trace->event->attr.sample_type & (PERF_SAMPLE_TIME | PERF_SAMPLE_CPU) :
			0;
	if (which > SYNTH_INSTRUCTIONS)
		return type | PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_SRC |
		       PERF_SAMPLE_WEIGHT;
	type |= trace->itrace.stack_depth ? PERF_SAMPLE_CALLCHAIN : 0;
	if (which == SYNTH_BRANCHES)
		return type | PERF_SAMPLE_ADDR;
	return type | (trace->itrace.branch_depth ? PERF_SAMPLE_BRANCH_STACK : 0);
}

static void set_attr(struct event *event, const struct trace *trace, enum synth_event which)
{
	uint64_t flags = trace->event ? trace->event->attr.flags : 0;
	bool is_made_up = (int)which < SIGNAL_TRANSACTION;
	struct perf_event_attr attr = {
		.type = htole32(is_made_up ? TYPE_SYNTH : PERF_TYPE_HARDWARE),
		.size = htole32(sizeof(attr)),
		.config = htole64(is_made_up		  ? which :
				  which == SYNTH_BRANCHES ? PERF_COUNT_HW_BRANCH_INSTRUCTIONS :
							    PERF_COUNT_HW_INSTRUCTIONS),
		.sample_period = htole64(1),
		.sample_type = htole64(sample_type(trace, which)),
	};

	/* The bit fields fill the word after read_format. */
	store_le64((uint8_t *)&attr + offsetof(struct perf_event_attr, read_format) + 8,
		   flags & (EVENT_EXCLUDE_USER | EVENT_EXCLUDE_KERNEL | EVENT_EXCLUDE_HV |
			    EVENT_SAMPLE_ID_ALL));
	event_set_attr(event, bytes_of(&attr, sizeof(attr)));
}

struct event *synth_event_create(struct model *model, struct machine *machine,
				 const struct trace *trace, enum synth_event which)
{
	struct event *event = model_add_event(model, machine);
	const struct bits *fields = which > SYNTH_INSTRUCTIONS ? operation_fields :
								 events[which].fields;

	event_set_name(event, bytes_of_string(events[which].name));
	set_attr(event, trace, which);
	for (uint32_t i = 0; i < SYNTH_FIELDS_MAX && fields[i].name; i++)
		event_add_field(event, bytes_of_string(fields[i].name),
				(struct event_field){ .type = fields[i].type,
						      .place = FIELD_IN_ADDED,
						      .offset = 8 * i,
						      .size = 8 });
	return event;
}

size_t synth_signal_fields(const struct step *signal, uint64_t fields[SYNTH_FIELDS_MAX])
{
	const struct bits *all = events[signal->signal].fields;
	size_t count = 0;

	for (const struct bits *bits = all; count < SYNTH_FIELDS_MAX && bits->name; bits++) {
		uint64_t word = bits->shift < 64 ? signal->to : signal->detail;

		fields[count++] = bits->width ? word >> bits->shift % 64 &
							UINT64_MAX >> (64 - bits->width) :
						signal->flags;
	}
	return count;
}
