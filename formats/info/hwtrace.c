/* The kind of a hardware trace, its sink and its tracers' options. */
#include "formats/info/hwtrace.h"

#include <inttypes.h>

#include "lib/hwtrace/coresight/tracers.h"
#include "lib/hwtrace/spe/packet.h"

enum { INTEL_PT = 1, CORESIGHT = 3, ARM_SPE = 4 };

/* Bits of the event's config, by their names in perf record -e. */
struct term {
	const char *name;
	uint64_t mask;
};

static const struct term pt_terms[] = {
	{ "cyc", BIT(1) },	     { "pwr_evt", BIT(4) },
	{ "fup_on_ptw", BIT(5) },    { "mtc", BIT(9) },
	{ "tsc", BIT(10) },	     { "noretcomp", BIT(11) },
	{ "ptw", BIT(12) },	     { "branch", BIT(13) },
	{ "mtc_period", 0xf << 14 }, { "cyc_thresh", 0xf << 19 },
	{ "psb_period", 0xf << 24 }, { "event", BIT(31) },
	{ "notnt", BIT(55) },	     {},
};

static const struct term coresight_terms[] = {
	{ "preset", 0xf },
	{ "branch_broadcast", TRACER_BRANCH_BROADCAST },
	{ "cycacc", TRACER_CYCLE_ACCURATE },
	{ "contextid1", TRACER_CONTEXT_ID },
	{ "contextid2", TRACER_CONTEXT_ID_EL2 },
	{ "timestamp", TRACER_TIMESTAMPS },
	{ "retstack", TRACER_RETURN_STACK },
	{},
};

static const struct term spe_terms[] = {
	{ "ts_enable", BIT(0) },      { "pa_enable", BIT(1) },
	{ "pct_enable", BIT(2) },     { "jitter", BIT(16) },
	{ "branch_filter", BIT(32) }, { "load_filter", BIT(33) },
	{ "store_filter", BIT(34) },  {},
};

static const struct {
	const char *name;
	const struct term *terms;
} kinds[] = {
	[INTEL_PT] = { "intel_pt", pt_terms },
	[CORESIGHT] = { "cs_etm", coresight_terms },
	[ARM_SPE] = { "arm_spe", spe_terms },
};

static void put_options(struct outline *outline, const struct term *terms, uint64_t config)
{
	AUTO_BUFFER struct buffer words = {};

	for (const struct term *term = terms; term->name; term++) {
		if (!(config & term->mask))
			continue;
		buffer_put_string(&words, term->name);
		if (term->mask & (term->mask - 1))
			buffer_printf(&words, "=%" PRIu64,
				      (config & term->mask) >> __builtin_ctzll(term->mask));
		buffer_put_byte(&words, 0);
	}
	outline_words(outline, "options", buffer_view(&words));
}

/*
 * The kernel gets a hash of the sink's name. The name itself is only in the event's:
 * cs_etm/@tmc_etr0/.
 */
static void put_sink(struct outline *outline, const struct event *event)
{
	const char *name = strchr(event->name, '@');

	if (name)
		outline_bytes(outline, "sink", bytes_of(name + 1, strcspn(name + 1, ",/")));
	else if (!(uint32_t)event->attr.config2)
		outline_text(outline, "sink", "default");
	if ((uint32_t)event->attr.config2)
		outline_printf(outline, "sink id", "0x%" PRIx32, (uint32_t)event->attr.config2);
}

static void put_tracers(struct outline *outline, const struct tracers *tracers)
{
	static const char *const protocols[] = { "ETMv3", "PTM", "ETMv4", "ETE" };

	outline_open_list(outline, "tracers");
	vector_for_each(tracer, &tracers->all) {
		outline_open_group(outline, NULL);
		outline_number(outline, "cpu", tracer->cpu);
		outline_text(outline, "protocol", protocols[tracer->protocol]);
		outline_printf(outline, "trace id", "0x%x", tracer->trace_id);
		outline_printf(outline, "config", "0x%" PRIx32, tracer->config);
		outline_close_group(outline);
	}
	outline_close_list(outline);
}

void info_put_hwtrace(struct outline *outline, const struct model *model,
		      const struct machine *machine, struct bytes info)
{
	struct cursor cursor = cursor_over(info, 0, machine->big_endian);
	uint32_t kind = cursor_u32(&cursor), pmu = 0;
	struct tracers tracers = {};

	if (kind >= ARRAY_SIZE(kinds) || !kinds[kind].name)
		return;
	cursor_skip(&cursor, 4);
	if (kind == CORESIGHT)
		error_free(tracers_read(&tracers, &cursor, &pmu));
	else
		pmu = kind == ARM_SPE ? spe_read_pmu(&cursor) : (uint32_t)cursor_u64(&cursor);

	const struct event *event = model_event_of_type(model, machine, pmu);

	outline_open_group(outline, "hardware trace");
	outline_text(outline, "kind", kinds[kind].name);
	if (event)
		put_options(outline, kinds[kind].terms, event->attr.config);
	if (event && kind == CORESIGHT)
		put_sink(outline, event);
	if (kind == CORESIGHT)
		put_tracers(outline, &tracers);
	outline_close_group(outline);
	tracers_release(&tracers);
}
