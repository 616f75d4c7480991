/* trace-query: asks a store of Parquet files, through DuckDB or Spark. */
#include "cmd/common/stage.h"
#include "cmd/common/tables.h"
#include "cmd/query/print.h"
#include "cmd/query/survey.h"
#include "lib/base/text.h"
#include "lib/query/store.h"

#define HOUR (3600 * NSEC_PER_SEC)
#define GROWTH_ROWS 10

static const char *const engine_names[ENGINE_COUNT + 1] = { "duckdb", "spark" };
static const char *const question_names[ASK_COUNT + 1] = { "top", "trend", "growth", "stacks",
							   "sql" };

static struct question question = { .step = HOUR };
static struct option_choice engine = { engine_names };
static struct string_list conditions;
static enum sheet_format format;
static const char *master;
static bool dry_run;

static struct error *option_keys(const char *argument, void *target)
{
	return question_add_keys(target, argument);
}

static struct error *parse_end(struct bytes text, uint64_t *time)
{
	AUTO_FREE char *copy = bytes_to_string(text_trim(text));

	return *copy ? option_date(copy, time) : NULL;
}

static struct error *option_selection(const char *argument, void *target)
{
	struct selection *selection = target;
	const char *dots = strstr(argument, "..");

	*selection = (struct selection){ .text = argument };
	if (strchr(argument, '=')) {
		selection->kind = SELECT_LABEL;
		selection->text += bytes_start_with(bytes_of_string(argument), "labels.") ?
					   strlen("labels.") :
					   0;
	} else if (dots) {
		selection->kind = SELECT_PERIOD;
		TRY(parse_end(bytes_of(argument, (size_t)(dots - argument)),
			      &selection->period.since));
		TRY(parse_end(bytes_of_string(dots + 2), &selection->period.until));
	} else if (strlen(argument) == strlen("2024-05-01") && strchr(argument, '-')) {
		selection->kind = SELECT_PERIOD;
		TRY(option_date(argument, &selection->period.since));
		selection->period.until = selection->period.since + 24 * HOUR;
	} else if (strlen(argument) >= 4 && !argument[strspn(argument, "0123456789abcdefABCDEF")]) {
		selection->kind = SELECT_BUILD;
	} else {
		return error_new(
			"'%s' is not a day, a period FROM..TO, a build ID or a label KEY=VALUE",
			argument);
	}
	return NULL;
}

static const struct command command = {
	.name = "trace-query",
	.operands = "STORE top | trend FUNC | growth | stacks | sql QUERY",
	.summary = "Ask a fleet's profiles, which trace-export --to parquet has written.",
	.options =
		(const struct option_row[]){
			{ "since", 0, "TIME", option_date, &question.period.since,
			  "from 2024-05-01T12:00 (UTC), or from 6h ago" },
			{ "until", 0, "TIME", option_date, &question.period.until,
			  "up to that time, and without it" },
			{ "where", 0, "SQL", option_append, &conditions,
			  "only the rows that meet this condition" },
			{ "event", 0, "NAME", option_string, &question.event, "only this event" },
			{ "by", 0, "KEY,...", option_keys, &question,
			  "split by host, comm, dso, exe_build_id, labels.KEY..." },
			{ "children", 0, NULL, option_flag, &question.children,
			  "total weight, with what each function calls" },
			{ "top", 0, "N", option_count, &question.rows,
			  "top, growth: only the first N rows" },
			{ "step", 0, "DURATION", option_duration, &question.step,
			  "trend, growth: the unit of time (1h)" },
			{ "base", 0, "WHAT", option_selection, &question.base,
			  "growth: a day, a period FROM..TO, a build ID or a label KEY=VALUE" },
			{ "new", 0, "WHAT", option_selection, &question.new,
			  "growth: the other side; without both, the halves of the time" },
			{ "engine", 0, "NAME", option_choose, &engine,
			  "duckdb (the default) or spark" },
			{ "master", 0, "URL", option_string, &master,
			  "Spark's; local[*] by default" },
			{ "dry-run", 'n', NULL, option_flag, &dry_run, "print the SQL instead" },
			SHEET_OPTIONS(&format),
			{},
		},
	.notes = "STORE is a folder or URL with day=YYYY-MM-DD/*.parquet in it.\n",
	.example = "trace-query store growth --since 7d --where \"labels['service'] = 'web'\"",
	.output = WRITES_TEXT,
};

static void check_options(void)
{
	enum question_kind kind = question.kind;
	bool has_sides = question.base.kind || question.new.kind;

	if (question.step < NSEC_PER_SEC)
		die(error_new("--step: a second is the least"));
	if (question.period.until && question.period.until <= question.period.since)
		die(error_new("--until must be after --since"));
	if (master && question.engine != ENGINE_SPARK)
		die(error_new("--master needs --engine spark"));
	if (has_sides && kind != ASK_GROWTH)
		die(error_new("--base and --new are for growth"));
	if (max(question.base.kind, question.new.kind) > SELECT_PERIOD &&
	    question.base.kind != question.new.kind)
		die(error_new("give a build, or a label, with both --base and --new"));
	if (question.rows && kind != ASK_TOP && kind != ASK_GROWTH)
		die(error_new("--top is for top and growth"));
	if (kind == ASK_SQL && (question.key_count || question.children))
		die(error_new("--by and --children are not for sql: use GROUP BY"));
}

static void settle_question(const struct string_list *operands)
{
	struct option_choice kind = { question_names };

	if (operands->count < 2)
		die(error_new("give a STORE and a question, such as top; see --help"));

	struct error *error = option_choose(operands->items[1], &kind);

	if (error)
		die(error);

	size_t count = kind.index == ASK_TREND || kind.index == ASK_SQL ? 3 : 2;

	if (operands->count != count)
		die(error_new("%s takes %s", operands->items[1],
			      kind.index == ASK_TREND ? "one function's name" :
			      kind.index == ASK_SQL   ? "one query, in quotes" :
							"no operand"));
	question.kind = kind.index;
	question.engine = engine.index;
	question.store = operands->items[0];
	question.subject = operands->items[count - 1];
	question.conditions = conditions.items;
	question.condition_count = conditions.count;
	if (question.kind == ASK_GROWTH && !question.rows)
		question.rows = GROWTH_ROWS;
	check_options();
}

static void explain_blank(struct notices *notices)
{
	const char *cause = question.kind == ASK_GROWTH ?
				    "nothing grew by more than noise, or a side has no samples" :
			    question.kind == ASK_TREND ?
				    "no samples match, or none is in that function; --children "
				    "counts its callees, and finds inlined functions" :
				    "no samples match";

	notices_raise(notices, NOTICE_WARNING, "", "%s", cause);
	if (question.event && question.kind != ASK_GROWTH)
		notices_raise(notices, NOTICE_WARNING, "--event",
			      "takes a whole name, as top --by event shows it");
}

static struct error *ask(struct stage *stage, const char *setup, const char *query)
{
	struct engine_job job = { question.engine, master, store_is_remote(question.store), setup,
				  query };
	AUTO_BUFFER struct buffer answer = {};
	bool is_blank;

	TRY(survey_store(&question, &stage->model.notices));
	TRY(engine_run(&job, &answer));
	TRY(print_answer(stage_text(stage), &question, buffer_view(&answer), format, &is_blank));
	if (is_blank && question.kind != ASK_SQL)
		explain_blank(&stage->model.notices);
	return NULL;
}

int main(int argc, char **argv)
{
	struct stage stage;
	AUTO_BUFFER struct buffer setup = {}, query = {};

	stage_parse(&stage, &command, argc, argv);
	settle_question(&stage.line.operands);
	stage.line.operands.count = 1; /* only the store is an input */
	stage_open(&stage, command.output);
	question_put_sql(&question, &setup, &query);
	if (dry_run)
		buffer_printf(stage_text(&stage), "%s%s\n;\n", buffer_string(&setup),
			      buffer_string(&query));
	else
		stage_check(&stage, ask(&stage, buffer_string(&setup), buffer_string(&query)));
	question_deinit(&question);
	vector_deinit(&conditions);
	return stage_finish(&stage);
}
