/* What is known of a binary before it is found, and the paths that follow from that. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/build_id.h"
#include "lib/binary/find/search.h"

enum binary_kind {
	BINARY_PROGRAM, /* or a library */
	BINARY_VDSO,
	BINARY_KERNEL,
	BINARY_MODULE,
};

/* The machine on which a binary ran. Zeroed, nothing is known of it. */
struct origin {
	const char *release; /* of its kernel, or NULL */
	bool has_our_kernel; /* by release and architecture */
	bool is_here, is_elsewhere; /* neither, if its name is not known */
	bool is_guest;
	int32_t hypervisor; /* the process that ran a guest, or 0 */
};

/* Where a process had a binary's code. */
struct mapped_code {
	int32_t pid;
	uint64_t start, end;
	uint64_t end_offset; /* in the file */
};

/* What is not known is 0. */
struct binary_identity {
	enum binary_kind kind;
	const char *name; /* a path, or a name such as "[vdso]" */
	struct build_id build_id;
	uint64_t inode, inode_generation;
	bool was_deleted;
	bool only_for_names; /* a debug file will do, and is worth a download even for a kernel */
	struct origin origin;
	const char *anchor; /* the symbol that a kernel's offsets count from; NULL for address 0 */

	/* May be NULL. It is asked only for a file that is not where it should be. */
	bool (*find_mapping)(const void *context, bool must_live, struct mapped_code *code);
	const void *context;
};

/* The caller frees each of these paths. */

/* The folder that stands for a machine's root directory: empty for our own, NULL if none does. */
char *path_of_root(const struct search_paths *paths, const struct origin *origin);

/* The cache that perf record fills, or NULL. */
char *path_of_perf_cache(const struct search_paths *paths);

/* FOLDER/.build-id/xx/yyyy. */
char *path_of_build_id(const char *folder, const struct build_id *id);

/* Where a pack keeps a file that is known by its path, and by its inode unless that is 0. */
char *path_in_pack(const char *pack, const char *path, uint64_t inode);

/* Where a pack keeps a binary itself, or else its "kallsyms": as perf would, given a build ID. */
char *path_of_binary_in_pack(const char *pack, const struct binary_identity *identity,
			     const char *other_role);

/* The folder that a file is really in, once links have been followed. */
char *path_of_real_folder(const char *path);
