/* The unwinder that works out a rule once for each location, and then only applies it. */
#pragma once

#include "lib/object/binary.h"
#include "lib/unwind/rule.h"

struct frame_tables {
	bool opened;
	Dwarf_CFI *eh_frame;
};

/* Set `binaries`, and zero the rest. */
struct rule_cache {
	struct binaries *binaries;
	TABLE(struct rule) rules; /* few, since functions have frames of the same shapes */
	MEMO(uint32_t) by_frame, by_location;
	MEMO(struct frame_tables) by_binary;
};

void rule_cache_deinit(struct rule_cache *cache);

uint32_t rule_cache_miss(struct rule_cache *cache, frame_id frame, const struct arch *arch);
enum stack_end rule_cache_step_general(struct rule_cache *cache, frame_id frame,
				       struct unwind_state *state);

/* Moves `state`, which is in `frame`, to the caller and gives STEP_TAKEN; or gives why not. */
static ALWAYS_INLINE enum stack_end rule_cache_step(struct rule_cache *cache, frame_id frame,
						    struct unwind_state *state)
{
	uint32_t *number = memo_at(&cache->by_frame, cache->binaries->model->epoch, frame);

	if (unlikely(!*number))
		*number = rule_cache_miss(cache, frame, state->arch);

	const struct rule *rule = &cache->rules.rows[*number];

	if (likely(rule->end == STEP_TAKEN))
		return rule_step(rule, state);
	return rule->end == RULE_GENERAL ? rule_cache_step_general(cache, frame, state) : rule->end;
}
