/*
 * LLVM's sample profile. A function's body has counts by line, and the bodies that were inlined at
 * its lines. A line counts from the function's first, so that edits elsewhere do not move it.
 */
#pragma once

#include "lib/base/sink.h"
#include "lib/base/strings.h"
#include "lib/binary/dwarf/debuginfo.h"

typedef uint32_t body_id;
typedef uint32_t line_id;

struct llvm_body {
	struct llvm_body_key {
		line_id inlined_at; /* 0 for a function of its own */
		string_id name;
	} key;
	uint64_t entries; /* how often the function was called */
};

struct llvm_line {
	struct llvm_line_key {
		body_id body;
		uint32_t offset, discriminator;
	} key;
	bool has_count; /* or else it only has inlined bodies */
	uint64_t count;
};

struct llvm_call {
	struct llvm_call_key {
		line_id line;
		body_id callee;
	} key;
	uint64_t count;
};

/* Zeroed, it is empty. */
struct llvm_profile {
	struct strings names;
	TABLE(struct llvm_body) bodies;
	TABLE(struct llvm_line) lines;
	TABLE(struct llvm_call) calls;
};

void llvm_profile_deinit(struct llvm_profile *profile);

/* Each gives 0 if the frames lack a name or a line that it needs. */
body_id llvm_profile_function(struct llvm_profile *profile, const struct debug_frames *frames);
line_id llvm_profile_line(struct llvm_profile *profile, const struct debug_frames *frames);

/* Says that an instruction ran so often. Its line gets the highest count of its instructions. */
void llvm_profile_count(struct llvm_profile *profile, const struct debug_frames *frames,
			uint64_t count);

void llvm_profile_add_call(struct llvm_profile *profile, line_id line, body_id callee,
			   uint64_t count);

/* The text format, with the heaviest function first. */
void llvm_profile_write(const struct llvm_profile *profile, struct sink *sink);
