/*
 * A table of byte strings, numbered from 1 in the order of their arrival. Number 0 is the empty
 * string. Each is followed by a NUL, and stays where it is until strings_deinit().
 */
#pragma once

#include "lib/base/table.h"

typedef uint32_t string_id;

/* Zeroed, it is empty. */
struct strings {
	VECTOR(struct bytes) all;
	VECTOR(uint8_t *) blocks;
	size_t block_left;
	uint8_t *block_at;
	size_t size; /* of all the strings together */
	struct hash_index index;
};

void strings_deinit(struct strings *strings);

string_id strings_intern(struct strings *strings, struct bytes text);

/* 0 if the table does not have it. */
string_id strings_find(const struct strings *strings, struct bytes text);

/* Adds a string that only its number will find. */
string_id strings_append(struct strings *strings, struct bytes text);

static inline uint32_t strings_count(const struct strings *strings)
{
	return (uint32_t)strings->all.count;
}

static inline struct bytes strings_get(const struct strings *strings, string_id id)
{
	return id ? strings->all.items[id - 1] : bytes_of("", 0);
}

static inline const char *strings_text(const struct strings *strings, string_id id)
{
	return (const char *)strings_get(strings, id).data;
}
