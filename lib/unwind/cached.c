/* Finds the call-frame information of a location, and caches its rule. */
#include "lib/unwind/cached.h"

/* The dynamic linker's entry code has no call-frame information, and is no longer than this. */
#define ENTRY_CODE_SIZE 128

void rule_cache_deinit(struct rule_cache *cache)
{
	for (size_t i = 0; i < cache->by_binary.memo.count; i++)
		dwarf_cfi_end(cache->by_binary.slots[i].eh_frame);
	memo_deinit(&cache->by_binary);
	memo_deinit(&cache->by_location);
	memo_deinit(&cache->by_frame);
	table_deinit(&cache->rules);
}

/* The caller frees the row. */
static Dwarf_Frame *row_at(struct rule_cache *cache, struct binary *binary, uint64_t vaddr)
{
	struct frame_tables *tables = memo_at(&cache->by_binary, 0, binary->id);
	Dwarf_Frame *row;

	if (!tables->opened)
		*tables = (struct frame_tables){ true, dwarf_getcfi_elf(binary->file->elf) };
	return dwarf_cfi_addrframe(tables->eh_frame, vaddr, &row) ? NULL : row;
}

static bool is_entry_code(struct rule_cache *cache, struct binary *binary, uint64_t vaddr)
{
	uint64_t entry = binary->file->header.e_entry;

	if (!entry || vaddr - entry >= ENTRY_CODE_SIZE)
		return false;

	AUTO_FREE Dwarf_Frame *row = row_at(cache, binary, entry);

	return !row;
}

static enum stack_end find_row(struct rule_cache *cache, frame_id frame, const struct arch *arch,
			       Dwarf_Frame **row)
{
	const struct model *model = cache->binaries->model;
	const struct object *object = model_frame_object(model, frame);
	uint64_t vaddr;

	if (!object)
		return STACK_END_NO_FILE;

	struct binary *binary = binaries_get(cache->binaries, object);

	if (binary->status == BINARY_MISSING)
		return STACK_END_NO_FILE;
	if (binary->status == BINARY_WRONG_BUILD)
		return STACK_END_WRONG_BUILD;
	if (binary->arch != arch ||
	    !binary_vaddr(binary, model_frame_location(model, frame)->key.offset, &vaddr))
		return STACK_END_NO_CFI;
	*row = row_at(cache, binary, vaddr);
	if (*row)
		return STEP_TAKEN;
	return is_entry_code(cache, binary, vaddr) ? STACK_END_ROOT : STACK_END_NO_CFI;
}

uint32_t rule_cache_miss(struct rule_cache *cache, frame_id frame, const struct arch *arch)
{
	const struct model *model = cache->binaries->model;
	uint32_t *number = memo_at(&cache->by_location, model->epoch,
				   model_frame(model, frame)->location);

	if (!*number) {
		AUTO_FREE Dwarf_Frame *row = NULL;
		enum stack_end end = find_row(cache, frame, arch, &row);
		struct rule rule = end ? (struct rule){ .end = (uint8_t)end } :
					 rule_reduce(row, arch);

		*number = table_intern(&cache->rules, &rule);
	}
	return *number;
}

enum stack_end rule_cache_step_general(struct rule_cache *cache, frame_id frame,
				       struct unwind_state *state)
{
	AUTO_FREE Dwarf_Frame *row = NULL;
	enum stack_end end = find_row(cache, frame, state->arch, &row);

	return end ? end : rule_step_general(row, state);
}
