/* The programs that run our SQL. A new one is a row in engine.c and a file in sql/. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/error.h"

enum engine_id { ENGINE_DUCKDB, ENGINE_SPARK, ENGINE_COUNT };

struct engine {
	const char *program, *advice; /* on how to get it */
	const char *setup; /* SQL that defines the view `stored` */
	const char *keep; /* starts a statement that works a result out once, and names it */
	const char *wide_weight; /* the column, in a type whose sums do not overflow */
	const char *row_as_json; /* of the subquery `answer_row` */

	/* Appends a literal, which is that text and nothing else, whatever it holds. */
	void (*put_string)(struct buffer *sql, struct bytes text);
	/* Appends a character of a path that would otherwise be a wildcard. */
	void (*put_plain)(struct buffer *pattern, char wildcard);
};

extern const struct engine engines[ENGINE_COUNT];

struct engine_job {
	enum engine_id engine;
	const char *master; /* Spark's; NULL for this machine's cores */
	bool may_download; /* DuckDB's extension for a URL */
	const char *setup, *query; /* statements, and then one without a semicolon */
};

/* Appends the engine's output, in which each row of the answer is a line with a JSON object. */
MUST_CHECK struct error *engine_run(const struct engine_job *job, struct buffer *output);
