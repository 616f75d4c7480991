/* Names from Go's table. */
#include "lib/golang/names.h"

#include "lib/golang/table.h"

bool go_find_symbol(struct binary *binary, uint64_t vaddr, struct symbol *symbol)
{
	struct go_function function;

	if (!go_function_at(binary_go_table(binary), vaddr, &function))
		return false;
	*symbol = (struct symbol){ .start = function.start,
				   .name = function.name,
				   .size = (uint32_t)(function.end - function.start),
				   .binding = STB_GLOBAL };
	return true;
}

bool go_find_frames(struct binary *binary, uint64_t vaddr, struct debug_frames *frames)
{
	BINARY_ENTER(binary);
	const struct go_table *table = binary_go_table(binary);
	struct go_function function;

	if (!go_function_at(table, vaddr, &function) || !function.lines)
		return false;
	if (!go_function_frames(table, &function, vaddr, frames))
		faults_add(&binary->faults, FAULT_DAMAGED, binary->file->path,
			   "its Go function table is damaged, so inlined calls are missing");
	return true;
}
