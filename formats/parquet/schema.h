/* The description of a Parquet table. The numbers here are those of parquet.thrift. */
#pragma once

#include "formats/parquet/thrift.h"

#define PARQUET_DEPTH_MAX 3

enum parquet_repetition { PARQUET_REQUIRED, PARQUET_OPTIONAL, PARQUET_REPEATED };

enum parquet_kind {
	PARQUET_INT32,
	PARQUET_INT64,
	PARQUET_TIMESTAMP, /* microseconds, in UTC */
	PARQUET_STRING,

	/* These have children. */
	PARQUET_GROUP,
	PARQUET_MAP,
	PARQUET_LIST,
};

/* A schema is an array of these, each before its children. The first is the root. */
struct parquet_node {
	const char *name;
	enum parquet_kind kind;
	enum parquet_repetition repetition;
	unsigned int children;
};

/* A leaf of the schema. */
struct parquet_column {
	const char *path[PARQUET_DEPTH_MAX];
	unsigned int depth;
	enum parquet_kind kind;
	bool repeats; /* it is in a list or a map, which may be empty */
	bool may_be_absent; /* so it is, or it is optional; never both */
};

struct parquet_schema {
	const struct parquet_node *nodes;
	size_t node_count;
	VECTOR(struct parquet_column) columns;
};

/* The nodes stay the caller's. */
void parquet_schema_init(struct parquet_schema *schema, const struct parquet_node *nodes);
void parquet_schema_deinit(struct parquet_schema *schema);

/* Appends a SchemaElement for each node. */
void parquet_schema_put(const struct parquet_schema *schema, struct buffer *out);

/* The number of the Type in which values of a kind are stored. */
unsigned int parquet_type_of(enum parquet_kind kind);
