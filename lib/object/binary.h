/* The files behind objects: each is looked for once, checked against the recording, and kept. */
#pragma once

#include "lib/model/model.h"
#include "lib/object/finder.h"

enum binary_status {
	BINARY_FOUND,
	BINARY_MISSING,
	BINARY_WRONG_BUILD,
	BINARY_NO_FILE, /* the object is of a kind that has none, such as the heap */
};

struct segment {
	uint64_t offset; /* as the object's locations count it */
	uint64_t vaddr, size;
	uint64_t file_offset; /* the same as `offset`, except in a kernel or module */
};

struct binary {
	uint32_t id; /* from 1; outlives resets, so it suits a memo with a constant epoch */
	enum binary_status status;
	char *name;

	/* If it was found. */
	struct elf_file *file; /* has the code, the segments and .eh_frame */
	const struct arch *arch; /* NULL if we do not know it */
	VECTOR(struct segment) segments;

	bool in_kernel;

	struct elf_file *debug_file; /* a separate one, or else MiniDebugInfo */
	struct elf_file *shared_dwarf; /* made by dwz */
	bool debug_file_tried, shared_dwarf_tried;
};

struct binaries {
	struct model *model;
	const struct search_paths *paths;
	struct finder finder;
	struct strings keys;
	VECTOR(struct binary *) all; /* by id - 1 */
	MEMO(struct binary *) by_object;
};

void binaries_init(struct binaries *binaries, struct model *model,
		   const struct search_paths *paths);
void binaries_deinit(struct binaries *binaries);

/* Never NULL. The first time that a file is missing or wrong, this raises a notice. */
struct binary *binaries_get(struct binaries *binaries, const struct object *object);

/*
 * Files are mapped, so one that is overwritten in place changes under whoever reads it. Call this
 * after the last use, to raise a notice for each such file.
 */
void binaries_check_unchanged(const struct binaries *binaries, struct notices *notices);

/* The separate debug file of a binary that was found, or NULL. */
struct elf_file *binary_debug_file(struct binaries *binaries, struct binary *binary);

/* The DWARF_LINES part of the binary's own DWARF, or else of its debug file's, or NULL. */
Dwarf *binary_dwarf(struct binaries *binaries, struct binary *binary);

/* The file that has the binary's DWARF, or NULL. */
struct elf_file *binary_dwarf_file(struct binaries *binaries, struct binary *binary);

/* Between a location's offset and the address that objdump shows. */
bool binary_vaddr(const struct binary *binary, uint64_t offset, uint64_t *vaddr);
bool binary_offset(const struct binary *binary, uint64_t vaddr, uint64_t *offset);

/* The file's bytes from a location's offset to its end; empty if there are none. */
struct bytes binary_bytes(const struct binary *binary, uint64_t offset);
