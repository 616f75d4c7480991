/* /tmp/perf-PID.map: lines of "START SIZE NAME", with no times. It may still be growing. */
#pragma once

#include "lib/jit/code.h"

/* Zeroed, it is at the start of a file. */
struct perf_map {
	struct jit_codes codes; /* all from time 0, so the last line for an address wins */
	uint64_t offset; /* of the first line that has no end yet */
	uint64_t bad_lines;
};

/* Takes the file from `offset` on, which must outlive the map. */
void perf_map_parse(struct perf_map *map, struct bytes rest);
