/* Reads the rows that an engine gives: a JSON object on each line. */
#pragma once

#include "lib/base/buffer.h"

struct answer_cell {
	struct bytes name; /* as JSON spells it, like the value */
	struct bytes value;
	enum answer_type { ANSWER_NULL, ANSWER_NUMBER, ANSWER_STRING, ANSWER_OTHER } type;
};

struct answer_row {
	struct answer_cell *items;
	size_t count, capacity; /* as in a VECTOR */
};

/*
 * Splits an object into its members, or an array into its items, which point into `json`. Nested
 * values are passed over without recursion, so no depth is too much. False if it is neither.
 */
bool answer_split(struct bytes json, struct answer_row *row);

/* Appends the text of a JSON string, or any other value as it is. */
void answer_put_text(struct buffer *out, struct bytes json);
