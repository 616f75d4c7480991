/* Go's frames, as cmd/compile/abi-internal.md in its sources lays them out. */
#include "lib/unwind/go.h"

#define WORD 8

/* What a signal handler pushes on arm64 to keep the link register, when it fakes a call. */
#define INTERRUPT_FRAME_SIZE 16

/* A signal handler makes it look as if the interrupted instruction had called one of these. */
static bool is_interrupt(const char *name)
{
	return !strcmp(name, "runtime.asyncPreempt") || !strcmp(name, "runtime.sigpanic") ||
	       !strcmp(name, "runtime.sigpanic0") || !strcmp(name, "runtime.debugCallV2");
}

/* The table calls it outermost, but the kernel's signal frame comes after it. */
static bool is_signal_handler(const char *name)
{
	return !strcmp(name, "runtime.sigtramp");
}

static bool starts_trampoline(const struct go_table *table, uint64_t vaddr)
{
	struct go_function next;

	return go_function_at(table, vaddr, &next) &&
	       bytes_start_with(bytes_of_string(next.name), "runtime.sigreturn");
}

static void add_saved(struct rule *rule, unsigned int number, int32_t offset)
{
	rule->saved[rule->saved_count++] = (struct saved_register){ offset, number };
}

static struct rule rule_of_frame(const struct arch *arch, int32_t size)
{
	struct rule rule = { .method = RULE_PLAIN,
			     .cfa_register = arch->sp,
			     .cfa_offset = size,
			     .return_register = arch->frames->return_register };

	if (arch->frames->call_pushes) {
		rule.cfa_offset += WORD;
		add_saved(&rule, rule.return_register, -WORD);
		if (size)
			add_saved(&rule, arch->fp, -2 * WORD);
	} else if (size) {
		add_saved(&rule, rule.return_register, -size);
		add_saved(&rule, arch->fp, -size - WORD);
	}
	return rule;
}

bool go_rule(const struct go_table *table, const struct arch *arch, uint64_t vaddr, bool is_return,
	     struct rule *rule, uint64_t *end)
{
	struct go_function function;
	struct go_value size;

	if ((arch != &arch_x86_64 && arch != &arch_arm64) ||
	    !go_function_at(table, vaddr, &function) ||
	    !go_value_at(table, &function, function.frame_sizes, vaddr, &size) ||
	    (is_return && vaddr + 1 == function.end && starts_trampoline(table, function.end)))
		return false;
	*end = size.end;
	if (function.is_outermost && !is_signal_handler(function.name)) {
		*rule = (struct rule){ .end = STACK_END_ROOT };
	} else if (function.sets_sp) {
		*rule = (struct rule){ .end = STACK_END_STACK_SWITCH, .is_derivable = true };
	} else if (size.value < 0 || size.value > INT32_MAX - 2 * WORD) {
		*rule = (struct rule){ .end = STACK_END_BAD_CFI };
	} else {
		*rule = rule_of_frame(arch, size.value);
		if (is_interrupt(function.name))
			rule->method = RULE_GO_INTERRUPT;
	}
	return true;
}

enum stack_end go_step_interrupt(const struct rule *rule, struct unwind_state *state)
{
	const struct arch *arch = state->arch;
	uint64_t *values = state->registers.values;
	enum stack_end end = rule_step_plain(rule, state);

	if (end)
		return end;
	if (!arch->frames->call_pushes) {
		if (!unwind_read(state, values[arch->sp], &values[rule->return_register]))
			return STACK_END_DUMP_TOO_SHORT;
		values[arch->sp] += INTERRUPT_FRAME_SIZE;
	}
	state->pc_is_return = false;
	return STEP_TAKEN;
}
