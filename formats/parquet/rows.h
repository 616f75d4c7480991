/* The table of samples: one row group, as it is gathered, and how its columns are written. */
#pragma once

#include "formats/parquet/file.h"
#include "lib/profile/calltree.h"

#define ROW_NO_TIME INT64_MIN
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

struct row {
	struct row_key {
		int64_t time; /* in microseconds */
		uint32_t source, process, place;
		node_id stack;
		string_id stack_end;
		uint32_t zero;
	} key;
	uint64_t samples, weight;
};

/* Zeroed, there are none. */
struct rows {
	TABLE(struct row) all;
	TABLE(struct row_source) sources;
	TABLE(struct row_process) processes;
	TABLE(struct row_place) places;
	struct strings dictionaries[DICTIONARY_COUNT];
	struct strings label_sets; /* each holds the string_id of every key, then of every value */
	struct calltree stacks; /* without threads' names */
};

extern const struct parquet_node rows_schema[];

void rows_deinit(struct rows *rows);

/* Writes them as one row group. There must be some. */
void rows_write(const struct rows *rows, struct parquet_file *file);
