/*
 * A table of fixed-size rows, numbered from 1 in the order of their arrival and found again by
 * hashing. A row's key is its leading bytes, and must have no padding. Row 0 is all zeroes and
 * stands for "none". Adding a row moves the others, so keep numbers and not pointers.
 */
#pragma once

#include "lib/base/hash.h"

/* Open addressing, from hashes to row numbers. */
struct hash_index {
	struct hash_slot {
		uint32_t hash, row;
	} * slots;
	uint32_t mask, used;
};

/* Fills the empty slot at which a search ended. */
void hash_index_insert(struct hash_index *index, struct hash_slot *slot, uint32_t hash,
		       uint32_t row);
void hash_index_deinit(struct hash_index *index);

/* Visits the slots that may hold `hash`. Unless the body leaves, `slot` ends empty or NULL. */
#define hash_index_probe(slot, index, wanted)                                          \
	for (slot = (index)->slots ? &(index)->slots[(wanted) & (index)->mask] : NULL; \
	     slot && slot->row;                                                        \
	     slot = &(index)->slots[(slot - (index)->slots + 1) & (index)->mask])

struct table {
	void *rows;
	uint32_t count; /* the number of the last row */
	size_t capacity;
	struct hash_index index;
};

/* Zeroed, a table is empty, and has no row 0 until table_init() or its first row. */
#define TABLE(type)                     \
	union {                         \
		struct table table;     \
		struct {                \
			type *rows;     \
			uint32_t count; \
		};                      \
	}

#define table_init(t) table_reserve(&(t)->table, sizeof(*(t)->rows))
#define table_deinit(t) table_release(&(t)->table)

/* The number of the row that starts with *key, or 0. */
#define table_find(t, key) table_lookup(&(t)->table, sizeof(*(t)->rows), key, sizeof(*(key)), false)

/* The same, but adds a missing row, zeroed after its key. */
#define table_intern(t, key) \
	table_lookup(&(t)->table, sizeof(*(t)->rows), key, sizeof(*(key)), true)

/* Adds a row that only its number will find. */
#define table_append(t, row) table_add(&(t)->table, sizeof(*(t)->rows), row, sizeof(*(row)))

/* Lets table_find() see the appended rows too. They must be the last, and each its own key. */
#define table_index_rest(t) table_index_rows(&(t)->table, sizeof(*(t)->rows))

void table_index_rows(struct table *table, size_t row_size);
void table_reserve(struct table *table, size_t row_size);
void table_release(struct table *table);

static ALWAYS_INLINE uint32_t table_add(struct table *table, size_t row_size, const void *key,
					size_t key_size)
{
	if (unlikely(table->count + 1 >= table->capacity))
		table_reserve(table, row_size);

	uint8_t *row = (uint8_t *)table->rows + ++table->count * row_size;

	memcpy(row, key, key_size);
	memset(row + key_size, 0, row_size - key_size);
	return table->count;
}

static ALWAYS_INLINE uint32_t table_lookup(struct table *table, size_t row_size, const void *key,
					   size_t key_size, bool add)
{
	uint32_t hash = hash_bytes(key, key_size);
	struct hash_slot *slot;

	hash_index_probe(slot, &table->index, hash)
		if (slot->hash == hash &&
		    !memcmp((uint8_t *)table->rows + slot->row * row_size, key, key_size))
			return slot->row;
	if (!add)
		return 0;

	uint32_t row = table_add(table, row_size, key, key_size);

	hash_index_insert(&table->index, slot, hash, row);
	return row;
}
