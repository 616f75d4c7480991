/* The kernel's symbols, in the format of /proc/kallsyms. */
#pragma once

#include "lib/base/error.h"
#include "lib/binary/symtab.h"
#include "lib/cache/cache.h"

/* Zeroed, it is empty. */
struct kallsyms {
	struct buffer text; /* holds the names */
	struct cache_entry cached; /* or else this does */
	struct symtab table;
	bool is_cut; /* it starts as the kernel writes it, and ends too soon */
	bool hides_addresses; /* all were 0, so those in the table are made up */
};

void kallsyms_deinit(struct kallsyms *kallsyms);

/* Parses `text` in place. Lines that make no sense are passed over. */
void kallsyms_parse(struct kallsyms *kallsyms);

/* Reads a file into `text` and parses it. It may be compressed with gzip. */
MUST_CHECK struct error *kallsyms_read(struct kallsyms *kallsyms, const char *path);

/* The running kernel's, perhaps from the cache. It stops once `unwanted`, which may be NULL, is. */
MUST_CHECK struct error *kallsyms_read_running(struct kallsyms *kallsyms, struct cache *cache,
					       const atomic_bool *unwanted);

/* Why it can name nothing, in words that follow the file's path; or NULL. */
const char *kallsyms_flaw(const struct kallsyms *kallsyms);

/* Whether a symbol that was found is the kernel's own, and is bounded by another. */
bool kallsyms_is_lasting(const struct symbol *symbol);

/* False too if the addresses are hidden. */
bool kallsyms_address_of(const struct kallsyms *kallsyms, const char *name, uint64_t *address);

/* The running kernel's address of a symbol, or 0. It reads no further than that symbol's line. */
uint64_t kallsyms_running_address(const char *name);

/* Leaves only the functions of one module, or with NULL those of the kernel itself. */
void kallsyms_keep_functions(struct kallsyms *kallsyms, const char *module);

/* "[NAME]" for a symbol of the table that is a module's or BPF's; empty for the kernel's own. */
struct bytes kallsyms_module(const struct symbol *symbol);
