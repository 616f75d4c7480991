/*
 * Source lines and inlined calls from DWARF. A unit is indexed when it is first hit, or taken from
 * the cache, and then nothing is inflated. Only one thread at a time may call these functions.
 */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

#include "lib/base/bytes.h"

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

struct binary;
struct debuginfo;
struct elf_file;

/* `file` has the binary's DWARF, and `shared` is dwz's or NULL. All must outlive the result. */
struct debuginfo *debuginfo_create(const struct binary *binary, struct elf_file *file,
				   struct elf_file *shared);
void debuginfo_destroy(struct debuginfo *info);

/* What was found wrong on the way to an address. */
struct debug_faults {
	bool damaged;
	const char *lost_split_file; /* a .dwo that is gone, or of another build */
};

/* Replaces `frames` with the real function and then those inlined into it. It may end empty. */
struct debug_faults debuginfo_find(struct debuginfo *info, uint64_t address,
				   struct debug_frames *frames);

/* False if debuginfo_find() would first have slow work to do, which threads could share. */
bool debuginfo_is_at_hand(struct debuginfo *info, uint64_t address);

/* Does that work for many addresses side by side. No result depends on it. */
void debuginfo_prepare(struct debuginfo *info, const uint64_t *addresses, size_t count);

/* Whether the unit at an address defines a function of that name and has no code for it. */
bool debuginfo_lacks_code_of(struct debuginfo *info, uint64_t address, struct bytes name);

/* libdw's entry for the real function whose code holds an address. Call binary_dwarf() first. */
bool debuginfo_function(struct debuginfo *info, uint64_t address, Dwarf_Die *function);

/* `copy` is where the file must be put to be found. It is NULL if `path` itself was not. */
typedef void split_file_visitor(void *context, const char *path, const char *copy);

/* `dwarf_copy` is the path to which the file with the DWARF is being copied. */
void debuginfo_for_each_split_file(struct debuginfo *info, const char *dwarf_copy,
				   split_file_visitor *visit, void *context);
