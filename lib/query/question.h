/* Turns a question about a store into SQL, by filling in the {holes} of the files in sql/. */
#pragma once

#include "lib/query/engine.h"

enum question_kind { ASK_TOP, ASK_TREND, ASK_GROWTH, ASK_STACKS, ASK_SQL, ASK_COUNT };

#define QUESTION_KEYS_MAX 8

/* In nanoseconds since 1970. `until` is the first moment after it, and 0 leaves an end open. */
struct period {
	uint64_t since, until;
};

/* The samples on one side of a comparison. */
struct selection {
	enum { SELECT_REST, SELECT_PERIOD, SELECT_BUILD, SELECT_LABEL } kind;
	struct period period;
	const char *text; /* the start of a build ID, or KEY=VALUE */
};

struct question {
	enum question_kind kind;
	enum engine_id engine;
	const char *store;
	const char *subject; /* the function of ASK_TREND, or the query of ASK_SQL */

	struct period period;
	const char *event; /* or NULL */
	const char *const *conditions; /* in SQL */
	size_t condition_count;
	char *keys[QUESTION_KEYS_MAX]; /* to group by; the answer calls them key1, key2... */
	size_t key_count;

	bool children; /* a function weighs as much as the stacks that hold it */
	uint64_t step; /* in nanoseconds */
	uint64_t rows; /* for each event; 0 for all */
	struct selection base, new;
};

void question_deinit(struct question *question);

/* Adds the columns or labels.KEY of a list between commas. */
MUST_CHECK struct error *question_add_keys(struct question *question, const char *list);

/* Appends statements that set up views, and one query with no semicolon. */
void question_put_sql(const struct question *question, struct buffer *setup, struct buffer *query);
