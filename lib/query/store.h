/* How a store is laid out: day=YYYY-MM-DD folders of Parquet files. */
#pragma once

#include "lib/query/question.h"

/* The day of the files that belong to no one day. */
#define STORE_ANY_DAY "any"
#define STORE_FILES "/day=*/*.parquet"

static inline bool store_is_url(const char *store)
{
	return strstr(store, "://");
}

/* Whether an engine needs the network for it. */
bool store_is_remote(const char *store);

/* A file, or a pattern for files, may stand in for a store. */
static inline bool store_has_days(const char *store)
{
	return !bytes_end_with(bytes_of_string(store), ".parquet");
}

/* The first and last folder that may hold samples of a period, as YYYY-MM-DD. */
struct day_range {
	char first[11], last[11];
};

struct day_range store_days_of(struct period period);
