/* Source lines and inlined calls from DWARF. Units and functions are indexed when first hit. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

#include "lib/base/memory.h"

/* One function at an address. The texts last as long as the debuginfo, and may be NULL. */
struct debug_frame {
	const char *name; /* mangled, where the compiler gave that */
	const char *file;
	uint32_t line, discriminator;
	uint32_t first_line; /* of the function */
};

struct debug_frames {
	struct debug_frame *items;
	size_t count, capacity; /* as in a VECTOR */
};

struct debuginfo;

/* The DWARF must come from elf_file_dwarf_part(), and outlive the result. */
struct debuginfo *debuginfo_create(Dwarf *dwarf);
void debuginfo_destroy(struct debuginfo *info);

/* Replaces `frames` with the real function and then those inlined into it. It may end empty. */
void debuginfo_find(struct debuginfo *info, uint64_t address, struct debug_frames *frames);

/* The real function whose code holds an address. */
bool debuginfo_function(struct debuginfo *info, uint64_t address, Dwarf_Die *function);

/* What has been found wrong since the last call. */
struct debug_faults {
	bool damaged;
	const char *lost_split_file; /* a .dwo that is gone, or of another build */
};

struct debug_faults debuginfo_take_faults(struct debuginfo *info);

/* The name of a .dwo file may be relative to the folder, which may be NULL. */
typedef void split_file_visitor(void *context, const char *folder, const char *name);

void debuginfo_for_each_split_file(struct debuginfo *info, split_file_visitor *visit,
				   void *context);
