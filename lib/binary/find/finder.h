/* What all searches for ELF files share: the places to try, and the test that a file must pass. */
#pragma once

#include "lib/base/pool.h"
#include "lib/binary/elf_file.h"
#include "lib/binary/faults.h"
#include "lib/binary/find/debuginfod.h"
#include "lib/binary/find/identity.h"
#include "lib/binary/find/survey.h"
#include "lib/cache/cache.h"
#include "lib/cache/spill.h"

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"

/* Binaries may share one, whichever threads use them. */
struct finder {
	const struct search_paths *paths;
	struct pool pool; /* of all CPUs, unless its owner says otherwise */
	struct cache cache;
	struct spill spill;

	pthread_mutex_t lock; /* over the rest */
	struct survey survey;
	struct debuginfod *servers;
	bool servers_failed;
};

void finder_init(struct finder *finder, const struct search_paths *paths);
void finder_deinit(struct finder *finder);

/* One search. Each step below does nothing once a file has been found. */
struct search {
	struct finder *finder;
	struct faults *faults;
	const char *name; /* of the binary, for those */
	/* Whether it is the right kind of file. May be NULL. */
	bool (*accepts)(const struct elf_file *file);

	/* The first of these that is set decides; with none, any file will do. */
	struct build_id build_id;
	bool has_crc;
	uint32_t crc;
	uint64_t inode, inode_generation;

	struct elf_file *found;
	bool saw_wrong_build;
	char *unusable; /* the first file that was there and could not be read, and why */
	bool is_damaged;
};

void search_deinit(struct search *search);
#define AUTO_SEARCH CLEANUP(search_deinit)

/* Takes over a file, which may be NULL. */
void search_consider(struct search *search, struct elf_file *file);

void search_path(struct search *search, const char *format, ...) PRINTF_LIKE(2, 3);

/* FOLDER/.build-id/xx/yyyy and a suffix. The folder may be NULL. */
void search_build_id(struct search *search, const char *folder, const char *suffix);

/* One of the files that a cache in perf's layout has for each build: "elf", "debug" or "vdso". */
void search_caches(struct search *search, const char *role);

/* Anywhere under the folders that the user gave. */
void search_trees(struct search *search);

void search_servers(struct search *search, enum debuginfod_kind kind);

typedef void search_step(struct search *search, const char *folder, const void *context);

/* Calls `step` for each folder of debug files: the user's, the one under --symfs, and ours. */
void search_debug_dirs(struct search *search, search_step *step, const void *context);

/* .build-id/xx/yyyy and a suffix, in each of those. */
void search_build_id_links(struct search *search, const char *suffix);
