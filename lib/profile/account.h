/* The account of what a profile lacks: how much is unnamed or cut, by cause and binary. */
#pragma once

#include "lib/model/stack.h"

enum gap_kind {
	GAP_UNNAMED, /* the function that was running has no name */
	GAP_CUT, /* the stack ends before its root */
	GAP_KIND_COUNT,
};

struct gap_amount {
	uint64_t samples;
	double weight;
};

struct gap {
	struct gap_key {
		string_id binary; /* that has the unnamed leaf, or the last frame; 0 if none does */
		uint16_t kind; /* enum gap_kind */
		uint16_t cause; /* of a cut, an enum stack_end */
	} key;
	struct gap_amount amount;
};

/* Zeroed, it is empty. */
struct account {
	struct gap_amount all, of_kind[GAP_KIND_COUNT];
	TABLE(struct gap) causes;
	struct strings binaries;

	MEMO(uint32_t) leaves; /* by frame: 1 + its row in `causes`, where row 0 means named */
	MEMO(frame_id) last_frames; /* by stack */
};

void account_deinit(struct account *account);

void account_add(struct account *account, const struct model *model, const struct sample *sample,
		 uint64_t weight);

/* Puts the heaviest first. Nothing can be added afterwards. */
void account_sort(struct account *account);

/* A key for scripts, such as "no-symbol" or "dump-too-short". */
const char *gap_cause_name(const struct gap *gap);

/* Whether the cause is a binary that is missing or of another build. */
bool gap_lacks_file(const struct gap *gap);

/* What to do about it. */
const char *gap_cure(const struct gap *gap);
const char *gap_cure_of_cut(enum stack_end end); /* NULL if it is no cut that we know */

static inline const char *gap_binary(const struct account *account, const struct gap *gap)
{
	return gap->key.binary ? strings_text(&account->binaries, gap->key.binary) : "[unknown]";
}
