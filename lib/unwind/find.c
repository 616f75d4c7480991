/* Asks in turn each source of rules that a binary has. */
#include "lib/unwind/find.h"

#include "lib/binary/plt.h"
#include "lib/unwind/code/derive.h"
#include "lib/unwind/exidx.h"
#include "lib/unwind/fallback.h"
#include "lib/unwind/go.h"

/* The code with which a process starts may have no table, and is no longer than this. */
#define ENTRY_CODE_SIZE 128

static bool is_entry_code(struct binary *binary, uint64_t vaddr)
{
	uint64_t entry = binary->file->header.e_entry & ~(uint64_t)binary->arch->frames->code_tag;

	if (!entry || vaddr - entry >= ENTRY_CODE_SIZE)
		return false;

	AUTO_FREE Dwarf_Frame *row = binary_frame_row(binary, entry);

	return !row;
}

static bool has_exidx(struct binary *binary, uint64_t vaddr)
{
	struct exidx exidx = exidx_of_binary(binary);

	return exidx_covers(&exidx, (uint32_t)vaddr);
}

static struct rule bare_rule(struct binary *binary, uint64_t offset, uint64_t vaddr, bool is_return)
{
	struct bare_code code = { .bytes = binary_bytes(binary, offset),
				  .is_return = is_return,
				  .is_stub = !is_return && plt_holds(binary->file, vaddr),
				  .has_exidx = has_exidx(binary, vaddr),
				  .is_entry = is_entry_code(binary, vaddr) };
	struct rule rule = fallback_rule(binary->arch, &code);

	rule.is_derivable = !code.is_stub && rule.method != RULE_SIGNAL_FRAME;
	return rule;
}

struct rule rule_find(struct binary *binary, uint64_t offset, bool is_return, uint64_t *end)
{
	uint64_t vaddr, end_vaddr;
	struct rule rule;

	*end = offset + 1;
	if (!binary->arch || !binary_vaddr(binary, offset, &vaddr))
		return (struct rule){ .end = STACK_END_NO_CFI };
	/* Go's own call-frame information is silent on where the runtime changes stacks. */
	if (!go_rule(binary_go_table(binary), binary->arch, vaddr, is_return, &rule, &end_vaddr)) {
		AUTO_FREE Dwarf_Frame *row = binary_frame_row(binary, vaddr);

		if (!row)
			return bare_rule(binary, offset, vaddr, is_return);
		rule = rule_reduce(row, binary->arch);
		dwarf_frame_info(row, NULL, &end_vaddr, NULL);
	}
	*end = offset + max(end_vaddr, vaddr + 1) - vaddr;
	return rule;
}

static struct code segment_around(const struct binary *binary, uint64_t vaddr)
{
	vector_for_each(segment, &binary->segments) {
		if (vaddr - segment->vaddr < segment->size) {
			struct bytes bytes = binary_bytes(binary, segment->offset);

			bytes.size = min(bytes.size, segment->size);
			return (struct code){ binary->arch, bytes, segment->vaddr };
		}
	}
	return (struct code){ binary->arch };
}

static const char *name_at(void *binary, uint64_t vaddr)
{
	struct binary_names names = {};
	uint64_t offset;

	return binary_offset(binary, vaddr, &offset) &&
			       binary_name(binary, offset, false, &names) == BINARY_FOUND &&
			       names.symbol.start == offset ?
		       names.symbol.name :
		       NULL;
}

struct code binary_code(struct binary *binary, uint64_t vaddr)
{
	struct code code = segment_around(binary, vaddr);
	struct go_function function;
	struct symbol symbol;

	code.name_at = name_at;
	code.context = binary;
	if (go_function_at(binary_go_table(binary), vaddr, &function)) {
		code.function_start = function.start;
		code.function_end = function.end;
	} else if (symtab_find(binary_symbols(binary), vaddr, &symbol)) {
		/* The cold part of a function is jumped to, with the frame in place. */
		code.function_start = strstr(symbol.name, ".cold") ? 0 : symbol.start;
		code.function_end = symbol.open_ended ? 0 : symbol.start + symbol.size;
	}
	return code;
}

bool binary_expects_return(struct binary *binary, uint64_t offset)
{
	uint64_t vaddr;

	if (!binary_vaddr(binary, offset, &vaddr))
		return false;

	struct code code = segment_around(binary, vaddr);

	return code_follows_call(&code, vaddr + 1) ||
	       fallback_is_trampoline(binary->arch, binary_bytes(binary, offset + 1));
}

/*
 * Whoever makes a stack for a coroutine puts under its first function the address of code that ends
 * the coroutine. No call comes before that code, and it has nowhere to return to.
 */
static bool is_planted(struct binary *binary, uint64_t offset, uint64_t vaddr)
{
	if (binary_expects_return(binary, offset))
		return false;

	struct code code = binary_code(binary, vaddr + 1);

	binary_function_bounds(binary, vaddr + 1, &code.function_start, &code.function_end);
	return code_has_no_return(&code, vaddr + 1);
}

struct rule rule_find_or_derive(struct binary *binary, uint64_t offset, bool is_return)
{
	uint64_t vaddr, end;
	struct rule rule = rule_find(binary, offset, is_return, &end);

	if (!binary_vaddr(binary, offset, &vaddr) || !code_can_be_decoded(binary->arch))
		return rule;
	/* A rule that goes on past a return address is that of the function which made the call. */
	if (is_return && end == offset + 1 && is_planted(binary, offset, vaddr))
		return (struct rule){ .method = RULE_PLANTED, .end = STACK_END_ROOT };
	if (!rule.is_derivable)
		return rule;

	struct code code = binary_code(binary, vaddr);

	if (rule.end == STACK_END_STACK_SWITCH)
		derive_rule_across_switch(&code, vaddr + is_return, is_return, &rule);
	else
		derive_rule(&code, vaddr + is_return, is_return, &rule);
	return rule;
}
