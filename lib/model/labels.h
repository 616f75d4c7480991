/* What the user says about a recording, as in service=web. */
#pragma once

#include "lib/base/bytes.h"
#include "lib/base/memory.h"

#define LABELS_MAX 256

struct key_value {
	char *key, *value;
};

/* In the order of their keys, each of which is there once. Zeroed, there are none. */
struct labels {
	struct key_value *items;
	size_t count, capacity; /* as in a VECTOR */
};

void labels_deinit(struct labels *labels);

/* Adds a label, or replaces its value. False if that would make more than LABELS_MAX. */
bool labels_set(struct labels *labels, struct bytes key, struct bytes value);
bool labels_set_all(struct labels *labels, const struct labels *more);

/* NULL if there is no such label. */
const char *labels_get(const struct labels *labels, const char *key);
