/*
 * A file of the cache. It is read as it is, and then its parts are stored with a right checksum, so
 * that they reach the readers of a unit's index and of symbols.
 */
#include "lib/base/cursor.h"
#include "lib/binary/dwarf/unit_index.h"
#include "lib/binary/symtab.h"
#include "tests/fuzz/folder.h"
#include "tests/fuzz/fuzz.h"

static void store_parts(struct cache *cache, struct bytes file, struct bytes *parts)
{
	struct cursor sizes = cursor_over(file, 0, BYTE_ORDER == BIG_ENDIAN), rest = sizes;

	cursor_u64(&sizes); /* the checksum */
	cursor_array(&rest, 1 + CACHE_PARTS_MAX, sizeof(uint64_t));
	for (size_t i = 0; i < CACHE_PARTS_MAX; i++) {
		parts[i] = cursor_bytes(&rest, cursor_u64(&sizes));
		cursor_skip(&rest, -parts[i].size % sizeof(uint64_t));
	}
	cache_put(cache, "entry", parts, CACHE_PARTS_MAX);
}

static void look_up(const struct unit_index *index, const struct ranges *places)
{
	struct debug_frames frames = {};

	vector_for_each(place, places) {
		frames.count = 0;
		unit_index_find(index, place->start, &frames);
		vector_for_each(frame, &frames)
			assert(bytes_of_string(frame->name).size < max(index->text.count, 1) &&
			       bytes_of_string(frame->file).size < max(index->text.count, 1));
	}
	vector_deinit(&frames);
}

static void read_symbols(struct bytes packed, struct bytes text)
{
	CLEANUP(symtab_deinit) struct symtab table = {};
	struct symbol found;

	symtab_unpack(&table, packed, text);
	vector_for_each(symbol, &table.symbols)
		if (symtab_find(&table, symbol->start, &found))
			assert(strlen(found.name) < text.size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cache cache = { folder, UINT64_MAX };
	CLEANUP(cache_entry_deinit) struct cache_entry entry = {};
	CLEANUP(unit_index_deinit) struct unit_index index = {};
	struct bytes parts[CACHE_PARTS_MAX];

	free(put_in_folder("entry.tracepipe", bytes_of(data, size)));
	cache_get(&cache, "entry", &entry);
	cache_entry_deinit(&entry);
	store_parts(&cache, bytes_of(data, size), parts);

	bool is_stored = cache_get(&cache, "entry", &entry);

	for (size_t i = 0; i < CACHE_PARTS_MAX; i++)
		assert(is_stored && bytes_equal(entry.parts[i], parts[i]));
	read_symbols(entry.parts[0], parts[1]);
	if (unit_index_load(&index, &cache, "entry")) {
		look_up(&index, &index.functions);
		look_up(&index, &index.body_ranges);
		look_up(&index, &index.lines.sequences);
		unit_index_lacks_code_of(&index, bytes_of_string("main"));
	}
	return 0;
}
