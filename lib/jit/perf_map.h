/* /tmp/perf-PID.map: lines of START SIZE NAME. Of several for one address, the last holds. */
#pragma once

#include "lib/base/table.h"
#include "lib/jit/code.h"
#include "lib/jit/log_file.h"

#define PERF_MAP_LINE_MAX MIB(1)

/* A line that no later one has hidden. */
struct perf_map_line {
	struct jit_code *code; /* its name is the map's own copy */
	uint32_t longer; /* an earlier line for the same start that reaches further, or 0 */
};

struct perf_map_start {
	uint64_t address;
	uint32_t line; /* the latest */
};

/* Zeroed, it is empty. Its memory grows with the addresses, and not with the lines. */
struct perf_map {
	struct jit_codes codes;
	uint64_t bad_lines;

	TABLE(struct perf_map_line) lines;
	TABLE(struct perf_map_start) starts;
	uint32_t first_spare; /* lines that have been hidden, linked by `longer` */
	uint32_t generations;

	uint64_t offset; /* of the first line that has no end yet */
	uint64_t size_seen;
	struct buffer last_bytes; /* before `offset`; if they change, the file was written anew */
};

void perf_map_deinit(struct perf_map *map);

/* Adds lines. A last one that has no end counts too. */
void perf_map_parse(struct perf_map *map, struct bytes text);

/* Adds whatever the file has gained. Unless it `is_whole`, a line with no end is left for later. */
void perf_map_follow(struct perf_map *map, const struct log_file *file, bool is_whole);
