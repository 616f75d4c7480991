/* Looks for the file of an object, and for its debug file: by build ID, then by path. */
#pragma once

#include "lib/object/binary.h"

/* Sets `file` only with BINARY_FOUND, and raises a notice if the file is missing or wrong. */
enum binary_status find_binary(const struct search_paths *paths, const struct object *object,
			       struct notices *notices, struct elf_file **file);

/* NULL if there is none. */
struct elf_file *find_debug_file(const struct search_paths *paths, const struct elf_file *binary);
