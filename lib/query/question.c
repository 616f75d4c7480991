/* Turns a question into SQL. What the user types goes in as a literal, unless it is SQL. */
#include "lib/query/question.h"

#include <inttypes.h>

#include "lib/base/text.h"
#include "lib/query/store.h"

#define LABELS "labels."

static const uint8_t samples_sql[] = {
#include "lib/query/sql/samples.sql.inc"
};
static const uint8_t keyed_sql[] = {
#include "lib/query/sql/keyed.sql.inc"
};
static const uint8_t self_sql[] = {
#include "lib/query/sql/self.sql.inc"
};
static const uint8_t children_sql[] = {
#include "lib/query/sql/children.sql.inc"
};
static const uint8_t top_sql[] = {
#include "lib/query/sql/top.sql.inc"
};
static const uint8_t trend_sql[] = {
#include "lib/query/sql/trend.sql.inc"
};
static const uint8_t grown_sql[] = {
#include "lib/query/sql/grown.sql.inc"
};
static const uint8_t growth_sql[] = {
#include "lib/query/sql/growth.sql.inc"
};
static const uint8_t stacks_sql[] = {
#include "lib/query/sql/stacks.sql.inc"
};

void question_deinit(struct question *question)
{
	for (size_t i = 0; i < question->key_count; i++)
		free(question->keys[i]);
}

static struct error *check_key(const char *key)
{
	static const char *const columns[] = { "host", "comm",	   "pid",	   "event",
					       "dso",  "build_id", "exe_build_id", "stack_end" };

	if (bytes_start_with(bytes_of_string(key), LABELS) && key[strlen(LABELS)])
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		if (!strcmp(key, columns[i]))
			return NULL;
	return error_new("'%s' is not one of: host, comm, pid, event, dso, build_id, exe_build_id, "
			 "stack_end, labels.KEY",
			 key);
}

struct error *question_add_keys(struct question *question, const char *list)
{
	do {
		size_t size = strcspn(list, ",");

		if (question->key_count == QUESTION_KEYS_MAX)
			return error_new("at most %d keys can be given", QUESTION_KEYS_MAX);

		char *key = bytes_to_string(text_trim(bytes_of(list, size)));

		question->keys[question->key_count++] = key;
		TRY(check_key(key));
		list += size;
	} while (*list++);
	return NULL;
}

/* Where SQL is being written. */
struct writer {
	const struct question *question;
	const struct engine *engine;
	struct buffer *sql;
};

/* A literal that equals a name in the table, where names are escaped. */
static void put_name(const struct writer *to, struct bytes name, const char *also_escaped)
{
	AUTO_BUFFER struct buffer escaped = {};

	text_escape(&escaped, name, also_escaped);
	to->engine->put_string(to->sql, buffer_view(&escaped));
}

static void put_label(const struct writer *to, struct bytes key)
{
	buffer_put_string(to->sql, "labels[");
	put_name(to, key, NULL);
	buffer_put_byte(to->sql, ']');
}

static void put_period(const struct writer *to, struct period period)
{
	buffer_put_string(to->sql, "true");
	if (period.since)
		buffer_printf(to->sql, " AND time >= timestamp_micros(%" PRIu64 ")",
			      period.since / 1000);
	if (period.until)
		buffer_printf(to->sql, " AND time < timestamp_micros(%" PRIu64 ")",
			      period.until / 1000);
}

static void put_selection(const struct writer *to, const struct selection *selection)
{
	struct bytes text = bytes_of_string(selection->text);

	if (selection->kind == SELECT_BUILD) {
		buffer_printf(to->sql,
			      "startswith(exe_build_id, lower('%s')) OR "
			      "startswith(build_id, lower('%s'))",
			      selection->text, selection->text);
	} else if (selection->kind == SELECT_LABEL) {
		size_t size = strcspn(selection->text, "=");

		put_label(to, bytes_of(text.data, size));
		buffer_put_string(to->sql, " = ");
		put_name(to, bytes_of(text.data + size + 1, text.size - size - 1), NULL);
	} else if (selection->kind == SELECT_PERIOD) {
		put_period(to, selection->period);
	} else {
		buffer_put_string(to->sql, "time IS NOT NULL");
	}
}

/* Each of these fills a {hole} of the files in sql/. */

static void put_files(const struct writer *to)
{
	const char *store = to->question->store;
	bool is_pattern = store_is_url(store) || !store_has_days(store);
	AUTO_BUFFER struct buffer pattern = {};

	for (const char *at = store; *at; at++) {
		if (!is_pattern && strchr("*?[{", *at))
			to->engine->put_plain(&pattern, *at);
		else if (*at != '/' || at[1])
			buffer_put_byte(&pattern, (uint8_t)*at);
	}
	if (store_has_days(store))
		buffer_put_string(&pattern, STORE_FILES);
	to->engine->put_string(to->sql, buffer_view(&pattern));
}

/* Spark makes a column of the folders below this. */
static void put_base_path(const struct writer *to)
{
	const char *store = to->question->store;

	if (!store_has_days(store))
		return;
	buffer_put_string(to->sql, ", basePath ");
	to->engine->put_string(to->sql, bytes_of_string(store));
}

static void put_filter(const struct writer *to)
{
	const struct question *question = to->question;
	struct day_range days = store_days_of(question->period);

	put_period(to, question->period);
	if ((question->period.since || question->period.until) && store_has_days(question->store))
		buffer_printf(to->sql,
			      "\n  AND (CAST(day AS STRING) BETWEEN '%s' AND '%s' OR "
			      "CAST(day AS STRING) = '" STORE_ANY_DAY "')",
			      days.first, days.last);
	if (question->event) {
		buffer_put_string(to->sql, "\n  AND event = ");
		put_name(to, bytes_of_string(question->event), NULL);
	}
	for (size_t i = 0; i < question->condition_count; i++)
		buffer_printf(to->sql, "\n  AND (%s\n  )", question->conditions[i]);
}

static void put_key_values(const struct writer *to)
{
	for (size_t i = 0; i < to->question->key_count; i++) {
		const char *key = to->question->keys[i];

		if (bytes_start_with(bytes_of_string(key), LABELS))
			put_label(to, bytes_of_string(key + strlen(LABELS)));
		else
			buffer_put_string(to->sql, key);
		buffer_printf(to->sql, " AS key%zu, ", i + 1);
	}
}

static void put_keep(const struct writer *to)
{
	buffer_put_string(to->sql, to->engine->keep);
}

static void put_weight(const struct writer *to)
{
	buffer_put_string(to->sql, to->engine->wide_weight);
}

static void put_step(const struct writer *to)
{
	buffer_put_decimal(to->sql, to->question->step / 1000, 0);
}

static void put_rows(const struct writer *to)
{
	uint64_t rows = to->question->rows;

	buffer_put_decimal(to->sql, rows ? min(rows, INT32_MAX) : INT32_MAX, 0);
}

static void put_is_function(const struct writer *to)
{
	bool children = to->question->children;

	buffer_put_string(to->sql, children ? "array_contains(stack, " : "(sym = ");
	put_name(to, bytes_of_string(to->question->subject), children ? ";" : NULL);
	buffer_put_byte(to->sql, ')');
}

static void put_side(const struct writer *to)
{
	const struct selection *base = &to->question->base, *new = &to->question->new;

	if (base->kind == SELECT_REST && new->kind == SELECT_REST) {
		buffer_put_string(to->sql,
				  "CASE WHEN unix_micros(time) <= (SELECT middle FROM halves) "
				  "THEN 'base' WHEN time IS NOT NULL THEN 'new' END");
		return;
	}

	/* The first that fits wins, so the rest must come last. */
	const struct selection *order[] = { new->kind ? new : base, new->kind ? base : new };

	buffer_put_string(to->sql, "CASE");
	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		buffer_put_string(to->sql, " WHEN ");
		put_selection(to, order[i]);
		buffer_printf(to->sql, " THEN '%s'", order[i] == base ? "base" : "new");
	}
	buffer_put_string(to->sql, " END");
}

/* Growth may begin between two periods, but not in a third build. */
static void put_is_examined(const struct writer *to)
{
	buffer_put_string(to->sql,
			  to->question->new.kind <= SELECT_PERIOD ? "true" : "side IS NOT NULL");
}

/* A hole is filled by a function, or by a text for each key, in which # is the key's number. */
static const struct {
	const char *name;
	void (*put)(const struct writer *to);
	const char *for_each_key;
} holes[] = {
	{ "{files}", put_files },
	{ "{base_path}", put_base_path },
	{ "{filter}", put_filter },
	{ "{key_values}", put_key_values },
	{ "{keys}", NULL, "key#, " },
	{ "{key_order}", NULL, "key# NULLS FIRST, " },
	{ "{key_frames}", NULL,
	  "replace(coalesce(CAST(key# AS STRING), '[unknown]'), chr(59), chr(92) || 'x3b'), " },
	{ "{keep}", put_keep },
	{ "{weight}", put_weight },
	{ "{step}", put_step },
	{ "{rows}", put_rows },
	{ "{is_function}", put_is_function },
	{ "{side}", put_side },
	{ "{is_examined}", put_is_examined },
};

static void put_for_each_key(const struct writer *to, const char *text)
{
	for (size_t key = 1; key <= to->question->key_count; key++)
		for (const char *at = text; *at; at++)
			buffer_put_byte(to->sql, *at == '#' ? (uint8_t)('0' + key) : (uint8_t)*at);
}

static void fill_in(const struct writer *to, const void *template)
{
	for (const char *at = template; *at;) {
		size_t hole = 0;

		if (*at != '{') {
			buffer_put_byte(to->sql, (uint8_t)*at++);
			continue;
		}
		while (strncmp(at, holes[hole].name, strlen(holes[hole].name)) != 0) {
			hole++;
			assert(hole < ARRAY_SIZE(holes));
		}
		if (holes[hole].put)
			holes[hole].put(to);
		else
			put_for_each_key(to, holes[hole].for_each_key);
		at += strlen(holes[hole].name);
	}
}

void question_put_sql(const struct question *question, struct buffer *setup, struct buffer *query)
{
	static const uint8_t *const queries[] = { [ASK_TOP] = top_sql,
						  [ASK_TREND] = trend_sql,
						  [ASK_GROWTH] = growth_sql,
						  [ASK_STACKS] = stacks_sql };
	struct writer to = { question, &engines[question->engine], setup };

	fill_in(&to, to.engine->setup);
	fill_in(&to, samples_sql);
	if (question->kind == ASK_SQL) {
		struct bytes text = text_trim(text_skip_bom(bytes_of_string(question->subject)));

		text.size -= bytes_end_with(text, ";");
		buffer_put_bytes(query, text);
		return;
	}
	fill_in(&to, keyed_sql);
	if (question->kind == ASK_TOP || question->kind == ASK_GROWTH)
		fill_in(&to, question->children ? children_sql : self_sql);
	if (question->kind == ASK_GROWTH)
		fill_in(&to, grown_sql);
	to.sql = query;
	fill_in(&to, queries[question->kind]);
	query->size--; /* the last line feed */
}
