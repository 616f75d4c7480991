/* Looks for the files that hold a binary's symbols and DWARF. Each result may be NULL. */
#pragma once

#include "lib/object/finder.h"

/* The separate debug file: by build ID, by debug link, or from a server. `name` is as recorded. */
struct elf_file *finder_debug_file(struct finder *finder, const struct elf_file *binary,
				   const char *name);

/* The same for a file that no recording names. Nothing is reported. */
struct elf_file *find_debug_file(const struct search_paths *paths, const struct elf_file *binary);

/* The file into which dwz has moved what `user` shares with others. */
struct elf_file *finder_shared_dwarf(struct finder *finder, const struct elf_file *user,
				     const char *name, struct build_id id);

/* The symbols that MiniDebugInfo keeps in .gnu_debugdata. */
struct elf_file *finder_mini_debug_info(struct finder *finder, const struct elf_file *binary,
					const char *name);
