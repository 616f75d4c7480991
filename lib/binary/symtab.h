/* Symbols sorted by address. Aliases are settled at look-up, so loading does not touch names. */
#pragma once

#include "lib/binary/elf_file.h"

struct symbol {
	uint64_t start;
	const char *name; /* mangled; not owned */
	uint32_t size; /* if it is open-ended, the most that it can have */
	uint8_t binding;
	bool open_ended : 1; /* it has no size of its own, and reaches to the next symbol */
	bool last_alias_wins : 1;
	bool is_stub : 1; /* it stands in a PLT for the function that it names */
	bool is_data : 1;
	bool is_untyped : 1; /* as assembly leaves a function, or a label inside one */
	bool is_indirect : 1; /* a GNU indirect function, whose code only picks another */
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

/* How many symbols start at an address. They lie together, from `first` on. */
size_t symtab_aliases(const struct symtab *table, uint64_t address, const struct symbol **first);

/* To bytes for the cache. All the names must lie in `text`, after its first byte. */
void symtab_pack(const struct symtab *table, struct bytes text, struct buffer *packed);

/* Back into an empty table, which stays empty if some name does not lie there. */
bool symtab_unpack(struct symtab *table, struct bytes packed, struct bytes text);

/* The lowest address that has that name. It goes through the whole table. */
bool symtab_address_of(const struct symtab *table, const char *name, uint64_t *address);

/* Without a version such as "@@GLIBC_2.14". */
static inline struct bytes symbol_unversioned_name(const struct symbol *symbol)
{
	return bytes_of(symbol->name, strcspn(symbol->name, "@"));
}
