/* DWARF expressions, as far as call-frame information uses them. */
#include "lib/unwind/expression.h"

#include <dwarf.h>

#define DEPTH_MAX 32
#define STEPS_MAX 1024

struct evaluation {
	const struct unwind_state *state;
	uint64_t stack[DEPTH_MAX];
	size_t depth;
	enum stack_end failure;
};

static void fail(struct evaluation *run, enum stack_end reason)
{
	if (!run->failure)
		run->failure = reason;
}

static void push(struct evaluation *run, uint64_t value)
{
	if (run->depth == DEPTH_MAX)
		fail(run, STACK_END_BAD_CFI);
	else
		run->stack[run->depth++] = run->state->arch->word_size == 4 ? (uint32_t)value :
									      value;
}

static uint64_t pick(struct evaluation *run, uint64_t from_top)
{
	if (from_top < run->depth)
		return run->stack[run->depth - 1 - from_top];
	fail(run, STACK_END_BAD_CFI);
	return 0;
}

static uint64_t pop(struct evaluation *run)
{
	uint64_t value = pick(run, 0);

	run->depth -= run->depth > 0;
	return value;
}

static int64_t as_signed(const struct evaluation *run, uint64_t value)
{
	return run->state->arch->word_size == 4 ? (int32_t)value : (int64_t)value;
}

static void push_register(struct evaluation *run, uint64_t number, uint64_t offset)
{
	if (unwind_knows(run->state, number))
		push(run, run->state->registers.values[number] + offset);
	else
		fail(run, STACK_END_BAD_CFI);
}

static void dereference(struct evaluation *run, uint64_t size)
{
	uint64_t word = 0, word_size = run->state->arch->word_size;

	if (!unwind_read(run->state, pop(run), &word))
		fail(run, STACK_END_DUMP_TOO_SHORT);
	if (size && size < word_size)
		word = run->state->big_endian ? word >> 8 * (word_size - size) :
						word & (BIT(8 * size) - 1);
	push(run, word);
}

static uint64_t combine(struct evaluation *run, uint8_t atom, uint64_t a, uint64_t b)
{
	int64_t left = as_signed(run, a), right = as_signed(run, b);

	switch (atom) {
	case DW_OP_plus: return a + b;
	case DW_OP_minus: return a - b;
	case DW_OP_mul: return a * b;
	case DW_OP_and: return a & b;
	case DW_OP_or: return a | b;
	case DW_OP_xor: return a ^ b;
	case DW_OP_shl: return b < 64 ? a << b : 0;
	case DW_OP_shr: return b < 64 ? a >> b : 0;
	case DW_OP_shra: return (uint64_t)(left >> min(b, 63));
	case DW_OP_eq: return left == right;
	case DW_OP_ne: return left != right;
	case DW_OP_lt: return left < right;
	case DW_OP_le: return left <= right;
	case DW_OP_gt: return left > right;
	case DW_OP_ge: return left >= right;
	default: break;
	}
	if (atom == DW_OP_mod && b)
		return a % b;
	if (atom == DW_OP_div && b)
		return right == -1 ? -a : (uint64_t)(left / right);
	fail(run, STACK_END_BAD_CFI);
	return 0;
}

/* Moves the top of the stack down under the `count` - 1 entries below it. */
static void rotate(struct evaluation *run, size_t count)
{
	pick(run, count - 1);
	if (run->failure)
		return;

	uint64_t *lowest = &run->stack[run->depth - count], top = pick(run, 0);

	memmove(lowest + 1, lowest, (count - 1) * sizeof(*lowest));
	*lowest = top;
}

static void execute(struct evaluation *run, const Dwarf_Op *op, uint64_t cfa)
{
	uint64_t top;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31: push(run, op->atom - DW_OP_lit0); break;
	case DW_OP_const1u ... DW_OP_consts: push(run, op->number); break;
	case DW_OP_reg0 ... DW_OP_reg31: push_register(run, op->atom - DW_OP_reg0, 0); break;
	case DW_OP_regx: push_register(run, op->number, 0); break;
	case DW_OP_breg0 ... DW_OP_breg31:
		push_register(run, op->atom - DW_OP_breg0, op->number);
		break;
	case DW_OP_bregx: push_register(run, op->number, op->number2); break;
	case DW_OP_call_frame_cfa: push(run, cfa); break;
	case DW_OP_deref: dereference(run, 0); break;
	case DW_OP_deref_size: dereference(run, op->number); break;
	case DW_OP_dup: push(run, pick(run, 0)); break;
	case DW_OP_over: push(run, pick(run, 1)); break;
	case DW_OP_pick: push(run, pick(run, op->number)); break;
	case DW_OP_drop: pop(run); break;
	case DW_OP_swap: rotate(run, 2); break;
	case DW_OP_rot: rotate(run, 3); break;
	case DW_OP_plus_uconst: push(run, pop(run) + op->number); break;
	case DW_OP_neg: push(run, -pop(run)); break;
	case DW_OP_not: push(run, ~pop(run)); break;
	case DW_OP_abs:
		top = pop(run);
		push(run, as_signed(run, top) < 0 ? -top : top);
		break;
	case DW_OP_nop:
	case DW_OP_stack_value: break;
	default: top = pop(run); push(run, combine(run, op->atom, pop(run), top));
	}
}

/* The index of the operation that a jump leads to; `count` if it leads to the end. */
static size_t jump_target(const Dwarf_Op *ops, size_t count, const Dwarf_Op *jump)
{
	uint64_t offset = jump->offset + 3 + (uint64_t)(int16_t)jump->number;
	size_t index = 0;

	while (index < count && ops[index].offset != offset)
		index++;
	return index;
}

enum stack_end expression_evaluate(const struct unwind_state *state, const Dwarf_Op *ops,
				   size_t count, uint64_t cfa, uint64_t *result)
{
	struct evaluation run = { .state = state };

	for (size_t i = 0, steps = 0; i < count && !run.failure; steps++) {
		const Dwarf_Op *op = &ops[i++];

		if (steps == STEPS_MAX)
			fail(&run, STACK_END_BAD_CFI);
		else if (op->atom != DW_OP_skip && op->atom != DW_OP_bra)
			execute(&run, op, cfa);
		else if (op->atom == DW_OP_skip || pop(&run))
			i = jump_target(ops, count, op);
	}
	*result = pick(&run, 0);
	return run.failure;
}
