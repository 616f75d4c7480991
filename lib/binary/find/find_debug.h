/* Looks for the files that hold a binary's symbols and DWARF. Each result may be NULL. */
#pragma once

#include "lib/binary/find/finder.h"

/* The separate debug file: by build ID, by debug link, or from a server. `name` is as recorded. */
struct elf_file *find_debug_file(struct finder *finder, struct faults *faults,
				 const struct elf_file *binary, const char *name);

/* The file into which dwz has moved what `user` shares with others. */
struct elf_file *find_shared_dwarf(struct finder *finder, struct faults *faults,
				   const struct elf_file *user, const char *name,
				   struct build_id id);

/* The symbols that MiniDebugInfo keeps in .gnu_debugdata. */
struct elf_file *find_mini_debug_info(struct faults *faults, const struct elf_file *binary,
				      const char *name);
