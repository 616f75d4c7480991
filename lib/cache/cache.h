/*
 * What is costly to derive, kept on disk from one run to the next. An entry is a few arrays under a
 * key. Nothing here fails: an entry that is cut, damaged or another user's is simply not there.
 */
#pragma once

#include <stdatomic.h>

#include "lib/base/bytes.h"

#define CACHE_PARTS_MAX 12

/* Zeroed, it is switched off. Any thread may use it. */
struct cache {
	char *folder;
	uint64_t limit;
	_Atomic uint64_t written; /* since it was last trimmed */
};

/* As TRACEPIPE_CACHE, XDG_CACHE_HOME and TRACEPIPE_CACHE_SIZE say. `home` may be NULL. */
void cache_init(struct cache *cache, const char *home);
void cache_deinit(struct cache *cache);

/* Zeroed, it is empty. Each part is aligned to 8 bytes, and may not be written to. */
struct cache_entry {
	struct bytes parts[CACHE_PARTS_MAX];
	struct bytes mapping;
};

void cache_entry_deinit(struct cache_entry *entry);

/* An entry that is in no file, with copies of the parts in one mapping. */
void cache_entry_init(struct cache_entry *entry, const struct bytes *parts, size_t count);

/* A key is a file name. It must stand for all that the entry was derived from. */
bool cache_get(const struct cache *cache, const char *key, struct cache_entry *entry);
void cache_put(struct cache *cache, const char *key, const struct bytes *parts, size_t count);

/*
 * Between a part and a VECTOR. One that is borrowed has no capacity, and must not grow. The
 * checksum does not vouch for what wrote an entry, so check the numbers that lead from one part to
 * another.
 */
#define vector_bytes(vector) bytes_of((vector)->items, (vector)->count * sizeof(*(vector)->items))

#define vector_borrow(vector, part)                                       \
	do {                                                              \
		(vector)->items = (void *)(part).data;                    \
		(vector)->count = (part).size / sizeof(*(vector)->items); \
	} while (0)
