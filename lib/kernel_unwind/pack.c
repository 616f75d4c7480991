/* Reduces trace-unwind's rules to what the unwinder in the kernel follows. */
#include "lib/kernel_unwind/pack.h"

#include "lib/kernel_unwind/settings.h"
#include "lib/unwind/fallback.h"
#include "lib/unwind/find.h"

#define WORD 8

/* Where no table has a rule, the next is looked for only at the places where functions start. */
#define FUNCTION_ALIGNMENT 16

/* Of the made-up stack on which an expression is tried. */
#define TRIAL_WORDS 64
#define TRIAL_MARK 0x5a5a000000000000

static const struct packed_rule unknown = { .method = PACKED_UNKNOWN };

/* ---- Rules that say it all ---- */

static struct packed_rule pack_plain(const struct rule *rule, const struct arch *arch)
{
	struct packed_rule packed = { rule->cfa_offset, .origin = FRAME_IN_KERNEL };

	if (rule->cfa_register == arch->sp)
		packed.method = PACKED_FROM_SP;
	else if (rule->cfa_register == tracked_number(arch, TRACKED_FP))
		packed.method = PACKED_FROM_FP;
	else if (rule->cfa_register == tracked_number(arch, TRACKED_BASE))
		packed.method = PACKED_FROM_BASE;
	else
		return unknown;
	for (enum tracked tracked = 0; tracked < TRACKED_COUNT; tracked++) {
		const struct saved_register *slot = rule_slot(rule, tracked_number(arch, tracked));

		packed.slots[tracked] = slot ? slot->offset : 0;
		packed.saved |= !!slot << tracked;
		packed.lost |= (rule->lost >> tracked_number(arch, tracked) & 1) << tracked;
	}
	if (rule->return_register != arch->frames->return_register ||
	    (arch->frames->call_pushes && !(packed.saved & BIT(TRACKED_RETURN))))
		return unknown;
	if (rule->method == RULE_GO_INTERRUPT)
		packed.flags = PACKED_IS_GO_INTERRUPT;
	if (rule->method == RULE_DERIVED) {
		packed.flags = PACKED_IS_DERIVED;
		packed.end = rule->end;
		packed.origin = rule_derived_origin(rule, arch);
	}
	return packed;
}

static struct packed_rule pack_rule(const struct rule *rule, const struct arch *arch)
{
	struct packed_rule packed = { .end = rule->end };

	switch (rule->method) {
	case RULE_PLAIN:
	case RULE_GO_INTERRUPT:
	case RULE_DERIVED: return pack_plain(rule, arch);
	case RULE_PLANTED: packed.flags = PACKED_IS_PLANTED; /* fall through */
	case RULE_NONE: packed.method = PACKED_END; break;
	case RULE_FRAMELESS:
		packed.method = PACKED_FRAMELESS;
		packed.cfa_offset = rule->cfa_offset;
		break;
	case RULE_FRAME_POINTER: packed.method = PACKED_FRAME_POINTER; break;
	case RULE_SIGNAL_FRAME: packed.method = PACKED_SIGNAL_FRAME; break;
	default: return unknown;
	}
	return packed;
}

/* ---- Expressions ---- */

/*
 * Has trace-unwind follow a row on a made-up stack, whose words tell where they are, and gives the
 * plain rule that does the same. So an expression is followed if it only depends on the address, as
 * a PLT's does. Any other fails here, or gives another rule for another `sp`.
 */
static struct packed_rule try_row(Dwarf_Frame *row, const struct arch *arch, uint64_t pc,
				  uint64_t sp)
{
	uint64_t stack[TRIAL_WORDS] = {};
	struct unwind_state state = { arch, .dump_start = sp,
				      .dump = bytes_of(stack, sizeof(stack)) };
	struct registers *registers = &state.registers;
	unsigned int fp = tracked_number(arch, TRACKED_FP),
		     base = tracked_number(arch, TRACKED_BASE);

	for (size_t i = 0; i < TRIAL_WORDS; i++)
		stack[i] = TRIAL_MARK + WORD * i;
	registers->values[arch->sp] = sp;
	registers->values[arch->frames->return_register] = pc;
	registers->known = BIT(arch->sp) | BIT(arch->frames->return_register) | BIT(fp) | BIT(base);
	if (!arch->frames->call_pushes || rule_step_general(row, &state))
		return unknown;

	uint64_t size = unwind_sp(&state) - sp;

	if (size > sizeof(stack) || state.pc != TRIAL_MARK + size - WORD ||
	    !unwind_knows(&state, fp) || !unwind_knows(&state, base) || registers->values[fp] ||
	    registers->values[base])
		return unknown;
	return (struct packed_rule){ (int32_t)size, .slots[TRACKED_RETURN] = -WORD,
				     .saved = BIT(TRACKED_RETURN), .method = PACKED_FROM_SP,
				     .origin = FRAME_IN_KERNEL };
}

static struct packed_rule pack_general(struct binary *binary, uint64_t offset, bool is_return,
				       const struct rule *rule)
{
	uint64_t vaddr;

	/* The kernel has laid out the frame of this trampoline. Of any other, we cannot tell. */
	if (rule->is_signal_frame)
		return fallback_is_trampoline(binary->arch,
					      binary_bytes(binary, offset + is_return)) ?
			       (struct packed_rule){ .method = PACKED_SIGNAL_FRAME } :
			       unknown;

	AUTO_FREE Dwarf_Frame *row = binary_vaddr(binary, offset, &vaddr) ?
					     binary_frame_row(binary, vaddr) :
					     NULL;

	if (!row)
		return unknown;

	struct packed_rule aligned = try_row(row, binary->arch, vaddr + is_return, MIB(1));
	struct packed_rule other = try_row(row, binary->arch, vaddr + is_return, MIB(3) - WORD);

	return memcmp(&aligned, &other, sizeof(other)) ? unknown : aligned;
}

struct packed_rule pack_place(struct binary *binary, uint64_t offset, bool is_return)
{
	struct rule rule = rule_find_or_derive(binary, offset, is_return);
	struct packed_rule packed = rule.method == RULE_GENERAL ?
					    pack_general(binary, offset, is_return, &rule) :
					    pack_rule(&rule, binary->arch);

	/* A process's entry code has no caller, whatever it does to its stack pointer. */
	if (packed.method == PACKED_UNKNOWN && rule.end == STACK_END_ROOT)
		packed = (struct packed_rule){ .method = PACKED_END, .end = STACK_END_ROOT };
	if (is_return && (rule.method == RULE_PLANTED || binary_expects_return(binary, offset)))
		packed.flags |= PACKED_IS_AFTER_CALL;
	return packed;
}

/* ---- Chunks ---- */

static void add_row(packed_rows *rows, uint64_t offset, struct packed_rule rule)
{
	uint32_t start = offset % CHUNK_SIZE;

	if (rows->count && vector_last(rows).start == start)
		rows->count--;
	if (!rows->count || memcmp(&vector_last(rows).rule, &rule, sizeof(rule)) != 0)
		vector_push(rows, (struct packed_row){ start, rule });
}

/* Whether a rule holds for all of its range, for return addresses and others alike. */
static bool suits_row(const struct rule *rule)
{
	return rule->method == RULE_PLAIN || rule->method == RULE_GO_INTERRUPT ||
	       (rule->method == RULE_NONE && rule->end == STACK_END_ROOT);
}

bool pack_is_by_place(struct binary *binary, uint64_t offset)
{
	uint64_t end;
	struct rule rule = rule_find(binary, offset, true, &end);

	return !suits_row(&rule);
}

void pack_chunk(struct binary *binary, uint32_t index, packed_rows *rows)
{
	const struct packed_rule by_place = { .method = PACKED_BY_PLACE };
	uint64_t limit = ((uint64_t)index + 1) * CHUNK_SIZE;

	rows->count = 0;
	for (uint64_t offset = limit - CHUNK_SIZE, end; offset < limit; offset = end) {
		/* Asking for a return address spares the search for a PLT entry. */
		struct rule rule = rule_find(binary, offset, true, &end);

		if (!suits_row(&rule)) {
			add_row(rows, offset, by_place);
			if (end == offset + 1)
				end = (offset | (FUNCTION_ALIGNMENT - 1)) + 1;
			continue;
		}
		add_row(rows, offset, pack_rule(&rule, binary->arch));
		/* A handler returns to the trampoline, and is looked up one byte before it. */
		if (end <= limit && fallback_is_trampoline(binary->arch, binary_bytes(binary, end)))
			add_row(rows, end - 1, by_place);
	}
}
