/* Looks for the file of a binary: by build ID, then by path, and never for one of another build. */
#pragma once

#include "lib/binary/binary.h"

/*
 * Sets `file` only with BINARY_FOUND, and adds a fault if the file is missing or wrong. A kernel or
 * module that has none, and for which none was given, is BINARY_NO_FILE.
 */
enum binary_status find_binary(struct finder *finder, struct faults *faults,
			       const struct binary_identity *identity, struct elf_file **file);

/* The path of the kallsyms that is of a kernel's build, for the caller to free, or NULL. */
char *find_kallsyms(const struct search_paths *paths, const struct binary_identity *kernel);
