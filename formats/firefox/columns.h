/* The Firefox Profiler's tables, which are JSON objects with an array for each column. */
#pragma once

#include "lib/base/sink.h"

/* How the uint32_t of a row is written. Our rows count from 1, and the format's from 0. */
enum column_kind {
	COLUMN_NUMBER,
	COLUMN_NUMBER_OR_NULL, /* 0 is null */
	COLUMN_ROW_OR_NULL,
	COLUMN_ROW_OR_MINUS_ONE,
	COLUMN_CONSTANT, /* every row has `text` */
};

/* A list of these ends with one that has no name. */
struct column {
	const char *name;
	enum column_kind kind;
	size_t offset;
	const char *text;
};

#define COLUMN(name, kind, type, member)           \
	{                                          \
		name, kind, offsetof(type, member) \
	}
#define CONSTANT_COLUMN(name, text)            \
	{                                      \
		name, COLUMN_CONSTANT, 0, text \
	}

struct rows {
	const void *first;
	size_t count, size;
};

#define ROWS_OF_VECTOR(vector) \
	((struct rows){ (vector)->items, (vector)->count, sizeof(*(vector)->items) })
#define ROWS_OF_TABLE(table)                                                       \
	((struct rows){ (table)->count ? (table)->rows + 1 : NULL, (table)->count, \
			sizeof(*(table)->rows) })

/* Opens the table `key` and writes its length and these columns. The caller closes it. */
void columns_open(struct sink *sink, const char *key, struct rows rows,
		  const struct column *columns);

/* Starts a value of a column that the caller writes. The sink may be emptied only here. */
static inline struct buffer *column_next(struct sink *sink, size_t index)
{
	sink_poll(sink);
	if (index)
		buffer_put_byte(&sink->buffer, ',');
	return &sink->buffer;
}

/* All times and lengths of time are milliseconds. */
void put_milliseconds(struct buffer *out, uint64_t nanoseconds);
