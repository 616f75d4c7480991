/* Follows packed rules from frame to frame, as lib/unwind/stepper.c follows whole ones. */
#pragma once

#include "lib/kernel_unwind/areas.bpf.h"

#define WORD 8
#define GO_INTERRUPT_FRAME_SIZE 16 /* as in lib/unwind/go.c */
#define FRAME_SIZE_MAX (1 << 20) /* as in lib/unwind/fallback.c */

/* ---- Finding the rule ---- */

static __always_inline bool report_miss(struct walk *walk, __u64 address, enum lookup lookup)
{
	walk->report.flags |= REPORT_LACKS_RULES;
	walk->report.miss = (struct report_miss){ walk->area.file, address,
						  address - walk->area.base, lookup };
	return false;
}

/* The last row of a chunk that starts at or before an offset. The first starts at 0. */
__noinline __u32 find_row(__u32 first, __u32 count, __u32 offset)
{
	const struct shared_memory *memory = shared_memory();
	__u32 wanted = offset << RULE_BITS | (RULES_MAX - 1);

	if (!memory)
		return 0;
	/* With no branch on what a row holds, the verifier has one path to follow. */
	for (int step = 0; step < CHUNK_BITS && count > 1; step++) {
		__u32 half = count / 2;
		__u64 is_after = ((__u64)wanted - memory->rows[(first + half) % ROWS_MAX]) >> 32;

		barrier_var(is_after);
		first += half & ~(__u32)is_after;
		count -= half;
	}
	return memory->rows[first % ROWS_MAX];
}

static __always_inline bool find_row_rule(struct walk *walk, __u64 address)
{
	const struct shared_memory *memory = shared_memory();
	struct native_walk *native = &walk->native;
	__u64 offset = address - walk->area.base;
	__u32 binary = walk->area.binary;
	struct recent_row *recent =
		&walk->recent_rows[mix(binary, offset) >> (64 - RECENT_ROW_BITS)];

	if (!memory)
		return false;
	if (recent->offset != offset || recent->binary != binary ||
	    recent->generation != native->generation) {
		struct chunk_key key = { binary, offset >> CHUNK_BITS };
		const struct chunk_entry *chunk = bpf_map_lookup_elem(&chunks, &key);

		if (!chunk)
			return report_miss(walk, address, LOOKUP_ROW);

		__u32 row = find_row(chunk->first_row, chunk->row_count, offset % CHUNK_SIZE);

		/* An offset past 4 GiB is kept under no binary, so that none below can match it. */
		*recent = (struct recent_row){ native->generation, offset,
					       offset >> 32 ? BINARY_OF_JIT : binary,
					       row % RULES_MAX };
	}
	native->rule = memory->rules[recent->rule % RULES_MAX];
	return true;
}

/* NULL, and a miss, if the recorder has yet to give it. */
static __always_inline const struct packed_rule *find_place(struct walk *walk, __u64 address,
							    bool is_return)
{
	struct place_key key = { address - walk->area.base, walk->area.binary,
				 is_return ? LOOKUP_RETURN_PLACE : LOOKUP_PLACE };
	const struct packed_rule *rule = walk->area.is_known ? bpf_map_lookup_elem(&places, &key) :
							       NULL;

	if (!rule)
		report_miss(walk, address, key.lookup);
	return rule;
}

/* Sets walk->native.rule for an address in walk->area. False if the maps do not have it yet. */
__noinline int find_rule(struct walk *walk, __u64 address)
{
	if (!walk)
		return false;

	struct native_walk *native = &walk->native;

	if (!walk->area.is_known)
		return report_miss(walk, address, LOOKUP_ROW);
	if (walk->area.binary == BINARY_OF_JIT) {
		walk->report.flags |= REPORT_MET_JIT;
		native->rule = (struct packed_rule){ .method = PACKED_FRAME_POINTER,
						     .end = settings.values.no_cfi };
		return true;
	}
	if (!find_row_rule(walk, address))
		return false;
	if (native->rule.method != PACKED_BY_PLACE)
		return true;

	const struct packed_rule *rule = find_place(walk, address, native->pc_is_return);

	if (!rule)
		return false;
	native->rule = *rule;
	return true;
}

/* ---- The ways to a caller. Each is false if it does not lead there. ---- */

static __always_inline bool read_word(__u64 address, __u64 *word)
{
	return !bpf_probe_read_user(word, WORD, (void *)address);
}

/* Whether the register's value is there to be used. */
__noinline int fetch(struct tracked_register *tracked)
{
	if (!tracked)
		return false;
	if (tracked->state == REGISTER_IN_SLOT)
		tracked->state = read_word(tracked->value, &tracked->value) ? REGISTER_HELD :
									      REGISTER_LOST;
	return tracked->state == REGISTER_HELD;
}

__noinline int step_plain(struct native_walk *native)
{
	if (!native)
		return false;

	const struct packed_rule *rule = &native->rule;
	struct tracked_register *base =
		&native->tracked[rule->method == PACKED_FROM_FP ? TRACKED_FP : TRACKED_BASE];
	__u64 cfa = native->sp;

	if (rule->method != PACKED_FROM_SP) {
		if (!fetch(base))
			return false;
		cfa = base->value;
	}
	cfa += rule->cfa_offset;
	for (int i = 0; i < TRACKED_COUNT; i++) {
		__u64 slot = cfa + rule->slots[i];

		/* A slot below the stack pointer has been popped, so the register has its value. */
		if (rule->saved & 1 << i && slot >= native->floor)
			native->tracked[i] = (struct tracked_register){ slot, REGISTER_IN_SLOT };
	}
	if (cfa < native->sp || !fetch(&native->tracked[TRACKED_RETURN]))
		return false;
	native->pc = native->tracked[TRACKED_RETURN].value;
	native->sp = cfa;
	native->origin = rule->origin;
	return true;
}

/* Go's signal handler has made it look as if the interrupted instruction had made a call. */
static __always_inline void leave_go_interrupt(struct native_walk *native)
{
	native->pc_is_return = false;
	if (settings.call_pushes)
		return;
	native->tracked[TRACKED_RETURN] = (struct tracked_register){ native->sp, REGISTER_IN_SLOT };
	native->sp += GO_INTERRUPT_FRAME_SIZE;
}

/* A guess must lead to executable memory. */
static __always_inline bool arrive(struct walk *walk, __u64 pc, __u64 sp)
{
	if (!enter_area(walk, (pc & settings.code_mask) - 1))
		return false;
	walk->native.pc = pc;
	walk->native.sp = sp;
	walk->native.origin = settings.values.by_frame_pointer;
	return true;
}

static __always_inline bool step_frameless(struct walk *walk)
{
	struct tracked_register *link = &walk->native.tracked[TRACKED_RETURN];
	__u64 sp = walk->native.sp + walk->native.rule.cfa_offset;

	if (settings.call_pushes)
		return arrive(walk, user_word(sp), sp + WORD);
	return fetch(link) && arrive(walk, link->value, sp);
}

static __always_inline bool step_frame_pointer(struct walk *walk)
{
	struct native_walk *native = &walk->native;

	if (!fetch(&native->tracked[TRACKED_FP]))
		return false;

	__u64 fp = native->tracked[TRACKED_FP].value;

	if (fp - native->sp > FRAME_SIZE_MAX || fp % WORD)
		return false;
	native->tracked[TRACKED_FP].state = REGISTER_IN_SLOT;
	native->tracked[TRACKED_BASE].state = REGISTER_LOST;
	native->sp_is_least = settings.record_is_anywhere;
	return arrive(walk, user_word(fp + WORD), fp + 2 * WORD);
}

__noinline int step_by_guess(struct walk *walk)
{
	if (!walk)
		return false;
	return (walk->native.rule.method == PACKED_FRAMELESS && step_frameless(walk)) ||
	       step_frame_pointer(walk);
}

__noinline int step_signal_frame(struct native_walk *native)
{
	if (!native)
		return false;

	const volatile struct register_words *words = &settings.in_signal_frame;
	__u64 frame = native->sp, sp;

	if (!read_word(frame + WORD * words->pc, &native->pc) ||
	    !read_word(frame + WORD * words->sp, &sp))
		return false;
	for (int i = 0; i < TRACKED_COUNT; i++)
		native->tracked[i] = (struct tracked_register){ frame + WORD * words->tracked[i],
								REGISTER_IN_SLOT };
	/* The handler ran on an alternate stack. */
	if (sp <= frame)
		native->floor = sp;
	native->sp = sp;
	native->sp_is_least = native->pc_is_return = false;
	native->origin = settings.values.by_rule;
	return true;
}

/* See fallback_settle_sp(). */
static __always_inline void settle_sp(struct native_walk *native)
{
	const struct packed_rule *rule = &native->rule;

	native->sp_is_least = false;
	if (rule->method != PACKED_FROM_SP || !(rule->saved & 1 << TRACKED_FP) ||
	    !fetch(&native->tracked[TRACKED_FP]))
		return;

	__u64 sp = native->tracked[TRACKED_FP].value -
		   ((__s64)rule->slots[TRACKED_FP] + rule->cfa_offset);

	if (sp - native->sp <= FRAME_SIZE_MAX)
		native->sp = sp;
}

/* ---- The walk ---- */

static __always_inline int end_walk(struct walk *walk, __u8 end, bool is_finished)
{
	walk->report.end = end;
	walk->native.is_finished = is_finished;
	return LOOP_DONE;
}

static __always_inline int give_up(struct walk *walk)
{
	return end_walk(walk, settings.values.too_short, false);
}

/* It holds only if it leads to just after a call. See step_by_derived(). */
__noinline int follow_derived_rule(struct walk *walk)
{
	if (!walk)
		return LOOP_DONE;

	struct native_walk *native = &walk->native;
	const struct packed_rule *rule = &native->rule;
	__u64 sp = native->sp;

	__builtin_memcpy(native->before, native->tracked, sizeof(native->before));

	bool holds = step_plain(native) && native->sp - sp <= FRAME_SIZE_MAX;
	__u64 call = (native->pc & settings.code_mask) - 1;

	holds = holds && enter_area(walk, call);
	if (holds && (!walk->area.is_known || walk->area.binary != BINARY_OF_JIT)) {
		const struct packed_rule *there = find_place(walk, call, true);

		if (!there) {
			native->sp = sp;
			return give_up(walk);
		}
		holds = there->flags & PACKED_IS_AFTER_CALL;
	}
	if (holds) {
		for (int i = 0; i < TRACKED_COUNT; i++)
			if (rule->lost & 1 << i)
				native->tracked[i].state = REGISTER_LOST;
		return LOOP_ON;
	}
	__builtin_memcpy(native->tracked, native->before, sizeof(native->before));
	native->sp = sp;
	if (rule->end != settings.values.no_cfi)
		return end_walk(walk, rule->end, true);
	return step_frame_pointer(walk) ? LOOP_ON : end_walk(walk, rule->end, false);
}

__noinline int follow_rule(struct walk *walk)
{
	if (!walk)
		return LOOP_DONE;

	struct native_walk *native = &walk->native;
	const struct packed_rule *rule = &native->rule;
	bool is_guess = settings.record_is_anywhere && native->sp_is_least;

	if (is_guess)
		settle_sp(native);

	__u64 sp = native->sp;

	switch (rule->method) {
	case PACKED_END: return end_walk(walk, rule->end, true);
	case PACKED_FROM_SP:
	case PACKED_FROM_FP:
	case PACKED_FROM_BASE:
		if (rule->flags & PACKED_IS_DERIVED) {
			if (follow_derived_rule(walk))
				return LOOP_DONE;
		} else if (!step_plain(native) ||
			   (is_guess && !arrive(walk, native->pc, native->sp))) {
			native->sp = sp;
			return give_up(walk);
		}
		break;
	case PACKED_FRAMELESS:
	case PACKED_FRAME_POINTER:
		if (!step_by_guess(walk))
			return end_walk(walk, rule->end, rule->end == settings.values.root);
		break;
	default: return give_up(walk);
	}
	native->pc &= settings.code_mask;
	if (!native->pc)
		return end_walk(walk, settings.values.root, true);
	/* Only a function that was interrupted can be without a frame. */
	if (native->sp == sp && native->pc_is_return)
		return give_up(walk);
	native->pc_is_return = true;
	native->tracked[TRACKED_RETURN].state = REGISTER_LOST;
	if (rule->flags & PACKED_IS_GO_INTERRUPT)
		leave_go_interrupt(native);
	return LOOP_ON;
}

__noinline int add_frame(struct walk *walk, int is_return)
{
	union report_entry *entry = walk ? next_entry(walk) : NULL;

	if (!entry)
		return 0;
	entry->frame.address = walk->native.pc | (__u64)walk->native.origin << REPORT_ORIGIN_SHIFT |
			       (is_return ? REPORT_IS_RETURN : 0);
	entry->frame.sp = walk->native.sp;
	walk->report.frame_count++;
	return 0;
}

/* Reports the frame that the walk is in, and moves on to its caller. */
__noinline int native_step(struct walk *walk)
{
	if (!walk)
		return LOOP_DONE;

	struct native_walk *native = &walk->native;
	const struct packed_rule *rule = &native->rule;
	__u64 address = native->pc - native->pc_is_return;

	if (!enter_area(walk, address))
		return end_walk(walk, settings.values.bad_address, false);

	/* The vDSO calls nothing, so only a signal handler returns into it. */
	bool is_trampoline = settings.trampoline_is_in_vdso && walk->area.is_vdso &&
			     native->pc_is_return && !native->was_in_vdso;

	native->was_in_vdso = walk->area.is_vdso;
	if (!is_trampoline) {
		if (!find_rule(walk, address)) {
			add_frame(walk, native->pc_is_return);
			return give_up(walk);
		}
		if (rule->method != PACKED_SIGNAL_FRAME) {
			add_frame(walk, native->pc_is_return && !(rule->flags & PACKED_IS_PLANTED));
			return follow_rule(walk);
		}
	}
	/* A handler returns to the start of its trampoline, and no call comes before that. */
	add_frame(walk, false);
	return step_signal_frame(native) ? LOOP_ON : give_up(walk);
}

/* False for a 32-bit program. */
static __always_inline bool native_begin(struct native_walk *native, __u64 registers)
{
	const volatile struct register_words *words = &settings.at_entry;

	*native = (struct native_walk){ .origin = settings.values.by_registers };
	native->pc = kernel_word(registers + WORD * words->pc);
	native->first_sp = native->floor = native->sp = kernel_word(registers + WORD * words->sp);
	for (int i = 0; i < TRACKED_COUNT; i++)
		native->tracked[i] = (struct tracked_register){
			kernel_word(registers + WORD * words->tracked[i]), REGISTER_HELD
		};
	return (kernel_word(registers + WORD * settings.compat_word) & settings.compat_mask) !=
	       settings.compat_value;
}
