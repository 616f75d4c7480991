/* The kernel's symbols, in the format of /proc/kallsyms. */
#pragma once

#include "lib/base/error.h"
#include "lib/symbol/symtab.h"

/* Zeroed, it is empty. */
struct kallsyms {
	struct buffer text; /* holds the names */
	struct symtab table;
};

void kallsyms_deinit(struct kallsyms *kallsyms);

/* Parses `text` in place. Lines that make no sense, and hidden addresses, are passed over. */
void kallsyms_parse(struct kallsyms *kallsyms);

/* Reads a file into `text` and parses it. */
MUST_CHECK struct error *kallsyms_read(struct kallsyms *kallsyms, const char *path);

bool kallsyms_address_of(const struct kallsyms *kallsyms, const char *name, uint64_t *address);

/* "[NAME]" for a symbol of the table that is a module's or BPF's; empty for the kernel's own. */
struct bytes kallsyms_module(const struct symbol *symbol);
