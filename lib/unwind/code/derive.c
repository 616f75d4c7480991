/*
 * There are three ways, and the first that gives a rule is taken. Following the code ahead to a
 * return needs no symbol. Following it from the function's start needs no return. With neither,
 * the start is looked for.
 */
#include "lib/unwind/code/derive.h"

/* How far back a function's start is looked for, and how many places are tried. */
#define START_DISTANCE_MAX 8192
#define STARTS_MAX 64

enum outlook { RETURNS, MAY_RETURN, NEVER_RETURNS };

static bool find_call_before(const struct code *code, uint64_t address, struct instruction *call)
{
	/* The sizes that a call can have, the likeliest first. */
	static const uint8_t sizes[] = { 5, 4, 6, 2, 3, 7, 8 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		if (code_decode(code, address - sizes[i], call) && call->flow == FLOW_CALL &&
		    call->size == sizes[i])
			return true;
	return false;
}

static bool is_leaving(const struct explorer *explorer)
{
	return explorer->instruction.flow == FLOW_RETURN ||
	       (explorer->instruction.flow == FLOW_COMPUTED_JUMP &&
		explorer->path.has_released_stack);
}

/* With RETURNS, `rule` is the rule at `pc`. */
static enum outlook look_ahead(const struct code *code, uint64_t pc, bool is_return,
			       struct rule *rule)
{
	CLEANUP(explorer_deinit) struct explorer explorer = { .code = code };
	bool is_in_doubt = false;
	struct instruction call;
	struct path start;

	if (is_return && !find_call_before(code, pc, &call))
		return MAY_RETURN;
	if (is_return && code_call_is_last(code, pc - call.size, &call))
		return NEVER_RETURNS;
	path_init(&start, code->arch, pc);
	if (is_return)
		path_execute(&start, &call);
	explorer_add(&explorer, &start);
	while (explorer_next(&explorer)) {
		if (!is_leaving(&explorer))
			is_in_doubt |= explorer.instruction.flow == FLOW_COMPUTED_JUMP;
		else if (path_rule_at_start(&explorer.path, rule))
			return RETURNS;
		else /* Unless the path has strayed into another function, the ABI is not kept. */
			is_in_doubt |= (explorer.path.pc >= code->function_start &&
					explorer.path.pc < code->function_end) ||
				       path_caller_sp(&explorer.path).kind != VALUE_SUM;
	}
	return is_in_doubt || explorer.gave_up ? MAY_RETURN : NEVER_RETURNS;
}

bool code_has_no_return(const struct code *code, uint64_t address)
{
	CLEANUP(explorer_deinit)
	struct explorer explorer = { .code = code, .stays_in_function = true };
	struct path start;
	struct rule rule;

	path_init(&start, code->arch, address);
	explorer_add(&explorer, &start);
	while (explorer_next(&explorer))
		if ((explorer.instruction.flow == FLOW_COMPUTED_JUMP &&
		     explorer.path.registers[code->arch->sp].kind == VALUE_SUM) ||
		    (is_leaving(&explorer) && path_rule_at_start(&explorer.path, &rule)))
			return false;
	return !explorer.gave_up;
}

/*
 * Code that no direct branch leads to is the case of a switch, or else where an exception lands.
 * So it has the frame of a computed jump, or else that of a call.
 */
struct side_entries {
	struct path from; /* its `arch` is NULL until one is seen */
	bool is_from_jump, jumps_disagree;
	VECTOR(uint64_t) starts;
	size_t taken;
};

static void side_entries_deinit(struct side_entries *entries)
{
	vector_deinit(&entries->starts);
}

static uint64_t skip_padding(const struct code *code, uint64_t address, uint64_t limit)
{
	struct instruction instruction;

	while (address < limit && code_decode(code, address, &instruction) &&
	       instruction.is_padding)
		address += instruction.size;
	return address;
}

static void note_side_entries(struct side_entries *entries, const struct explorer *explorer)
{
	const struct path *path = &explorer->path;
	enum flow flow = explorer->instruction.flow;

	if (flow >= FLOW_JUMP || flow == FLOW_CALL)
		vector_push(&entries->starts, path->pc + explorer->instruction.size);
	if (flow == FLOW_CALL && !entries->from.arch)
		entries->from = *path;
	if (flow != FLOW_COMPUTED_JUMP || is_leaving(explorer))
		return;
	entries->jumps_disagree |= entries->is_from_jump &&
				   !value_equal(path_caller_sp(path),
						path_caller_sp(&entries->from));
	entries->from = *path;
	entries->is_from_jump = true;
}

static bool take_side_entry(struct side_entries *entries, struct explorer *explorer)
{
	uint64_t end = explorer->code->function_end;

	while (entries->from.arch && !entries->jumps_disagree &&
	       entries->taken < entries->starts.count) {
		entries->from.pc = skip_padding(explorer->code,
						entries->starts.items[entries->taken++], end);
		if (entries->from.pc >= end)
			continue;
		explorer_add(explorer, &entries->from);
		if (explorer_next(explorer))
			return true;
	}
	return false;
}

/* Finds a path from the function's start to `pc`. */
static bool arrive(const struct code *code, uint64_t pc, bool is_return, struct path *path)
{
	CLEANUP(explorer_deinit)
	struct explorer explorer = { .code = code, .stays_in_function = true };
	CLEANUP(side_entries_deinit) struct side_entries entries = {};
	const struct instruction *instruction = &explorer.instruction;

	path_init(path, code->arch, code->function_start);
	explorer_add(&explorer, path);
	while (explorer_next(&explorer) || take_side_entry(&entries, &explorer)) {
		if (is_return ? instruction->flow == FLOW_CALL &&
					explorer.path.pc + instruction->size == pc :
				explorer.path.pc == pc) {
			*path = explorer.path;
			if (is_return)
				path_execute(path, instruction);
			return true;
		}
		note_side_entries(&entries, &explorer);
	}
	return false;
}

/* Whether a path has made calls with the stack aligned, as it would be from a true start. */
static bool has_whole_frame(const struct path *path, uint64_t start)
{
	struct path entry;

	path_init(&entry, path->arch, start);
	return path->call_count && path_calls_are_aligned(path, path_caller_sp(&entry));
}

/* Lists the last places before `pc` that the instruction before may not run on into. */
static size_t list_starts(const struct code *code, uint64_t pc, uint64_t starts[STARTS_MAX])
{
	struct instruction instruction;
	size_t count = 0;
	bool is_start = pc - code->address <= START_DISTANCE_MAX;

	/* x86 code that is read from the middle of an instruction soon falls into step. */
	for (uint64_t at = is_start ? code->address : pc - START_DISTANCE_MAX; at < pc;
	     at += instruction.size) {
		if (!code_decode(code, at, &instruction))
			instruction = (struct instruction){ 1, FLOW_TRAP, .is_padding = true };
		if (is_start && !instruction.is_padding)
			starts[count++ % STARTS_MAX] = at;
		is_start = (instruction.flow != FLOW_NEXT && instruction.flow != FLOW_BRANCH) ||
			   (is_start && instruction.is_padding);
	}
	return count;
}

static bool derive_without_start(const struct code *code, uint64_t pc, bool is_return,
				 bool is_last_call, struct rule *rule)
{
	uint64_t starts[STARTS_MAX];
	size_t count = list_starts(code, pc, starts);
	struct code guess = *code;
	bool starts_thread = false;
	struct path path;

	guess.function_end = 0;
	for (size_t back = 1; back <= min(count, STARTS_MAX); back++) {
		guess.function_start = starts[(count - back) % STARTS_MAX];
		if (!arrive(&guess, pc, is_return, &path))
			continue;
		if (has_whole_frame(&path, guess.function_start) &&
		    path_rule_at_end(&path, true, rule))
			return true;
		/* A new thread comes out of the kernel, and makes one call with no frame. */
		starts_thread |= is_last_call && path.has_called_kernel && path.call_count == 1;
	}
	*rule = (struct rule){ .end = STACK_END_ROOT };
	return starts_thread;
}

static bool derive_from_start(const struct code *code, uint64_t pc, bool is_return,
			      bool is_last_call, struct rule *rule)
{
	struct path path;

	if (!arrive(code, pc, is_return, &path))
		return false;
	if (!path_rule_at_end(&path, false, rule)) {
		/* It has thrown its return address away, or had none. */
		*rule = (struct rule){ .end = STACK_END_ROOT };
		return is_last_call && !path.has_looped_sp;
	}
	if (is_last_call && !has_whole_frame(&path, code->function_start))
		rule->end = STACK_END_ROOT;
	return true;
}

bool derive_rule(const struct code *code, uint64_t pc, bool is_return, struct rule *rule)
{
	struct rule found = {};
	enum outlook outlook = look_ahead(code, pc, is_return, &found);
	bool is_last_call = is_return && outlook == NEVER_RETURNS;
	/* A symbol with no size may be that of some function before. */
	bool has_bounds = code->function_start && code->function_end;

	if (outlook != RETURNS &&
	    !(code->function_start &&
	      derive_from_start(code, pc, is_return, is_last_call, &found)) &&
	    (has_bounds || !derive_without_start(code, pc, is_return, is_last_call, &found)))
		return false;
	found.end = found.end ?: rule->end;
	*rule = found;
	return true;
}

bool derive_rule_across_switch(const struct code *code, uint64_t pc, bool is_return,
			       struct rule *rule)
{
	struct rule found;
	struct path path;

	if (!arrive(code, pc, is_return, &path) || !path_rule_at_end(&path, true, &found))
		return false;
	found.end = rule->end;
	*rule = found;
	return true;
}

bool code_follows_call(const struct code *code, uint64_t address)
{
	struct instruction call;

	return find_call_before(code, address, &call);
}
