/* The recorder's account of the files, chunks and places that the unwinder in the kernel has. */
#pragma once

#include "lib/base/strings.h"
#include "lib/kernel_unwind/pack.h"
#include "lib/kernel_unwind/program.h"
#include "lib/kernel_unwind/report.h"

struct stocked_file {
	struct file_key key;
	uint32_t binary;
};

/* Set the first two, and zero the rest. */
struct stock {
	struct program *program;
	uint32_t table_cap;

	TABLE(struct stocked_file) files;
	struct strings binaries; /* what tells them apart; they have its numbers */
	TABLE(struct chunk_key) chunks;
	TABLE(struct place_key) places;
	TABLE(struct packed_rule) rules;
	uint32_t row_count;
	bool lacks_rule_numbers;
	packed_rows packed;
};

void stock_deinit(struct stock *stock);

/*
 * Makes sure of a file, and of its chunk or place. Files of one build share those.
 * `binary` is NULL for a JIT's file. The caller frees the result, a warning or NULL.
 */
char *stock_supply(struct stock *stock, const struct report_miss *miss, struct binary *binary);

/*
 * The same for what the next misses in that file will be, if these offsets are those of the return
 * addresses on a stack, from the leaf up. Offsets that cannot be are left out.
 */
void stock_foresee(struct stock *stock, const struct file_key *file, struct binary *binary,
		   const uint64_t *offsets, size_t count);
