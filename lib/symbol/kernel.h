/* Names for addresses in kernels and their modules. */
#pragma once

#include "lib/model/model.h"
#include "lib/object/search.h"
#include "lib/symbol/kallsyms.h"

struct kernel_match {
	bool checked, usable;
	uint64_t slide; /* from a recorded address to that of kallsyms */
};

/* Set `model` and `paths`, and zero the rest. */
struct kernel_names {
	struct model *model;
	const struct search_paths *paths;

	struct kallsyms kallsyms;
	bool kallsyms_tried;
	MEMO(struct kernel_match) by_machine;
};

void kernel_names_deinit(struct kernel_names *names);

/* The symbol at an offset in a kernel or module, with its start as an offset too. */
bool kernel_names_find(struct kernel_names *names, const struct object *object, uint64_t offset,
		       struct symbol *symbol);
