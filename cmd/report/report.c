/* trace-report's work, from its input to its tables. */
#include "cmd/report/report.h"

#include "formats/text/header.h"
#include "lib/filter/scheduler.h"

#define CLEAR_SCREEN "\033[H\033[J"

struct report {
	struct stage *stage;
	struct report_plan *plan;
	struct binaries binaries;
	struct scheduler_hider hider;
	uint64_t interval_end; /* 0 before the first sample */

	/* Of the current interval. The plan says which of the last two is used. */
	struct tally tally;
	struct breakdown breakdown;
	struct annotation annotation;
};

static void begin_sums(struct report *report)
{
	struct report_plan *plan = report->plan;

	report->tally = (struct tally){ .joint_name = plan->choice.wanted };
	report->breakdown = (struct breakdown){
		.model = &report->stage->model,
		.keys = &plan->keys,
		.view = plan->view,
		.function.pattern = plan->function,
		.keeps_spreads = plan->shows_latency || plan->shows_histograms,
	};
	report->annotation = (struct annotation){ &report->binaries, { plan->function } };
}

static void drop_sums(struct report *report)
{
	tally_deinit(&report->tally);
	breakdown_deinit(&report->breakdown);
	annotation_deinit(&report->annotation);
}

static void walk_stacks(struct report *report)
{
	for (uint32_t row = 1; row <= report->tally.entries.count; row++) {
		if (report->plan->annotates)
			annotation_add(&report->annotation, &report->tally.entries.rows[row]);
		else
			breakdown_add(&report->breakdown, &report->tally.entries.rows[row]);
	}
	table_deinit(&report->tally.entries);
}

static void add_sample(struct report *report, struct record *record)
{
	struct report_plan *plan = report->plan;
	const struct model *model = &report->stage->model;
	const struct sample *sample = &record->sample;
	uint64_t weight;

	if (!weigher_weigh(&plan->weigher, model, record, &weight))
		return;
	if (plan->hides_scheduler)
		scheduler_hide(&report->hider, model, record);
	if (plan->keys.needs_names || plan->function)
		stage_sum_up(report->stage, sample, weight);

	struct tally_key key = {
		.is_cut = view_is_tree(plan->view) && stack_end_is_cut(sample->stack_end),
		.context = plan->annotates ? 0 : breakdown_context(&report->breakdown, record),
		.stack = sample->stack,
		.ip = sample_frame(model, sample),
	};

	if (likely(!report->breakdown.keeps_spreads)) {
		tally_add(&report->tally, record, key, weight);
		return;
	}
	if (!plan->table.limits.by_total)
		key.stack = 0;

	struct tally_entry alone = tally_count(&report->tally, record, key, weight);

	breakdown_add(&report->breakdown, &alone);
}

/* Folded text has a sample for each distinct stack, with names and a sum and nothing else. */
static struct error *adapt_to_folded(struct report *report)
{
	struct report_plan *plan = report->plan;

	if (report->breakdown.keeps_spreads || plan->annotates)
		return error_new("folded text has only names and sums; give a recording");
	plan->table.lacks_counts = true;
	if (!plan->has_default_keys || report->stage->samples_read)
		return NULL;
	sort_keys_deinit(&plan->keys);
	return sort_keys_parse(&plan->keys, "sym");
}

static void put_breakdown(struct report *report, struct buffer *out)
{
	struct report_plan *plan = report->plan;
	bool shows_table = plan->shows_latency || !plan->shows_histograms;

	breakdown_sort(&report->breakdown, plan->table.limits.by_total);
	breakdown_choose(&report->breakdown, &report->tally, &plan->table.limits);
	if (shows_table)
		report_put_breakdown(out, &report->breakdown, &report->tally, &plan->table);
	if (!plan->shows_histograms)
		return;
	if (shows_table && plan->table.format == SHEET_TEXT && report->tally.events.count)
		buffer_put_byte(out, '\n');
	report_put_histograms(out, &report->breakdown, &report->tally, &plan->table);
}

static struct error *put_tables(struct report *report)
{
	struct report_plan *plan = report->plan;
	struct buffer *out = stage_text(report->stage);

	TRY(error_wrap(sort_keys_bind(&plan->keys, &report->stage->model), "--sort"));
	if (plan->clears_screen)
		buffer_put_string(out, CLEAR_SCREEN);
	else if (plan->table.interval_number && plan->table.format == SHEET_TEXT)
		buffer_put_byte(out, '\n');
	if (plan->shows_header)
		text_put_header_of(&report->stage->model, report->stage->line.operands.items[0],
				   plan->shows_info, out);
	if (plan->annotates) {
		annotation_finish(&report->annotation);
		report_put_annotation(out, &report->annotation, &report->tally, &plan->table);
	} else {
		put_breakdown(report, out);
	}
	return NULL;
}

static void end_interval(struct report *report)
{
	walk_stacks(report);
	if (report->tally.events.count)
		stage_check(report->stage, put_tables(report));
	stage_flush(report->stage);
	drop_sums(report);
	begin_sums(report);
}

/* Intervals count from the first sample, and are numbered whether they have samples or not. */
static void follow_time(struct report *report, const struct record *record)
{
	struct report_plan *plan = report->plan;

	if (record->type == RECORD_SEGMENT && report->interval_end) {
		end_interval(report);
		plan->table.interval_number++;
		report->interval_end = 0;
	}
	if (!record->has_time || (!report->interval_end && record->type != RECORD_SAMPLE))
		return;
	if (!report->interval_end)
		report->interval_end = record->time + plan->interval;
	if (record->time < report->interval_end)
		return;

	uint64_t passed = (record->time - report->interval_end) / plan->interval + 1;

	end_interval(report);
	plan->table.interval_number += passed;
	report->interval_end += passed * plan->interval;
}

static void read_all(struct report *report)
{
	struct report_plan *plan = report->plan;
	struct record record;

	while (stage_read(report->stage, &record)) {
		if (unlikely(plan->interval))
			follow_time(report, &record);
		if (record.type == RECORD_RESET)
			walk_stacks(report);
		else if (record.type == RECORD_EVENT && event_is_folded(record.event))
			stage_check(report->stage, adapt_to_folded(report));
		else if (record.type == RECORD_SAMPLE &&
			 (!plan->choice.wanted || event_choice_takes(&plan->choice, record.event)))
			add_sample(report, &record);
	}
	walk_stacks(report);
}

/* Whether the report is sorted by variable, and all of those are bare addresses. */
static bool lacks_variables(const struct report *report)
{
	const struct breakdown *breakdown = &report->breakdown;

	vector_for_each(key, &breakdown->keys->all) {
		if (strcmp(field_row(&key->field)->name, "variable") != 0)
			continue;
		for (uint32_t row = 1; row <= breakdown->rows.count; row++) {
			struct bytes name = breakdown_value(breakdown, &breakdown->rows.rows[row],
							    key);

			if (name.size && !bytes_start_with(name, "0x"))
				return false;
		}
		return breakdown->rows.count;
	}
	return false;
}

static struct error *finish(struct report *report)
{
	struct report_plan *plan = report->plan;
	struct stage *stage = report->stage;

	TRY(event_choice_check(&plan->choice));
	TRY(weigher_finish(&plan->weigher, &stage->model));
	if (plan->table.interval_number)
		return report->tally.events.count ? put_tables(report) : NULL;
	if (plan->function && !report->annotation.rows.count && !report->breakdown.rows.count)
		return error_new("no stack has a function '%s'%s", plan->function,
				 stage->completeness.lacks_names ?
					 "; put trace-symbolize before this command" :
					 "");
	if (!report->tally.events.count)
		notices_raise(&stage->model.notices, NOTICE_WARNING, "", "there are no samples");
	if (lacks_variables(report))
		notices_raise(&stage->model.notices, NOTICE_WARNING, "variable",
			      "no address has a name; static variables get theirs from "
			      "trace-symbolize --variables");
	if (plan->keys.lacked_time)
		notices_raise(&stage->model.notices, NOTICE_WARNING,
			      plan->keys.all.items[plan->keys.time - 1].field.name,
			      "was not recorded for some samples, whose rows leave it empty");
	return put_tables(report);
}

void report_run(struct stage *stage, struct report_plan *plan)
{
	struct report report = { stage, plan };

	plan->choice.model = &stage->model;
	plan->table.weigher = &plan->weigher;
	plan->table.has_interval = plan->interval;
	binaries_init(&report.binaries, &stage->model, &stage->line.search);
	begin_sums(&report);
	read_all(&report);
	if (stage_is_well(stage))
		stage_check(stage, finish(&report));

	drop_sums(&report);
	scheduler_hider_deinit(&report.hider);
	binaries_deinit(&report.binaries);
}
