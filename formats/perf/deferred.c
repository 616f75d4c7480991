/* User call chains that come after their samples. */
#include "formats/perf/deferred.h"

#include "lib/base/buffer.h"

#define FORGOTTEN_MIN 1024

void deferred_chains_deinit(struct deferred_chains *chains)
{
	for (uint32_t row = 1; row <= chains->all.count; row++)
		bytes_free(chains->all.rows[row].words);
	table_deinit(&chains->all);
}

void deferred_chains_add(struct deferred_chains *chains, struct cursor body)
{
	uint64_t cookie = cursor_u64(&body);
	struct bytes words = bytes_clone(cursor_array(&body, cursor_u64(&body), 8));
	uint32_t row = table_intern(&chains->all, &cookie);

	for (size_t at = 0; at < words.size; at += 8)
		store_le64((uint8_t *)words.data + at, load_u64(words.data + at, body.big_endian));
	bytes_free(chains->all.rows[row].words);
	chains->all.rows[row].words = words;
}

static void compact(struct deferred_chains *chains)
{
	struct deferred_chains old = *chains;

	*chains = (struct deferred_chains){};
	for (uint32_t from = 1; from <= old.all.count; from++) {
		if (!old.all.rows[from].words.data)
			continue;

		uint32_t to = table_intern(&chains->all, &old.all.rows[from].cookie);

		chains->all.rows[to] = old.all.rows[from];
	}
	table_deinit(&old.all);
}

void deferred_chains_forget(struct deferred_chains *chains, struct cursor body)
{
	uint64_t cookie = cursor_u64(&body);
	uint32_t row = table_find(&chains->all, &cookie);

	if (!row)
		return;
	bytes_free(chains->all.rows[row].words);
	chains->all.rows[row].words = (struct bytes){};
	if (++chains->forgotten > FORGOTTEN_MIN + chains->all.count / 2)
		compact(chains);
}

const struct deferred_chain *deferred_chains_find(struct deferred_chains *chains, uint64_t cookie)
{
	uint32_t row = table_find(&chains->all, &cookie);

	return row && chains->all.rows[row].words.data ? &chains->all.rows[row] : NULL;
}
