/* The symbols that a file exports, found as the dynamic linker does, with no section headers. */
#pragma once

#include "lib/binary/elf_file.h"

/* The entries last as long as the file. NULL if it has none. */
Elf_Data *dynamic_symbols(const struct elf_file *file, struct bytes *names);
