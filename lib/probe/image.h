/*
 * The code that probes go into: a program or library, the kernel, or one of its modules. Its
 * addresses are those of its own symbols and debug information.
 */
#pragma once

#include "arch/probing.h"
#include "lib/base/error.h"
#include "lib/base/strings.h"
#include "lib/binary/binary.h"
#include "lib/binary/ranges.h"
#include "lib/probe/lookup.h"

enum image_kind {
	IMAGE_USER,
	IMAGE_KERNEL,
	IMAGE_MODULE,
};

struct named_symbol {
	const struct symbol *first;
	bool is_unique;
};

struct image {
	enum image_kind kind;
	const char *name; /* an absolute path, "kernel", or the module's name */
	const struct arch_probing *probing;
	struct finder finder;
	struct library_user user; /* may be set before it is opened */
	const char *source_dir; /* where else to look for source files, or NULL */

	struct binary *binary; /* a kernel or module may have no file */
	const struct symtab *symbols;
	struct strings names; /* of the symbols, once one is asked for */
	VECTOR(struct named_symbol) by_name;
	struct ranges code;
	bool hides_addresses; /* kallsyms did, so those of the symbols are made up */

	struct strings arena; /* keeps texts for as long as the image */
};

/* It is empty until one of the three functions after these opens it. */
struct image *image_create(const struct search_paths *paths);
void image_destroy(struct image *image);

/* A name with no slash is also looked for among programs and libraries. */
MUST_CHECK struct error *image_open_user(struct image *image, const char *path);

/* With NULL, the running kernel, and its vmlinux if that is in one of the usual places. */
MUST_CHECK struct error *image_open_kernel(struct image *image, const char *vmlinux);

/* By its name, or by the path of its file. */
MUST_CHECK struct error *image_open_module(struct image *image, const char *module);

/* Fails unless a kernel or module is the build that is running. */
MUST_CHECK struct error *image_check_running(const struct image *image);

/* For the functions above: takes the architecture, the symbols and the code from `binary`. */
MUST_CHECK struct error *image_read_binary(struct image *image);

/* Read on first use. NULL if there is none, for which the second gives the error. */
Dwarf *image_dwarf(struct image *image);
MUST_CHECK struct error *image_need_dwarf(struct image *image);
struct debuginfo *image_debuginfo(struct image *image);

/* The DWARF register and the offset that give the canonical frame address at an address. */
bool image_frame_rule(struct image *image, uint64_t address, uint64_t *number, int64_t *offset);

/* Zeroed if there is none. */
struct named_symbol image_symbol(struct image *image, const char *name);

/* True too if the program has no sections that would tell. */
bool image_has_code_at_offset(const struct image *image, uint64_t offset);

/* Whether an offset in a program is known to be in the middle of an instruction. */
bool image_splits_instruction(const struct image *image, uint64_t offset);

/* Whether the symbol at an address is a GNU indirect function, whose code only picks another. */
bool image_is_indirect(const struct image *image, uint64_t address);

static inline bool image_has_code_at(const struct image *image, uint64_t address)
{
	return ranges_find(&image->code, address);
}
