/* All that one binary and its debug files say of an address. */
#pragma once

#include "lib/object/binary.h"
#include "lib/symbol/debuginfo.h"
#include "lib/symbol/symtab.h"

/* Zeroed, nothing has been loaded. Each part is when it is first needed. */
struct binary_names {
	bool has_symbols, has_stubs, has_debuginfo;
	struct symtab symbols, stubs;
	struct debuginfo *debuginfo; /* may stay NULL */
};

void binary_names_deinit(struct binary_names *names);

bool binary_names_symbol(struct binary_names *names, struct binaries *binaries,
			 struct binary *binary, uint64_t vaddr, struct symbol *symbol);

/* As debuginfo_find(), and raises a notice for what is damaged or missing. */
void binary_names_frames(struct binary_names *names, struct binaries *binaries,
			 struct binary *binary, uint64_t vaddr, struct debug_frames *frames);
