/* The markers of a Firefox profile: moments and stretches of time with named values. */
#pragma once

#include "formats/firefox/stacks.h"

struct marker {
	uint64_t time, duration;
	string_id name; /* in firefox_stacks.strings */
	uint32_t category; /* enum firefox_category */
	uint32_t is_interval;
	uint32_t stack; /* a row of firefox_stacks.stacks, or 0 */

	/* markers_add() fills these in. */
	string_id schema;
	size_t values_start, values_size; /* in markers.values */
};

struct marker_list {
	struct marker *items;
	size_t count, capacity; /* as in a VECTOR */
};

/* What all lists share. Zeroed, it is empty. */
struct markers {
	struct strings schemas; /* each the names of a marker's values, with a NUL after each */
	struct buffer values; /* as members of JSON objects */

	/* Of the next marker. */
	struct buffer names;
	uint32_t count;
	size_t start;
};

void markers_deinit(struct markers *markers);

/* Gives the next marker a value. */
void markers_annotate(struct markers *markers, const char *name, struct bytes text);

void markers_add(struct markers *markers, struct marker_list *list, struct marker marker);

/* The member "markers" of a thread. Times count from `start`. */
void markers_put(const struct markers *markers, const struct marker_list *list, uint64_t start,
		 struct sink *sink);

/* The member "markerSchema" of the profile's "meta". */
void markers_put_schemas(const struct markers *markers, struct buffer *out);
