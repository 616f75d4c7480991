/* Reads how an Intel PT trace was recorded. */
#include "lib/hwtrace/pt/settings.h"

#include "lib/base/text.h"
#include "lib/disasm/disasm.h"

/* The words of AUXTRACE_INFO. Older recordings end after INFO_PER_CPU, or anywhere later. */
enum {
	INFO_PMU,
	INFO_TIME_SHIFT,
	INFO_TIME_MULTIPLIER,
	INFO_TIME_ZERO,
	INFO_HAS_TIME_ZERO,
	INFO_TSC_BIT,
	INFO_NO_RETURN_COMPRESSION_BIT,
	INFO_SWITCH_KIND,
	INFO_SNAPSHOT,
	INFO_PER_CPU,
	INFO_MTC_BIT,
	INFO_MTC_PERIOD_BITS,
	INFO_TSC_PER_CTC,
	INFO_CTC_PER_TSC,
	INFO_CYC_BIT,
	INFO_NOMINAL_RATIO,
	INFO_FILTER_SIZE,
	INFO_WORDS,
};

/* The feature reads "GenuineIntel,6,78,3". */
static void read_cpu(const struct trace *trace, struct pt_config *config)
{
	AUTO_FREE char *text = trace_cpuid(trace);
	unsigned long numbers[3] = {};
	char *at = strchr(text, ',');

	pt_config_init(config);
	if (!bytes_start_with(bytes_of_string(text), "GenuineIntel,"))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(numbers) && *at == ','; i++)
		numbers[i] = strtoul(at + 1, &at, 10);
	config->cpu = (struct pt_cpu){ pcv_intel, (uint16_t)numbers[0], (uint8_t)numbers[1],
				       (uint8_t)numbers[2] };
	pt_cpu_errata(&config->errata, &config->cpu);
}

static bool take_char(struct bytes *text, uint8_t wanted)
{
	if (!text->size || text->data[0] != wanted)
		return false;
	*text = bytes_of(text->data + 1, text->size - 1);
	return true;
}

/*
 * perf has resolved the names, leaving "filter 0x1130/0x2b@/bin/ls,stop 0xffffffff81000000/0x10".
 */
static void read_filters(struct pt_settings *settings, struct bytes text)
{
	while (text.size && settings->filter_count < FILTERS_MAX) {
		const uint8_t *comma = memchr(text.data, ',', text.size);
		struct bytes one = text_trim(
			bytes_of(text.data, comma ? (size_t)(comma - text.data) : text.size));
		struct pt_filter filter = { .stops = !bytes_start_with(one, "filter") };

		text = comma ? bytes_of(comma + 1, text.size - (size_t)(comma + 1 - text.data)) :
			       (struct bytes){};
		while (one.size && !take_char(&one, ' '))
			take_char(&one, one.data[0]);
		if (!text_take_hex(&one, &filter.start) || !take_char(&one, '/') ||
		    !text_take_hex(&one, &filter.size))
			continue;
		if (take_char(&one, '@'))
			filter.file = one;
		settings->filters[settings->filter_count++] = filter;
	}
}

struct error *pt_configure(struct trace *trace, struct cursor *info, uint32_t *pmu)
{
	struct pt_settings *settings = trace->settings;
	uint64_t words[INFO_WORDS] = {};

	for (size_t i = 0; i < INFO_WORDS && (i <= INFO_PER_CPU || cursor_left(info)); i++)
		words[i] = cursor_u64(info);
	*pmu = (uint32_t)words[INFO_PMU];
	if (!trace->clock.is_known)
		trace->clock = (struct tick_clock){ words[INFO_TIME_SHIFT] % 64,
						    words[INFO_TIME_MULTIPLIER],
						    words[INFO_TIME_ZERO],
						    .is_known = words[INFO_HAS_TIME_ZERO] };
	settings->tsc_bit = words[INFO_TSC_BIT];
	settings->mtc_period_bits = words[INFO_MTC_PERIOD_BITS];
	settings->tsc_per_ctc = words[INFO_TSC_PER_CTC];
	settings->ctc_per_tsc = words[INFO_CTC_PER_TSC];
	settings->nominal_ratio = words[INFO_NOMINAL_RATIO];
	settings->is_snapshot = words[INFO_SNAPSHOT];
	read_filters(settings, bytes_until_nul(cursor_bytes(info, words[INFO_FILTER_SIZE])));
	read_cpu(trace, &settings->config);
	return disasm_check();
}

bool pt_filters_exclude(const struct trace *trace, const struct context *context, uint64_t address)
{
	const struct pt_settings *settings = trace->settings;
	const struct mapping *mapping = view_find(context->views[0], address);
	bool has_ranges = false, in_range = false;

	for (size_t i = 0; i < settings->filter_count; i++) {
		const struct pt_filter *filter = &settings->filters[i];
		bool in_file = mapping && bytes_equal(filter->file, mapping->object->identity.path);
		bool hit = (in_file || !filter->file.size) &&
			   (in_file ? mapping_offset(mapping, address) : address) - filter->start <
				   filter->size;

		if (hit && filter->stops)
			return true;
		has_ranges |= !filter->stops;
		in_range |= hit;
	}
	return has_ranges && !in_range;
}
