/* Follows the paths through some code. */
#include "lib/unwind/code/explore.h"

bool code_can_be_decoded(const struct arch *arch)
{
	return arch == &arch_arm64 || (arch == &arch_x86_64 && instruction_has_x86_64);
}

bool code_decode(const struct code *code, uint64_t address, struct instruction *instruction)
{
	uint64_t at = address - code->address;

	if (at >= code->bytes.size)
		return false;

	struct bytes rest = bytes_of(code->bytes.data + at, code->bytes.size - at);

	if (code->arch == &arch_x86_64)
		return instruction_decode_x86_64(rest, instruction);
	return code->arch == &arch_arm64 && !(address % 4) &&
	       instruction_decode_arm64(rest, instruction);
}

void explorer_deinit(struct explorer *explorer)
{
	table_deinit(&explorer->visits);
	vector_deinit(&explorer->branches);
	vector_deinit(&explorer->after_calls);
}

void explorer_add(struct explorer *explorer, const struct path *path)
{
	vector_push(&explorer->branches, *path);
}

/* A loop that comes back with another stack pointer leaves that unknown. */
static void take_branch(struct explorer *explorer, uint64_t target)
{
	const struct code *code = explorer->code;
	struct path *path = &explorer->path;
	struct value *sp = &path->registers[code->arch->sp];
	uint32_t row = table_find(&explorer->visits, &target);

	if (row) {
		const struct visit *visit = &explorer->visits.rows[row];

		if (visit->call_count == path->call_count && !value_equal(visit->sp, *sp)) {
			*sp = (struct value){};
			path->has_looped_sp = true;
		}
	} else if (!explorer->stays_in_function || (target >= code->function_start &&
						    target < (code->function_end ?: UINT64_MAX))) {
		explorer_add(explorer, path);
		vector_last(&explorer->branches).pc = target;
	}
}

/* The functions of C and C++ libraries after whose calls compilers put unrelated code. */
static bool is_known_not_to_return(const struct code *code, uint64_t target)
{
	static const char *const prefixes[] = {
		"_Unwind_Resume",	 "__stack_chk_fail", "__assert_fail", "__chk_fail",
		"__fortify_fail",	 "__cxa_throw",	     "__cxa_rethrow", "__cxa_bad_",
		"__cxa_call_unexpected", "_ZSt9terminatev",
	};
	static const char *const names[] = { "abort",	     "exit",	"_exit",     "_Exit",
					     "pthread_exit", "longjmp", "siglongjmp" };
	const char *name = code->name_at ? code->name_at(code->context, target) : NULL;

	for (size_t i = 0; name && i < ARRAY_SIZE(prefixes); i++)
		if (bytes_start_with(bytes_of_string(name), prefixes[i]))
			return true;
	for (size_t i = 0; name && i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i]))
			return true;
	return name && bytes_start_with(bytes_of_string(name), "_ZSt") && strstr(name, "__throw_");
}

bool code_call_is_last(const struct code *code, uint64_t address, const struct instruction *call)
{
	return address + call->size == code->function_end ||
	       (call->distance && is_known_not_to_return(code, address + (uint64_t)call->distance));
}

/* Whether a system call here is exit or exit_group. */
static bool asks_to_exit(const struct path *path)
{
	enum { RAX = 0, X8 = 8 };
	const struct arch_syscalls *calls = path->arch->syscalls;
	struct value number = path->registers[path->arch == &arch_arm64 ? X8 : RAX];

	if (number.kind != VALUE_CONSTANT || (uint32_t)number.offset >= calls->count)
		return false;

	const char *name = calls->names[number.offset];

	return name && (!strcmp(name, "exit") || !strcmp(name, "exit_group"));
}

/* Runs the instruction at hand, and says whether its path goes straight on. */
static bool run(struct explorer *explorer)
{
	const struct instruction *instruction = &explorer->instruction;
	struct path *path = &explorer->path;
	uint64_t target = path->pc + (uint64_t)instruction->distance;

	if (instruction->flow == FLOW_SYSTEM_CALL && asks_to_exit(path))
		return false;
	path_execute(path, instruction);
	if (instruction->flow == FLOW_BRANCH || instruction->flow == FLOW_JUMP)
		take_branch(explorer, target);
	path->pc += instruction->size;
	if (instruction->flow != FLOW_CALL)
		return instruction->flow < FLOW_JUMP;
	if (!code_call_is_last(explorer->code, path->pc - instruction->size, instruction))
		vector_push(&explorer->after_calls, *path);
	return false;
}

static bool take_other_path(struct explorer *explorer)
{
	if (explorer->branches.count)
		explorer->path = vector_pop(&explorer->branches);
	else if (explorer->calls_resumed < explorer->after_calls.count)
		explorer->path = explorer->after_calls.items[explorer->calls_resumed++];
	else
		return false;
	return true;
}

static bool visit(struct explorer *explorer)
{
	const struct path *path = &explorer->path;
	uint32_t known = explorer->visits.count;
	uint32_t row = table_intern(&explorer->visits, &path->pc);

	if (row <= known)
		return false;
	explorer->visits.rows[row].sp = path->registers[path->arch->sp];
	explorer->visits.rows[row].call_count = path->call_count;
	if (row <= EXPLORE_INSTRUCTIONS_MAX &&
	    code_decode(explorer->code, path->pc, &explorer->instruction))
		return true;
	explorer->gave_up = true;
	return false;
}

bool explorer_next(struct explorer *explorer)
{
	explorer->is_under_way = explorer->is_under_way && run(explorer) && visit(explorer);
	while (!explorer->is_under_way && take_other_path(explorer))
		explorer->is_under_way = visit(explorer);
	return explorer->is_under_way;
}
