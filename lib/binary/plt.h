/* Names for the stubs through which a binary calls other binaries. No symbol table has them. */
#pragma once

#include "lib/binary/symtab.h"

/* Whether an address lies in .plt, .plt.sec, .plt.got or .iplt. */
bool plt_holds(const struct elf_file *file, uint64_t address);

/* Adds a symbol for each stub. `symbols` names the targets that are chosen at run time. */
void plt_add_stubs(struct symtab *stubs, const struct elf_file *file, const struct symtab *symbols);
