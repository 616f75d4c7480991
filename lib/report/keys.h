/* What a report's rows are told apart by. */
#pragma once

#include "lib/base/error.h"
#include "lib/model/stack.h"

/* A function at a frame: the real one or an inlined one, and a line in it. */
struct key_subject {
	frame_id frame;
	struct source_frame source;
};

/* One of its functions is set, or none for a field of the event. */
struct sort_key {
	const char *name, *heading;
	bool is_number; /* in decimal, or empty */
	void (*put_place)(const struct model *model, const struct key_subject *place,
			  struct buffer *out);
	void (*put_sample)(const struct record *record, struct buffer *out);
};

/* Zeroed, it is empty. */
struct sort_keys {
	VECTOR(struct sort_key) all;
	struct strings names;
	bool has_place, needs_names, has_symbol, has_more_than_thread;
};

void sort_keys_deinit(struct sort_keys *keys);

/* Adds the keys of a list with commas. A name that is no key is taken for a field. */
MUST_CHECK struct error *sort_keys_parse(struct sort_keys *keys, const char *list);

/* Fails if no event has one of the fields. Else notes which fields are numbers. */
MUST_CHECK struct error *sort_keys_bind(struct sort_keys *keys, const struct model *model);

/* Each appends the values of its keys, in their order, with a NUL after each. */
void sort_keys_put_place(const struct sort_keys *keys, const struct model *model,
			 const struct key_subject *place, struct buffer *out);
void sort_keys_put_sample(const struct sort_keys *keys, const struct record *record,
			  struct buffer *out);

/* Whether a function's name is `wanted`, or matches it as a glob. */
bool function_matches(const char *wanted, const char *name);
