/* Names from kallsyms for addresses in kernels and their modules. */
#pragma once

#include "lib/model/model.h"
#include "lib/symbol/prefetch.h"

/* The kallsyms of one boot of one machine. */
struct kernel_match {
	struct kernel_key {
		uint64_t machine, base;
	} key;
	const struct kallsyms *kallsyms; /* NULL if there is none */
	const char *path;
	uint64_t slide; /* from a recorded address to that of kallsyms */
};

/* Set `model` and `finder`, and zero the rest. */
struct kernel_names {
	struct model *model;
	struct finder *finder;
	struct prefetch *prefetch; /* may be set, and is then taken over */

	struct kallsyms uncached; /* the running kernel's, for the code that comes and goes */

	struct strings file_paths;
	VECTOR(struct kallsyms_file *) files; /* numbered as their paths are, less 1 */
	TABLE(struct kernel_match) matches;
};

void kernel_names_deinit(struct kernel_names *names);

/* The kernel into which a module was loaded, if the recording tells of it; else the object. */
const struct object *kernel_of(const struct object *object);

/* Valid until the next call. NULL, and a notice the first time, if the kernel has no kallsyms. */
const struct kernel_match *kernel_names_load(struct kernel_names *names,
					     const struct object *kernel);

/* The symbol at an offset in a kernel or module, with its start as an offset too. */
bool kernel_names_find(struct kernel_names *names, const struct object *object, uint64_t offset,
		       struct symbol *symbol);

/* Whether there is a kallsyms of that kernel's build. */
bool kernel_has_kallsyms(const struct search_paths *paths, const struct object *kernel);
