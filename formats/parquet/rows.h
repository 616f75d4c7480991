/* The table of samples: one row group, as it is gathered, and how its columns are written. */
#pragma once

#include "formats/parquet/file.h"
#include "lib/profile/calltree.h"

#define ROW_NO_PID INT32_MIN

/* Each of these columns has a dictionary. Except in labels, string 0 is a null. */
enum dictionary {
	DICTIONARY_HOST,
	DICTIONARY_LABEL_KEY,
	DICTIONARY_LABEL_VALUE,
	DICTIONARY_COMM,
	DICTIONARY_EVENT,
	DICTIONARY_SYM,
	DICTIONARY_DSO,
	DICTIONARY_BUILD_ID,
	DICTIONARY_EXE_BUILD_ID,
	DICTIONARY_STACK_END,
	DICTIONARY_COUNT,
};

/* Samples are added up by a small key, so what many share has a number of its own. */
struct row_source {
	string_id host, event;
	string_id labels; /* in rows.label_sets */
	uint32_t zero;
};

struct row_process {
	int32_t pid;
	string_id comm, exe_build_id;
	uint32_t zero;
};

struct row_place {
	string_id sym, dso, build_id;
	uint32_t zero;
};

/* What a row says of its samples, apart from their code. */
struct row_context {
	int64_t time; /* in microseconds, or PARQUET_NULL */
	uint32_t source, process;
};

struct row_key {
	uint32_t context, place;
	node_id stack;
	string_id stack_end;
};

struct row_sums {
	uint64_t samples, weight;
};

/* Zeroed, there are none. */
struct rows {
	TABLE(struct row_key) keys;
	MEMO(struct row_sums) sums; /* by row, with epoch 0 */
	MEMO(uint32_t) newest; /* by stack, likewise: the last row that was added for it */

	TABLE(struct context_entry {
		struct row_context key;
		uint32_t first_row;
	}) contexts;
	uint32_t last_context;
	TABLE(struct row_source) sources;
	TABLE(struct row_process) processes;
	TABLE(struct row_place) places;
	struct strings dictionaries[DICTIONARY_COUNT];
	struct strings label_sets; /* each holds the string_id of every key, then of every value */
	struct calltree stacks; /* without threads' names */
};

extern const struct parquet_node rows_schema[];

void rows_deinit(struct rows *rows);

/*
 * Adds a sample to the row that has this context and the rest of this key. If it `is_alone`, as all
 * must then be, it gets a row of its own.
 */
void rows_add(struct rows *rows, struct row_context context, struct row_key key, uint64_t weight,
	      bool is_alone);

static inline const struct row_context *rows_context(const struct rows *rows, uint32_t row)
{
	return &rows->contexts.rows[rows->keys.rows[row].context].key;
}

/* Writes them as one row group. There must be some. */
void rows_write(const struct rows *rows, struct parquet_file *file);
