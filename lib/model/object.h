/* Something that was mapped, as the recording describes it. lib/object finds the file. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/build_id.h"

typedef uint32_t object_id;

/* The kind also says what the offset of a location is. Stored in streams: add at the end. */
enum object_kind {
	OBJECT_FILE, /* file offset */
	OBJECT_KERNEL, /* address - base, where base is the address of the anchor symbol */
	OBJECT_MODULE, /* address - base, where base is the load address */
	OBJECT_VDSO, /* offset in the image */
	OBJECT_JIT, /* address; executable memory of process `pid` with no file behind it */
	OBJECT_KSYMBOL, /* address - base; a BPF program or trampoline, named by its path */
	OBJECT_OTHER, /* address; the heap, a stack, the vsyscall page... */
	OBJECT_SCRIPT, /* any number; an interpreter's source file, which comes with its names */
};

/* All that tells one object from another. What was not recorded is 0. */
struct object_identity {
	struct machine *machine;
	enum object_kind kind;
	struct bytes path; /* as recorded */
	struct build_id build_id;
	uint32_t major, minor;
	uint64_t inode, inode_generation;
	uint64_t base;
	int32_t pid;
};

struct object {
	struct object_identity identity; /* its path has a NUL after it */
	char *name; /* as perf shows it: a path, "[kernel.kallsyms]", "/tmp/perf-12.map"... */
	char *label; /* the same, but a module with no build ID is "[name]", as in perf */
	object_id id; /* changes at a reset */
	size_t mappings; /* how many hold it, and so keep it across a reset */

	/* What has been learnt of a file. */
	bool is_mapped_shared; /* as runtimes map the code that they write, and loaders never do */
	bool holds_jit_code; /* it is no binary, and a runtime's own files name what is in it */
	bool is_covered; /* by anonymous memory, which may be a copy of it or may be JIT code */

	/* Where its code was last mapped. Only a hint: the mapping or the number may have gone. */
	uint32_t last_process; /* a thread_id */
	uint64_t last_address;
};

static inline bool object_may_be_jit(const struct object *object)
{
	return object && (object->identity.kind == OBJECT_JIT || object->holds_jit_code ||
			  object->is_covered);
}

/* Whether an mmap record names memory that has no file behind it. */
bool object_path_is_anonymous(struct bytes path);

/* The kind of what an mmap record names. */
enum object_kind object_classify(struct bytes path, bool in_kernel, bool executable);

struct object *object_create(const struct object_identity *identity);
void object_destroy(struct object *object);

/* Appends bytes that are equal for two identities exactly if those are. */
void object_key(const struct object_identity *identity, struct buffer *key);

const char *object_basename(const struct object *object);

/* Whether it is a jit-PID.dump, which a runtime maps only so that profilers learn its path. */
bool object_is_jitdump(const struct object *object);

/* The symbol of a kernel object that was at `base`, such as "_text". It may be empty. */
const char *object_kernel_anchor(const struct object *object);
