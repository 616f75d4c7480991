/* The interpreters that we know. */
#include "lib/interpreter/interpreter.h"

static const struct interpreter *const interpreters[INTERPRETER_COUNT] = {
	[INTERPRETER_PYTHON] = &interpreter_python,
};

const struct interpreter *interpreter_of_kind(uint64_t kind)
{
	return kind < INTERPRETER_COUNT ? interpreters[kind] : NULL;
}

char *interpreter_recognize(struct binary *binary, uint64_t offset,
			    struct interpreter_layout *layout)
{
	char *warning = NULL;
	uint64_t vaddr;

	layout->kind = INTERPRETER_NONE;
	if (!binary_vaddr(binary, offset, &vaddr))
		return NULL;
	for (enum interpreter_kind kind = INTERPRETER_NONE + 1;
	     kind < INTERPRETER_COUNT && !layout->kind && !warning; kind++)
		if (interpreters[kind]->recognize(binary, vaddr - offset, layout, &warning))
			layout->kind = kind;
	return warning;
}
