/* Walks frames of the usual shape, on little-endian 64-bit machines. */
#include "lib/unwind/quick.h"

#define SET_BITS 12 /* a set is two entries, and one cache line */
#define WORD 8

enum quick_method { QUICK_DECLINE, QUICK_NO_FRAME, QUICK_END, QUICK_FROM_SP, QUICK_FROM_FP };

struct quick_entry {
	uint64_t address, stamp;
	frame_id frame;
	int32_t cfa_offset;
	int16_t pc_offset, fp_offset; /* from the frame address; 0 if it was not saved */
	uint8_t method; /* enum quick_method */
	uint8_t end; /* enum stack_end */
};

void quick_walker_deinit(struct quick_walker *walker)
{
	free(walker->entries);
}

/* A dump is read once, so its lines need not push the tables out of the cache. */
void quick_prefetch(const struct quick_walker *walker, const struct unwind_state *state)
{
	for (size_t at = 0; at < min(state->dump.size, 512); at += 64)
		__builtin_prefetch(state->dump.data + at, 0, 0);
	for (size_t i = 0; i < walker->trail_size; i++) {
		uint64_t at = walker->trail[i] - state->dump_start;

		if (at < state->dump.size)
			__builtin_prefetch(state->dump.data + at, 0, 0);
	}
}

static bool is_near(const struct saved_register *slot)
{
	return slot->offset < 0 && slot->offset >= INT16_MIN;
}

static void abridge(struct quick_entry *entry, const struct rule *rule, const struct arch *arch)
{
	const struct saved_register *pc = rule_slot(rule, rule->return_register);
	const struct saved_register *fp = rule_slot(rule, arch->fp);

	/* A signal trampoline in the vDSO can be passed without its file. */
	if (rule->method == RULE_NONE && rule->end != STACK_END_NO_FILE) {
		entry->method = QUICK_END;
		entry->end = rule->end;
	}
	if (rule->method != RULE_PLAIN || !pc || !is_near(pc) || (fp && !is_near(fp)) ||
	    (rule->cfa_register != arch->sp && rule->cfa_register != arch->fp))
		return;
	entry->method = rule->cfa_register == arch->sp ? QUICK_FROM_SP : QUICK_FROM_FP;
	entry->cfa_offset = rule->cfa_offset;
	entry->pc_offset = (int16_t)pc->offset;
	entry->fp_offset = (int16_t)(fp ? fp->offset : 0);
}

static void fill(struct quick_entry *entry, struct stepper *stepper,
		 const struct unwind_state *state, uint64_t pc)
{
	if (!unwind_returns_to_code(state, pc)) {
		*entry = (struct quick_entry){ pc, state->space->stamp, .method = QUICK_NO_FRAME,
					       .end = STACK_END_BAD_ADDRESS };
		return;
	}

	struct frame frame = { pc, .mode = MODE_USER, .origin = FRAME_CFI, .is_return = true };
	frame_id id = model_resolve_uncached(stepper->binaries->model, state->space, frame);

	*entry = (struct quick_entry){ pc, state->space->stamp, id };
	abridge(entry, stepper_rule(stepper, id, state), state->arch);
}

static ALWAYS_INLINE const struct quick_entry *look_up(struct quick_walker *walker,
						       struct stepper *stepper,
						       const struct unwind_state *state,
						       uint64_t pc)
{
	uint64_t stamp = state->space->stamp, hash = (pc + (stamp << 20)) * 0x9e3779b97f4a7c15;
	struct quick_entry *set = &walker->entries[2 * (hash >> (64 - SET_BITS))];
	struct quick_entry *entry = &set[set[1].address == pc && set[1].stamp == stamp];

	if (unlikely(entry->address != pc || entry->stamp != stamp)) {
		set[1] = set[0];
		fill(entry, stepper, state, pc);
	}
	return entry;
}

static bool suits(const struct unwind_state *state)
{
	const struct arch *arch = state->arch;

	return state->pc_is_return && state->origin == FRAME_CFI && arch->word_size == WORD &&
	       !state->big_endian && !arch->frames->cfa_bias && state->dump.size >= WORD &&
	       unwind_knows(state, arch->fp);
}

static void renew(struct quick_walker *walker)
{
	size_t size = 2 * sizeof(struct quick_entry) << SET_BITS;

	if (!walker->entries && !(walker->entries = aligned_alloc(64, size)))
		memory_exhausted();
	memset(walker->entries, 0, size);
}

enum stack_end quick_walk(struct quick_walker *walker, struct stepper *stepper,
			  const struct unwind_state *state, struct stack_builder *builder,
			  uint64_t max_stack)
{
	if (!suits(state))
		return STACK_END_NONE;
	if (epoch_has_changed(&walker->epoch, stepper->binaries->model->epoch))
		renew(walker);

	/* The pointers count from the start of the dump. */
	const uint64_t start = state->dump_start, last = state->dump.size - WORD;
	const uint64_t code_mask = state->code_mask;
	const uint8_t *dump = state->dump.data;
	uint64_t sp = unwind_sp(state) - start, pc = state->pc;
	uint64_t fp = state->registers.values[state->arch->fp] - start;
	size_t depth = builder->frames.count, steps = 0;
	size_t limit = min(max_stack, depth + last / WORD + 2);
	enum stack_end end = STACK_END_NONE;

	vector_reserve(&builder->frames, limit);
	while (!end && depth < limit) {
		const struct quick_entry *entry = look_up(walker, stepper, state, pc);

		builder->frames.items[depth++] = entry->frame;
		if (unlikely(entry->method <= QUICK_END)) {
			end = entry->end;
			depth -= entry->method == QUICK_NO_FRAME;
			break;
		}

		uint64_t cfa = (entry->method == QUICK_FROM_FP ? fp : sp) + entry->cfa_offset;
		uint64_t pc_at = cfa + entry->pc_offset, fp_at = cfa + entry->fp_offset;

		if (unlikely((int64_t)cfa <= (int64_t)sp || (int64_t)pc_at < 0 || sp > last))
			break;
		if (unlikely(pc_at > last)) {
			end = STACK_END_DUMP_TOO_SHORT;
			break;
		}
		if (entry->fp_offset) {
			if (unlikely(fp_at > last))
				break;
			fp = load_le64(dump + fp_at) - start;
		}
		walker->trail[steps++ % QUICK_TRAIL_MAX] = start + pc_at;
		pc = load_le64(dump + pc_at) & code_mask;
		sp = cfa;
		if (unlikely(!pc))
			end = STACK_END_ROOT;
		else if (unlikely(depth == max_stack))
			end = unwind_returns_to_code(state, pc) ? STACK_END_MAX_STACK :
								  STACK_END_BAD_ADDRESS;
	}
	walker->trail_size = min(steps, QUICK_TRAIL_MAX);
	if (end)
		builder->frames.count = depth;
	return end;
}
