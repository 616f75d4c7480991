/* Finds Go's table of functions in an ELF file, however that was linked or stripped. */
#pragma once

#include "lib/binary/elf_file.h"
#include "lib/binary/faults.h"
#include "lib/golang/table.h"

/* NULL if the file has no Go code, or else with a fault. The caller frees it. */
struct go_table *go_table_find(const struct elf_file *file, struct faults *faults);
