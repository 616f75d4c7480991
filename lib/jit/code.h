/* The pieces of code that a runtime has compiled, found by address and time. */
#pragma once

#include "lib/base/bytes.h"

#define JIT_FOR_EVER UINT64_MAX

/* An agent in another thread may report code that has been running for a moment already. */
#define JIT_REPORTING_DELAY (NSEC_PER_SEC / 10)

/* Its views are into the runtime's file, and empty where that says nothing. */
struct jit_code {
	uint64_t start, size;
	uint64_t from, until; /* it came at one time and moved away at the other */
	uint32_t generation; /* never 0; tells it from all other code of its process */
	bool big_endian;
	struct bytes name;
	struct bytes instructions;

	/* Relative addresses in .eh_frame count as if it were at jit_code_eh_frame_address(). */
	struct bytes eh_frame, eh_frame_hdr;

	struct bytes lines; /* for jitdump_find_line() */
	uint64_t lines_base; /* the address that they give to the first instruction */
};

static inline uint64_t jit_code_eh_frame_address(const struct jit_code *code)
{
	return code->start + ((code->size + 7) & ~(uint64_t)7);
}

/* Its instructions from an address on. Empty if there are none, or `code` is NULL. */
static inline struct bytes jit_code_instructions_from(const struct jit_code *code, uint64_t address)
{
	uint64_t at = code ? address - code->start : 0;

	return code && at < code->instructions.size ?
		       bytes_of(code->instructions.data + at, code->instructions.size - at) :
		       bytes_of("", 0);
}

/* The answer for an address. It stands for all times from `from` to just before `until`. */
struct jit_match {
	const struct jit_code *code; /* NULL if there is none */
	uint64_t from, until;
	int32_t pid; /* from jit_find(): the process that told of the code */
};

struct jit_entry {
	uint64_t start;
	uint64_t reach; /* the highest end among the entries up to this one */
	struct jit_code *code;
};

/* Zeroed, it is empty. */
struct jit_codes {
	VECTOR(struct jit_entry) entries;
	bool sorted; /* clear it after a change to where any code is */
};

void jit_codes_deinit(struct jit_codes *codes);

/* Keeps a copy, which stays where it is. */
struct jit_code *jit_codes_add(struct jit_codes *codes, const struct jit_code *code);

/* The latest code to have come to an address by that time. Of equal times, the last added. */
struct jit_match jit_codes_find(struct jit_codes *codes, uint64_t address, uint64_t time);
