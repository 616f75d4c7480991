/* Counts what a recording holds, and describes it. */
#include "formats/info/contents.h"

#include <inttypes.h>
#include <time.h>

#include "formats/info/features.h"
#include "formats/info/hwtrace.h"
#include "formats/perf/layout.h"

#define PERF_KINDS_MAX 1024

void contents_deinit(struct contents *contents)
{
	account_deinit(&contents->account);
	memo_deinit(&contents->by_event);
	table_deinit(&contents->perf_kinds);
	strings_deinit(&contents->commands);
	bytes_free(contents->trace_info);
}

static void add_sample(struct contents *contents, const struct record *record)
{
	struct event_total *total = memo_at(&contents->by_event, 0, record->event->id);

	total->samples++;
	total->period += sample_period(&record->sample);
	if (sample_needs_unwinding(&record->sample))
		contents->not_unwound++;
	else
		contents->stack_ends[min(record->sample.stack_end, STACK_END_COUNT)]++;
	if (!record->has_time)
		return;
	contents->first_time = contents->has_time ? min(contents->first_time, record->time) :
						    record->time;
	contents->last_time = max(contents->last_time, record->time);
	contents->has_time = true;
}

void contents_add(struct contents *contents, const struct model *model, const struct record *record)
{
	contents->records[record->type]++;
	contents->late += record->late;
	if (record->type == RECORD_SAMPLE) {
		add_sample(contents, record);
		account_add(&contents->account, model, &record->sample, 1);
	} else if (record->type == RECORD_COMMAND) {
		strings_append(&contents->commands, record->command.arguments);
	} else if (record->type == RECORD_AUX_DATA) {
		contents->aux_bytes += record->aux_data.data.size;
	} else if (record->type == RECORD_PERF) {
		uint64_t kind = min(record->perf.kind, PERF_KINDS_MAX);
		uint32_t row = table_intern(&contents->perf_kinds, &kind);

		contents->perf_kinds.rows[row].count++;
		if (kind == PERF_TOOL_AUXTRACE_INFO && !contents->traced && record->machine) {
			contents->traced = record->machine;
			contents->trace_info = bytes_clone(record->perf.body);
		}
	}
}

static void put_machine(struct outline *outline, const struct machine *machine, bool all)
{
	time_t seconds = (time_t)(machine->wall_time / NSEC_PER_SEC);
	struct tm parts;
	char date[64];

	if (machine->host)
		outline_number(outline, "guest of pid", machine->pid);
	outline_text(outline, "hostname", machine->hostname);
	outline_text(outline, "os release", machine->release);
	outline_text(outline, "arch", machine->arch_name);
	if (machine->big_endian)
		outline_flag(outline, "big endian", true);
	info_put_features(outline, machine, all);
	if (machine->wall_time && gmtime_r(&seconds, &parts) &&
	    strftime(date, sizeof(date), "%FT%T", &parts)) {
		outline_number(outline, "clockid", (int32_t)machine->clock_id);
		outline_printf(outline, "reference time", "%s.%09lluZ", date,
			       machine->wall_time % NSEC_PER_SEC);
		outline_time(outline, "reference clock", machine->clock_time);
	}
}

/* The first machine's facts stand at the top, since most recordings have no other. */
static void put_machines(struct outline *outline, const struct model *model, bool all)
{
	if (model->machines.count)
		put_machine(outline, model->machines.items[0], all);
	if (model->machines.count < 2)
		return;
	outline_open_list(outline, "other machines");
	for (size_t i = 1; i < model->machines.count; i++) {
		outline_open_group(outline, NULL);
		put_machine(outline, model->machines.items[i], all);
		outline_close_group(outline);
	}
	outline_close_list(outline);
}

static void put_sample_type(struct outline *outline, uint64_t type)
{
	static const char *const names[] = {
		"IP",
		"TID",
		"TIME",
		"ADDR",
		"READ",
		"CALLCHAIN",
		"ID",
		"CPU",
		"PERIOD",
		"STREAM_ID",
		"RAW",
		"BRANCH_STACK",
		"REGS_USER",
		"STACK_USER",
		"WEIGHT",
		"DATA_SRC",
		"IDENTIFIER",
		"TRANSACTION",
		"REGS_INTR",
		"PHYS_ADDR",
		"AUX",
		"CGROUP",
		"DATA_PAGE_SIZE",
		"CODE_PAGE_SIZE",
		"WEIGHT_STRUCT",
	};
	AUTO_BUFFER struct buffer text = {};

	for (size_t bit = 0; bit < ARRAY_SIZE(names); bit++)
		if (type & BIT(bit))
			buffer_printf(&text, "%s%s", text.size ? "|" : "", names[bit]);
	outline_bytes(outline, "sample type", buffer_view(&text));
}

static void put_event(struct outline *outline, const struct event *event,
		      const struct event_total *total, bool with_host)
{
	AUTO_BUFFER struct buffer fields = {};

	outline_open_group(outline, NULL);
	outline_text(outline, "name", event->name);
	outline_text(outline, "host", with_host ? event->machine->hostname : NULL);
	outline_count(outline, "samples", total->samples);
	outline_count(outline, "total period", total->period);
	outline_count(outline, "type", event->attr.type);
	outline_printf(outline, "config", "0x%" PRIx64, event->attr.config);
	if (event->attr.period)
		outline_count(outline,
			      event->attr.flags & EVENT_FREQ ? "sample freq" : "sample period",
			      event->attr.period);
	put_sample_type(outline, event->attr.sample_type);
	vector_for_each(field, &event->fields)
		buffer_put(&fields, field->name, strlen(field->name) + 1);
	if (fields.size)
		outline_words(outline, "fields", buffer_view(&fields));
	outline_close_group(outline);
}

/* Text leaves out a count of 0, and JSON has it, for scripts. */
static void put_if_any(struct outline *outline, const char *label, uint64_t count)
{
	if (count || outline->json)
		outline_count(outline, label, count);
}

static void put_stack_ends(const struct contents *contents, struct outline *outline)
{
	if (contents->stack_ends[STACK_END_NONE] == contents->records[RECORD_SAMPLE] &&
	    !outline->json)
		return;
	outline_open_group(outline, "stack ends");
	for (enum stack_end end = STACK_END_RECORDED; end <= STACK_END_COUNT; end++)
		put_if_any(outline, stack_end_name(end), contents->stack_ends[end]);
	put_if_any(outline, "not-unwound", contents->not_unwound);
	outline_close_group(outline);
}

static void put_gaps(const struct account *account, enum gap_kind kind, struct outline *outline)
{
	if (!account->of_kind[kind].samples && !outline->json)
		return;
	outline_open_list(outline, kind == GAP_CUT ? "cut" : "unnamed");
	for (uint32_t row = 1; row <= account->causes.count; row++) {
		const struct gap *gap = &account->causes.rows[row];

		if (gap->key.kind != kind)
			continue;
		outline_open_group(outline, NULL);
		outline_text(outline, "binary", gap_binary(account, gap));
		outline_text(outline, "cause", gap_cause_name(gap));
		outline_count(outline, "samples", gap->amount.samples);
		if (!outline->json)
			outline_printf(outline, "share", "%.1f%%",
				       100 * gap->amount.weight / account->all.weight);
		outline_text(outline, "advice", gap_cure(gap));
		outline_close_group(outline);
	}
	outline_close_list(outline);
}

static void put_records(const struct contents *contents, struct outline *outline)
{
	static const char *const types[RECORD_TYPE_COUNT] = {
		[RECORD_MMAP] = "mmap",		  [RECORD_COMM] = "comm",
		[RECORD_FORK] = "fork",		  [RECORD_EXIT] = "exit",
		[RECORD_SWITCH] = "switch",	  [RECORD_KSYMBOL] = "ksymbol",
		[RECORD_TEXT_POKE] = "text poke", [RECORD_LOST] = "lost",
	};
	static const char *const kinds[] = {
		[PERF_RECORD_THROTTLE] = "throttle",
		[PERF_RECORD_UNTHROTTLE] = "unthrottle",
		[PERF_RECORD_READ] = "read",
		[PERF_RECORD_AUX] = "aux",
		[PERF_RECORD_ITRACE_START] = "itrace start",
		[PERF_RECORD_NAMESPACES] = "namespaces",
		[PERF_RECORD_BPF_EVENT] = "bpf event",
		[PERF_RECORD_CGROUP] = "cgroup",
		[PERF_RECORD_AUX_OUTPUT_HW_ID] = "aux output hw id",
	};
	uint64_t of_perf = 0, unknown = contents->records[RECORD_UNKNOWN];

	outline_open_group(outline, "records");
	for (enum record_type type = 0; type < RECORD_TYPE_COUNT; type++)
		if (types[type])
			put_if_any(outline, types[type], contents->records[type]);
	for (uint32_t row = 1; row <= contents->perf_kinds.count; row++) {
		const struct perf_kind_total *total = &contents->perf_kinds.rows[row];

		if (total->kind < ARRAY_SIZE(kinds) && kinds[total->kind])
			outline_count(outline, kinds[total->kind], total->count);
		else if (total->kind >= PERF_TOOL_FIRST && total->kind <= PERF_TOOL_COMPRESSED2)
			of_perf += total->count;
		else
			unknown += total->count;
	}
	put_if_any(outline, "perf metadata", of_perf);
	put_if_any(outline, "unknown", unknown);
	outline_close_group(outline);
}

static void put_notices(const struct notices *notices, struct outline *outline)
{
	uint64_t lost = max(notices->lost[0], notices->lost[1]);

	outline_count(outline, "lost", lost);
	if (notices->totals.count == (lost > 0) && !outline->json)
		return;
	outline_open_list(outline, "notices");
	for (uint32_t row = 1; row <= notices->totals.count; row++) {
		const struct notice_total *total = &notices->totals.rows[row];

		if (total->key.kind == NOTICE_LOST_EVENTS)
			continue;
		outline_open_group(outline, NULL);
		outline_text(outline, "kind", notice_kind_name(total->key.kind));
		outline_bytes(outline, "subject", strings_get(&notices->text, total->key.subject));
		outline_bytes(outline, "detail", strings_get(&notices->text, total->detail));
		outline_count(outline, "count", total->count);
		outline_close_group(outline);
	}
	outline_close_list(outline);
}

void contents_describe(struct contents *contents, const struct model *model, bool all,
		       struct outline *outline)
{
	put_machines(outline, model, all);
	outline_count(outline, "samples", contents->records[RECORD_SAMPLE]);
	if (contents->has_time) {
		outline_time(outline, "first sample", contents->first_time);
		outline_time(outline, "last sample", contents->last_time);
		outline_time(outline, "duration", contents->last_time - contents->first_time);
	}
	outline_open_list(outline, "events");
	vector_for_each(event, &model->events)
		put_event(outline, *event, memo_at(&contents->by_event, 0, (*event)->id),
			  model->machines.count > 1);
	outline_close_list(outline);
	put_stack_ends(contents, outline);
	account_sort(&contents->account);
	put_gaps(&contents->account, GAP_UNNAMED, outline);
	put_gaps(&contents->account, GAP_CUT, outline);
	put_records(contents, outline);
	put_if_any(outline, "late records", contents->late);
	put_if_any(outline, "aux bytes", contents->aux_bytes);
	if (contents->traced)
		info_put_hwtrace(outline, model, contents->traced, contents->trace_info);
	put_notices(&model->notices, outline);
	if (!strings_count(&contents->commands) && !outline->json)
		return;
	outline_open_list(outline, "history");
	for (string_id id = 1; id <= strings_count(&contents->commands); id++)
		outline_words(outline, NULL, strings_get(&contents->commands, id));
	outline_close_list(outline);
}
