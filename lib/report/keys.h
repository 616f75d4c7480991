/* What a report's rows are told apart by: a list of fields. */
#pragma once

#include "lib/field/field.h"

struct sort_key {
	struct field field;
	const char *heading;
	bool is_number; /* in decimal, or empty */
	bool is_shortened; /* a path, of which only the last parts are shown */
};

/* Zeroed, it is empty. */
struct sort_keys {
	VECTOR(struct sort_key) all;
	uint64_t quantum; /* the length of a slice of time; set it if there is a `time` */
	size_t time; /* which key that is, from 1; or 0 */
	bool lacked_time; /* in some sample */
	bool has_frame, needs_names, has_symbol; /* true of some key */
	bool has_more_than_thread; /* some key can differ between the samples of one thread */
};

void sort_keys_deinit(struct sort_keys *keys);

/* Adds the keys of a list with commas. A name that the table lacks is an event's own field. */
MUST_CHECK struct error *sort_keys_parse(struct sort_keys *keys, const char *list);

/* Fails if no event has one of the fields. Else notes which are numbers. */
MUST_CHECK struct error *sort_keys_bind(struct sort_keys *keys, const struct model *model);

static inline bool sort_key_is_of_frame(const struct sort_key *key)
{
	return key->field.kind->basis == BASIS_FRAME;
}

static inline bool sort_key_is_time(const struct sort_keys *keys, const struct sort_key *key)
{
	return (size_t)(key - keys->all.items) + 1 == keys->time;
}

static inline bool sort_keys_are_time(const struct sort_keys *keys)
{
	return keys->time && keys->all.count == 1;
}

#define SLICE_NONE UINT64_MAX

/* When the sample's slice of time starts: 0 if time is no key, and SLICE_NONE if it has none. */
uint64_t sort_keys_slice(struct sort_keys *keys, const struct model *model,
			 const struct record *record);
void sort_keys_put_slice(const struct sort_keys *keys, uint64_t slice, struct buffer *out);

/* Each appends the values of its keys, but for time, in their order, with a NUL after each. */
void sort_keys_put_function(struct sort_keys *keys, const struct model *model,
			    const struct frame_function *function, struct buffer *out);
void sort_keys_put_sample(struct sort_keys *keys, const struct model *model,
			  const struct record *record, struct buffer *out);
