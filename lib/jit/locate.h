/* Finds the files that a process writes for profilers. They may be in its container. */
#pragma once

#include "lib/binary/find/search.h"
#include "lib/jit/log_file.h"
#include "lib/model/thread.h"

/* A process, as far as this machine can reach it. */
struct jit_home {
	const struct search_paths *paths;
	const struct machine *machine;
	int32_t pid;

	/* A container's /tmp goes with its last process, unless someone holds it open. */
	int tmp_fd; /* -1 unless the process has a /tmp or an ID of its own */
	int32_t inner_pid;
};

void jit_home_init(struct jit_home *home, const struct search_paths *paths,
		   const struct thread *process);
void jit_home_deinit(struct jit_home *home);

/* Whether it is a process of this machine that has not ended. */
bool jit_home_is_running(const struct jit_home *home);

/* Looks in a pack, under the machine's root, and in the container, unless the file is known. */
void jit_home_find(const struct jit_home *home, const char *path, struct log_file *file);

/* The same for a perf map, which a process in a container names by the ID that it has there. */
void jit_home_find_map(const struct jit_home *home, const char *path, struct log_file *file);
