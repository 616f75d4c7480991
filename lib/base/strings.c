/* A table of byte strings. */
#include "lib/base/strings.h"

#define BLOCK_SIZE KIB(64)

void strings_deinit(struct strings *strings)
{
	vector_for_each(block, &strings->blocks)
		free(*block);
	vector_deinit(&strings->blocks);
	vector_deinit(&strings->all);
	hash_index_deinit(&strings->index);
	*strings = (struct strings){};
}

string_id strings_append(struct strings *strings, struct bytes text)
{
	if (text.size >= strings->block_left) {
		/* Blocks start small, since there may be thousands of tables. */
		strings->block_left = max(min(strings->size + 512, BLOCK_SIZE), text.size + 1);
		strings->block_at = xmalloc(strings->block_left);
		vector_push(&strings->blocks, strings->block_at);
	}
	if (text.size)
		memcpy(strings->block_at, text.data, text.size);
	strings->block_at[text.size] = '\0';
	vector_push(&strings->all, bytes_of(strings->block_at, text.size));
	strings->block_at += text.size + 1;
	strings->block_left -= text.size + 1;
	strings->size += text.size;
	return strings_count(strings);
}

static struct hash_slot *search(const struct strings *strings, struct bytes text, uint32_t hash)
{
	struct hash_slot *slot;

	hash_index_probe(slot, &strings->index, hash)
		if (slot->hash == hash && bytes_equal(strings_get(strings, slot->row), text))
			break;
	return slot;
}

string_id strings_find(const struct strings *strings, struct bytes text)
{
	const struct hash_slot *slot = search(strings, text, hash_bytes(text.data, text.size));

	return slot ? slot->row : 0;
}

string_id strings_intern(struct strings *strings, struct bytes text)
{
	if (!text.size)
		return 0;

	uint32_t hash = hash_bytes(text.data, text.size);
	struct hash_slot *slot = search(strings, text, hash);

	if (slot && slot->row)
		return slot->row;

	string_id id = strings_append(strings, text);

	hash_index_insert(&strings->index, slot, hash, id);
	return id;
}
