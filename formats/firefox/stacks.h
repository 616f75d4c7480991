/* What the tracks of a Firefox profile share: strings, functions, frames and stacks. */
#pragma once

#include "lib/base/sink.h"
#include "lib/profile/archive.h"

/* The first is the default, and must be grey. */
enum firefox_category {
	CATEGORY_OTHER,
	CATEGORY_USER,
	CATEGORY_KERNEL,
	CATEGORY_JIT,
	CATEGORY_PYTHON,
	CATEGORY_SPAN,
	CATEGORY_SYSCALL,
	CATEGORY_PROBE,
};

/* Unless it is a string_id, a number here is a row of another table, or 0. */

struct firefox_library {
	struct firefox_library_key {
		string_id path, build_id;
	} key;
	string_id name;
};

struct firefox_symbol {
	uint32_t library;
	string_id name;
	uint32_t address, size;
};

/* A call tree tells functions apart by their rows, and trace-report by name and object. */
struct firefox_function {
	struct firefox_function_key {
		string_id name;
		uint32_t library;
	} key;
	uint32_t source, first_line;
};

struct firefox_frame {
	uint32_t function, library, symbol;
	uint32_t line, inline_depth, category;
};

struct firefox_stack {
	struct firefox_stack_key {
		uint32_t caller, frame;
	} key;
	uint32_t rows_since_caller;
};

/* The frames of one of the archive's, the outermost first, in firefox_stacks.runs. */
struct frame_run {
	uint32_t first, count;
};

/* Set `archive`, and zero the rest. */
struct firefox_stacks {
	struct archive *archive;
	struct strings strings;
	TABLE(struct firefox_library) libraries;
	TABLE(struct firefox_symbol) symbols;
	TABLE(string_id) sources;
	TABLE(struct firefox_function) functions;
	TABLE(struct firefox_frame) frames;
	TABLE(struct firefox_stack) stacks;

	/* By the archive's numbers. */
	MEMO(uint32_t) by_stack;
	MEMO(struct frame_run) by_frame;
	VECTOR(uint32_t) runs;
	VECTOR(stack_id) pending;
};

void firefox_stacks_deinit(struct firefox_stacks *stacks);

/* The row of a sample's stack. One without an address is "[unknown]", so its weight is not lost. */
uint32_t firefox_stacks_add(struct firefox_stacks *stacks, const struct sample *sample);

/* The members "libs" and "shared" of the profile. No string may be added afterwards. */
void firefox_stacks_put(const struct firefox_stacks *stacks, struct sink *sink);

/* The member "categories" of its "meta". */
void firefox_put_categories(struct buffer *out);
