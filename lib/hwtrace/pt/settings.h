/* How an Intel PT trace was recorded. */
#pragma once

#include <intel-pt.h>

#include "lib/hwtrace/decoder.h"

#define PSB_PACKET "\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82"
#define PSB_SIZE 16
#define FILTERS_MAX 8

/* Bits of the event's config. */
#define CONFIG_EVENT_TRACE BIT(31)
#define CONFIG_NO_TNT BIT(55)

/* An address filter. Without a file, its range is of kernel addresses. */
struct pt_filter {
	uint64_t start, size;
	bool stops;
	struct bytes file;
};

struct pt_settings {
	struct pt_config config; /* the CPU and its errata */
	uint64_t tsc_bit, mtc_period_bits; /* in the event's config */
	uint64_t tsc_per_ctc, ctc_per_tsc; /* the two sides of a ratio */
	uint64_t nominal_ratio; /* of the TSC to the bus clock */
	bool is_snapshot;
	struct pt_filter filters[FILTERS_MAX];
	size_t filter_count;
};

struct error *pt_configure(struct trace *trace, struct cursor *info, uint32_t *pmu);

/* Of a recording that lacks the event, it is taken to ask for time stamps alone. */
static inline uint64_t pt_event_config(const struct trace *trace)
{
	const struct pt_settings *settings = trace->settings;

	return trace->event ? trace->event->attr.config : settings->tsc_bit;
}

/* Whether the address filters turn tracing off at an address. */
bool pt_filters_exclude(const struct trace *trace, const struct context *context, uint64_t address);

/* Cuts a buffer at PSB packets. */
void pt_plan(struct trace *trace, const struct aux_buffer *buffer);
