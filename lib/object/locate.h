/* The paths at which caches, packs and other roots keep files. The caller frees each path. */
#pragma once

#include "lib/model/thread.h"
#include "lib/object/search.h"

/* Where a pack keeps a file that is known by its path, and by its inode unless that is 0. */
char *locate_in_pack(const char *pack, const char *path, uint64_t inode);

/* FOLDER/.build-id/xx/yyyy. */
char *locate_build_id(const char *folder, const struct build_id *id);

/* Where a pack keeps an object's "elf", "vdso" or "kallsyms": as perf would, given a build ID. */
char *locate_object_in_pack(const char *pack, const struct object *object, const char *role);

/* "vdso" or "elf". */
const char *locate_role(const struct object *object);

/* The folder that a file is really in, once links have been followed. */
char *locate_real_folder(const char *path);

/* The cache that perf record fills, or NULL. */
char *locate_perf_cache(const struct search_paths *paths);

/* The folder that stands for a machine's root directory: empty for our own, NULL if none does. */
char *locate_root(const struct search_paths *paths, const struct machine *machine);

/* A file that a process wrote: in a pack, under its machine's root, or in its container. */
char *locate_process_file(const struct search_paths *paths, const struct thread *process,
			  const char *path);

/* The same for a perf map, which a process in a container names by the ID that it has there. */
char *locate_perf_map(const struct search_paths *paths, const struct thread *process,
		      const char *path);
