/* Names from Go's table, for binary_name(). Each gives false for an address that is no Go code. */
#pragma once

#include "lib/binary/binary.h"

bool go_find_symbol(struct binary *binary, uint64_t vaddr, struct symbol *symbol);

/* As debuginfo_find(). The table has all that Go's DWARF would tell, and needs no inflating. */
bool go_find_frames(struct binary *binary, uint64_t vaddr, struct debug_frames *frames);
