/* Symbols sorted by address. Aliases are settled at look-up, so loading does not touch names. */
#pragma once

#include "lib/object/elf_file.h"

struct symbol {
	uint64_t start;
	const char *name; /* mangled; not owned */
	uint32_t size; /* if it is open-ended, the most that it can have */
	uint8_t binding;
	bool open_ended; /* it has no size of its own, and reaches to the next symbol */
	bool last_alias_wins;
	bool is_stub; /* it stands in a PLT for the function that it names */
};

/* Zeroed, it is empty. */
struct symtab {
	VECTOR(struct symbol) symbols;
};

void symtab_deinit(struct symtab *table);

/* Adds a file's SHT_SYMTAB or SHT_DYNSYM, and says whether it has one. The file keeps the names. */
bool symtab_add_elf(struct symtab *table, const struct elf_file *file, uint32_t section_type);

/* Call it after adding and before looking up. */
void symtab_sort(struct symtab *table);

/* The symbol that covers an address, with its effective size. */
bool symtab_find(const struct symtab *table, uint64_t address, struct symbol *found);
