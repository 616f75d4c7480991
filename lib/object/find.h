/*
 * Looks for the file of an object: by build ID, then by path, and never for one of another build.
 */
#pragma once

#include "lib/object/binary.h"
#include "lib/object/find_debug.h"

/*
 * Sets `file` only with BINARY_FOUND, and raises a notice if the file is missing or wrong. A kernel
 * or module that has none, and for which none was given, is BINARY_NO_FILE.
 */
enum binary_status find_binary(struct finder *finder, const struct model *model,
			       const struct object *object, struct elf_file **file);

/* The places where the vmlinux of a release is installed. */
void search_kernel(struct search *search, const char *root, const char *release);
