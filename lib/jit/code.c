/* The pieces of code that a runtime has compiled. */
#include "lib/jit/code.h"

void jit_codes_deinit(struct jit_codes *codes)
{
	vector_for_each(entry, &codes->entries)
		free(entry->code);
	vector_deinit(&codes->entries);
}

struct jit_code *jit_codes_add(struct jit_codes *codes, const struct jit_code *code)
{
	struct jit_code *copy = xnew(struct jit_code);

	*copy = *code;
	copy->size = min(code->size, UINT64_MAX - code->start);
	vector_push(&codes->entries, (struct jit_entry){ .code = copy });
	codes->sorted = false;
	return copy;
}

static int by_start(const void *a, const void *b)
{
	const struct jit_entry *left = a, *right = b;

	return compare(left->start, right->start);
}

static void sort(struct jit_codes *codes)
{
	uint64_t reach = 0;

	vector_for_each(entry, &codes->entries)
		entry->start = entry->code->start;
	vector_sort(&codes->entries, by_start);
	vector_for_each(entry, &codes->entries)
		entry->reach = reach = max(reach, entry->start + entry->code->size);
	codes->sorted = true;
}

static bool is_later(const struct jit_code *a, const struct jit_code *b)
{
	return a->from != b->from ? a->from > b->from : a->generation > b->generation;
}

struct jit_match jit_codes_find(struct jit_codes *codes, uint64_t address, uint64_t time)
{
	const struct jit_code *last = NULL, *next = NULL;

	if (!codes->sorted)
		sort(codes);
	for (size_t i = vector_count_up_to(&codes->entries, .start, address);
	     i-- && codes->entries.items[i].reach > address;) {
		const struct jit_code *code = codes->entries.items[i].code;

		if (address - code->start >= code->size)
			continue;
		if (code->from <= time && (!last || is_later(code, last)))
			last = code;
		if (code->from > time && (!next || is_later(next, code)))
			next = code;
	}

	uint64_t until = next ? next->from : JIT_FOR_EVER;

	if (last && time < last->until)
		return (struct jit_match){ last, last->from, min(until, last->until) };

	uint64_t vacated = last ? last->until : 0;
	uint64_t expected = next ? until - min(until, JIT_REPORTING_DELAY) : JIT_FOR_EVER;

	if (next && time >= expected)
		return (struct jit_match){ next, max(vacated, expected), until };
	return (struct jit_match){ NULL, vacated, expected };
}
