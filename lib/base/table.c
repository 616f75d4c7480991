/* A table of fixed-size rows, found by hashing. */
#include "lib/base/table.h"

static void place(struct hash_index *index, struct hash_slot entry)
{
	uint32_t at = entry.hash & index->mask;

	while (index->slots[at].row)
		at = (at + 1) & index->mask;
	index->slots[at] = entry;
}

static void grow(struct hash_index *index)
{
	AUTO_FREE struct hash_slot *old = index->slots;
	size_t old_size = old ? (size_t)index->mask + 1 : 0;
	size_t size = old ? old_size * 2 : 16;

	if (size > UINT32_MAX)
		memory_exhausted();
	/* Not calloc(): its fresh pages would fault twice, once read and once written. */
	index->slots = xreallocarray(NULL, size, sizeof(*index->slots));
	memset(index->slots, 0, size * sizeof(*index->slots));
	index->mask = (uint32_t)(size - 1);
	for (size_t i = 0; i < old_size; i++)
		if (old[i].row)
			place(index, old[i]);
}

void hash_index_insert(struct hash_index *index, struct hash_slot *slot, uint32_t hash,
		       uint32_t row)
{
	struct hash_slot entry = { hash, row };

	if (++index->used <= index->mask / 8 * 5) {
		*slot = entry;
		return;
	}
	while (index->used > index->mask / 8 * 5)
		grow(index);
	place(index, entry);
}

void hash_index_deinit(struct hash_index *index)
{
	free(index->slots);
	*index = (struct hash_index){};
}

void table_reserve(struct table *table, size_t row_size)
{
	table->rows = vector_grow(table->rows, &table->capacity, table->count + 2, row_size);
	memset(table->rows, 0, row_size);
}

void table_index_rows(struct table *table, size_t row_size)
{
	for (uint32_t row = table->index.used + 1; row <= table->count; row++) {
		uint32_t hash = hash_bytes((uint8_t *)table->rows + row * row_size, row_size);
		struct hash_slot *slot;

		hash_index_probe(slot, &table->index, hash)
			continue;
		hash_index_insert(&table->index, slot, hash, row);
	}
}

void table_release(struct table *table)
{
	free(table->rows);
	hash_index_deinit(&table->index);
	*table = (struct table){};
}
