/* One process's jitdump and perf map, with their times on the recording's clock. */
#pragma once

#include "lib/jit/jitdump.h"
#include "lib/jit/locate.h"
#include "lib/jit/perf_map.h"
#include "lib/model/model.h"

struct jit_process {
	struct thread_key key;
	uint64_t serial;
	struct jit_home home;
	uint64_t next_poll; /* in the recording's time */
	bool is_running; /* it was, just before its files were last read */

	char *dump_name, *map_name; /* as the process knew them */
	struct log_file dump_file, map_file;
	struct perf_map map;

	struct jitdump dump;
	VECTOR(uint8_t *) dump_parts; /* into which its codes point */
	uint64_t dump_size_seen;
	uint64_t clock_offset;
	bool has_clock, dump_failed;
};

struct jit_process *jit_process_create(const struct model *model, const struct search_paths *paths,
				       const struct thread *leader);
void jit_process_destroy(struct jit_process *process);

/* Reads whatever its files have gained. What is damaged raises a notice. */
void jit_process_poll(struct jit_process *process, struct model *model,
		      const struct thread *leader);

/* `is_final` says that nothing which the process may still write can change the answer. */
struct jit_match jit_process_find(struct jit_process *process, uint64_t time, uint64_t address,
				  bool *is_final);
