/*
 * The jitdump format, in which a runtime logs its code with time stamps. It may still be growing.
 */
#pragma once

#include "lib/base/error.h"
#include "lib/base/table.h"
#include "lib/jit/code.h"

struct jitdump_load {
	uint64_t index;
	struct jit_code *code;
};

/* Zeroed, it is at the start of a file. */
struct jitdump {
	struct jit_codes codes; /* their times are the file's, unless `convert` is set */
	uint64_t offset; /* of the first byte that has not been parsed */
	uint64_t last_time; /* of the records so far */

	/* From the header, once `offset` is not 0. */
	uint64_t start_time;
	bool counts_cycles; /* its time stamps are the processor's counter */
	bool big_endian;
	uint64_t line_bias;

	uint64_t (*convert)(const void *context, uint64_t stamp);
	const void *context;

	struct jit_code coming; /* what has been said so far of the next code to be loaded */
	TABLE(struct jitdump_load) loads;
};

void jitdump_deinit(struct jitdump *dump);

/*
 * Both take the file from `offset` on, and advance that past what is whole. It must outlive this.
 */
MUST_CHECK struct error *jitdump_parse_header(struct jitdump *dump, struct bytes rest);
MUST_CHECK struct error *jitdump_parse_records(struct jitdump *dump, struct bytes rest);

/* The source position of an address in some code, if its runtime gave a line table. */
bool jitdump_find_line(const struct jit_code *code, uint64_t address, struct bytes *file,
		       uint32_t *line);
