/* Runs instructions on values that are known only in terms of the registers at the start. */
#include "lib/unwind/code/path.h"

#define WORD 8
#define STACK_ALIGNMENT 16

static struct value sum(unsigned int base, int32_t offset)
{
	return (struct value){ VALUE_SUM, (uint8_t)base, .offset = offset };
}

static struct value plus(struct value value, int64_t offset)
{
	if (!offset)
		return value;
	if ((value.kind != VALUE_SUM && value.kind != VALUE_CONSTANT) ||
	    __builtin_add_overflow(value.offset, offset, &value.offset))
		return (struct value){};
	return value;
}

static bool have_same_base(struct value a, struct value b)
{
	return a.kind == VALUE_SUM && b.kind == VALUE_SUM && a.base == b.base;
}

/* The registers that a function gives back as it got them, with a return address among them. */
static uint64_t kept_registers(const struct arch *arch)
{
	return arch->callee_saved |
	       (arch->frames->call_pushes ? 0 : BIT(arch->frames->return_register));
}

void path_init(struct path *path, const struct arch *arch, uint64_t pc)
{
	*path = (struct path){ .arch = arch, .pc = pc };
	for (unsigned int number = 0; number < arch->register_count; number++)
		path->registers[number] = sum(number, 0);
}

static struct value load(const struct path *path, struct value address)
{
	if (address.kind != VALUE_SUM)
		return (struct value){};
	for (size_t i = 0; i < path->slot_count; i++)
		if (value_equal(path->slots[i].address, address))
			return path->slots[i].content;
	address.kind = VALUE_LOADED;
	return address;
}

static void store(struct path *path, struct value address, unsigned int number)
{
	const struct arch *arch = path->arch;
	struct value content = path->registers[number];

	for (size_t i = 0; i < path->slot_count; i++) {
		if (value_equal(path->slots[i].address, address)) {
			path->slots[i].content = content;
			return;
		}
	}
	if (have_same_base(address, sum(arch->sp, 0)) && (kept_registers(arch) & BIT(number)) &&
	    path->slot_count < PATH_SLOTS_MAX)
		path->slots[path->slot_count++] = (struct slot){ address, content };
}

static void make_move(struct path *path, const struct move *move)
{
	struct value *reg = &path->registers[move->reg], other = path->registers[move->other];

	switch (move->kind) {
	case MOVE_COPY: *reg = plus(other, move->offset); break;
	case MOVE_LOAD: *reg = load(path, plus(other, move->offset)); break;
	case MOVE_STORE: store(path, plus(other, move->offset), move->reg); break;
	case MOVE_SET: *reg = (struct value){ VALUE_CONSTANT, .offset = move->offset }; break;
	case MOVE_ADD:
		*reg = other.kind == VALUE_CONSTANT ?
			       plus(*reg, (int64_t)other.offset * move->offset) :
			       (struct value){};
		break;
	}
}

bool path_calls_are_aligned(const struct path *path, struct value sp)
{
	return !path->calls_disagree &&
	       (!have_same_base(path->sp_at_call, sp) ||
		((int64_t)sp.offset - path->sp_at_call.offset) % STACK_ALIGNMENT == 0);
}

void path_execute(struct path *path, const struct instruction *instruction)
{
	const struct arch *arch = path->arch;
	struct value *sp = &path->registers[arch->sp], before = *sp;
	uint64_t clobbered = instruction->clobbered;

	for (size_t i = 0; i < instruction->move_count; i++)
		make_move(path, &instruction->moves[i]);
	if (!value_equal(*sp, before))
		path->has_released_stack = have_same_base(*sp, before) &&
					   sp->offset > before.offset;
	if (instruction->flow == FLOW_BRANCH)
		path->has_released_stack = false;
	path->has_called_kernel |= instruction->flow == FLOW_SYSTEM_CALL;
	if (instruction->flow == FLOW_CALL) {
		path->calls_disagree = !path_calls_are_aligned(path, *sp);
		path->sp_at_call = *sp;
		path->call_count++;
		path->has_released_stack = false;
		clobbered = (BIT(arch->register_count) - 1) & ~(arch->callee_saved | BIT(arch->sp));
	}
	for (; clobbered; clobbered &= clobbered - 1)
		path->registers[__builtin_ctzll(clobbered)] = (struct value){};
}

struct value path_caller_sp(const struct path *path)
{
	return plus(path->registers[path->arch->sp], path->arch->frames->call_pushes ? WORD : 0);
}

static struct rule rule_from(const struct arch *arch, unsigned int base, int32_t offset)
{
	struct rule rule = { .method = RULE_DERIVED,
			     .cfa_register = (uint8_t)base,
			     .cfa_offset = offset,
			     .return_register = arch->frames->return_register };

	if (arch->frames->call_pushes)
		rule.saved[rule.saved_count++] = (struct saved_register){ -WORD,
									  rule.return_register };
	return rule;
}

/* Whether it tells the return address, and puts nothing below the stack pointer. */
static bool is_usable(const struct rule *rule, const struct arch *arch)
{
	const struct saved_register *slot = rule_slot(rule, rule->return_register);

	return !(rule->lost & BIT(rule->return_register)) &&
	       (rule->cfa_register != arch->sp ||
		(int64_t)rule->cfa_offset + (slot ? slot->offset : 0) >= 0);
}

bool path_rule_at_start(const struct path *path, struct rule *rule)
{
	const struct arch *arch = path->arch;
	struct value cfa = path_caller_sp(path);

	if (cfa.kind != VALUE_SUM || !path_calls_are_aligned(path, cfa))
		return false;
	*rule = rule_from(arch, cfa.base, cfa.offset);
	for (uint64_t left = kept_registers(arch); left; left &= left - 1) {
		unsigned int number = (unsigned int)__builtin_ctzll(left);
		struct value value = path->registers[number];
		int32_t offset;

		if (value.kind == VALUE_LOADED && value.base == cfa.base &&
		    !__builtin_sub_overflow(value.offset, cfa.offset, &offset) && offset < 0)
			rule->saved[rule->saved_count++] = (struct saved_register){ offset,
										    number };
		else if (!value_equal(value, sum(number, 0)))
			rule->lost |= (uint32_t)BIT(number);
	}
	/* Code that does not give the frame pointer back, as V8's, has conventions of its own. */
	return is_usable(rule, arch) && !(rule->lost & BIT(arch->fp));
}

static bool points_into_stack(const struct path *path, unsigned int number)
{
	return have_same_base(path->registers[number], sum(path->arch->sp, 0));
}

/*
 * A frame pointer is best, since the stack may be deeper by another path. Any other register is a
 * last resort, since another path may have put something else there. -1 if there is none.
 */
static int choose_base(const struct path *path, bool only_sp_or_fp)
{
	const struct arch *arch = path->arch;

	if (value_equal(load(path, path->registers[arch->fp]), sum(arch->fp, 0)))
		return arch->fp;
	if (points_into_stack(path, arch->sp))
		return arch->sp;
	for (int number = arch->register_count; !only_sp_or_fp && number--;)
		if (points_into_stack(path, (unsigned int)number))
			return number;
	return -1;
}

/* Where a register was saved, if that is within the function's frame as it is now. */
static const struct slot *find_saved(const struct path *path, unsigned int number)
{
	const struct value *sp = &path->registers[path->arch->sp];
	int32_t lowest = points_into_stack(path, path->arch->sp) ? sp->offset : INT32_MIN / 2;

	for (const struct slot *slot = path->slots; slot < path->slots + path->slot_count; slot++)
		if (value_equal(slot->content, sum(number, 0)) && slot->address.offset >= lowest &&
		    slot->address.offset < 0 && slot->address.offset > INT32_MIN / 2)
			return slot;
	return NULL;
}

bool path_rule_at_end(const struct path *path, bool only_sp_or_fp, struct rule *rule)
{
	const struct arch *arch = path->arch;
	int32_t pushed = arch->frames->call_pushes ? WORD : 0, offset;
	int base = choose_base(path, only_sp_or_fp);

	if (base < 0 || __builtin_sub_overflow(pushed, path->registers[base].offset, &offset))
		return false;
	*rule = rule_from(arch, (unsigned int)base, offset);
	for (uint64_t left = kept_registers(arch); left; left &= left - 1) {
		unsigned int number = (unsigned int)__builtin_ctzll(left);
		const struct slot *slot = find_saved(path, number);

		if (slot)
			rule->saved[rule->saved_count++] =
				(struct saved_register){ slot->address.offset - pushed, number };
		else if (!value_equal(path->registers[number], sum(number, 0)))
			rule->lost |= (uint32_t)BIT(number);
	}
	return is_usable(rule, arch);
}
