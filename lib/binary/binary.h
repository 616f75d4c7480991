/*
 * A program, a library, a kernel or a module: the one way to its symbols, addresses, DWARF and
 * call-frame information. It knows nothing of recordings; lib/object/binaries.h joins the two.
 *
 * Each part is loaded when it is first asked for. Any thread may call these functions, which take
 * turns on one binary. What libdw has handed out is for one thread at a time.
 *
 * An "offset" is what a location holds: a file offset, or in a kernel or module the distance from
 * where it was loaded. A "vaddr" is an address of the binary's own symbols and DWARF.
 */
#pragma once

#include <stdatomic.h>

#include "arch/arch.h"
#include "lib/binary/cfi.h"
#include "lib/binary/dwarf/debuginfo.h"
#include "lib/binary/find/finder.h"
#include "lib/binary/kallsyms.h"

enum binary_status {
	BINARY_FOUND,
	BINARY_MISSING,
	BINARY_WRONG_BUILD, /* also once its file has been overwritten */
	BINARY_NO_FILE, /* none is expected, as for a kernel that kallsyms can name */
	BINARY_NO_NAME, /* only from binary_name(): the file has none for that address */
};

struct segment {
	uint64_t offset, vaddr, size;
	uint64_t file_offset; /* the same as `offset`, except in a kernel or module */
};

struct binary {
	uint32_t id, last_use; /* for its owner to set */
	enum binary_kind kind;
	_Atomic enum binary_status status;
	char *name;

	/* If it was found. A kernel that is only its kallsyms has none of these. */
	struct elf_file *file; /* has the code, the segments and .eh_frame */
	const struct arch *arch; /* NULL if we do not know it */
	VECTOR(struct segment) segments;

	/* The rest is for lib/binary alone, under the lock. */
	pthread_mutex_t lock;
	struct finder *finder;
	struct faults faults;
	struct timespec checked; /* when its files were last seen to be unchanged */
	struct elf_file *debug_file; /* a separate one, or else MiniDebugInfo */
	struct elf_file *shared_dwarf; /* made by dwz */
	struct symtab symbols, stubs;
	struct kallsyms kallsyms;
	struct debuginfo *debuginfo;
	struct cfi cfi;
	struct {
		bool debug_file, shared_dwarf, symbols, stubs, debuginfo;
	} tried;
};

/* Opening. The finder must outlive the binary. */

/* Never NULL, and never another build: `status` says what came of it, and a fault says why. */
struct binary *binary_find(struct finder *finder, const struct binary_identity *identity);

/* Whatever build that file is. A kernel's offsets are then its addresses. */
MUST_CHECK struct error *binary_open(struct finder *finder, enum binary_kind kind, const char *path,
				     struct binary **binary);

/* A kernel that has symbols and nothing else. It takes them over. */
struct binary *binary_of_kallsyms(const char *name, struct kallsyms *kallsyms);

/* One that has no file and needs none, such as the heap. */
struct binary *binary_of_nothing(const char *name);

void binary_close(struct binary *binary);

/* Faults. */

/* Gives, once each, what has gone wrong so far. The texts last as long as the binary. */
bool binary_take_fault(struct binary *binary, struct fault *fault);

/*
 * Files are mapped, so one that is overwritten in place changes under its reader. A binary looks
 * for that every few milliseconds while it is in use; this has it look now.
 */
void binary_check_files(struct binary *binary);

/* Addresses and code. */

bool binary_vaddr(const struct binary *binary, uint64_t offset, uint64_t *vaddr);
bool binary_offset(const struct binary *binary, uint64_t vaddr, uint64_t *offset);

/* The file's bytes from an offset to its end; empty if there are none. */
struct bytes binary_bytes(const struct binary *binary, uint64_t offset);

/* The vaddrs that the FDE for an address covers, which are a function's. */
bool binary_function_bounds(struct binary *binary, uint64_t vaddr, uint64_t *start, uint64_t *end);

/* Names. */

/* What a binary says of one offset. Zeroed, it is ready, and it can be used again. */
struct binary_names {
	bool has_vaddr;
	uint64_t vaddr; /* as objdump shows it */
	struct symbol symbol; /* its start is an offset; its name is NULL if there is none */
	struct debug_frames frames; /* the caller frees the vector */
};

/* BINARY_FOUND if the function has a name. Without `with_lines`, no DWARF is read. */
enum binary_status binary_name(struct binary *binary, uint64_t offset, bool with_lines,
			       struct binary_names *names);

/* False if binary_name() with lines would first have much DWARF to read. */
bool binary_has_lines_at_hand(struct binary *binary, uint64_t offset);

/* Reads that DWARF for many offsets, on all of the finder's threads. No result depends on it. */
void binary_prepare_lines(struct binary *binary, const uint64_t *offsets, size_t count);

/* Sorted, by vaddr. Never NULL. It has no stubs. */
const struct symtab *binary_symbols(struct binary *binary);

/* Debug information. Each result may be NULL. */

struct elf_file *binary_debug_file(struct binary *binary);

/* The binary's own file if that has DWARF, or else its debug file if that has. */
struct elf_file *binary_dwarf_file(struct binary *binary);

/* With the file that dwz made, if it needs one, and relocated, if it is a module's. */
Dwarf *binary_dwarf(struct binary *binary, enum dwarf_part part);

struct debuginfo *binary_debuginfo(struct binary *binary);

/* The row of call-frame information for an address. The caller frees it. */
Dwarf_Frame *binary_frame_row(struct binary *binary, uint64_t vaddr);

/* For lib/binary: holds the lock, which nests, until the scope ends, and checks the files. */
#define BINARY_ENTER(binary) \
	__attribute__((unused)) CLEANUP(binary_leave) struct binary *entered_ = binary_enter(binary)

struct binary *binary_enter(struct binary *binary);
void binary_leave(struct binary **binary);
