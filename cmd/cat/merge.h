/* Reads all of a stage's inputs side by side, and gives their records in time order. */
#pragma once

#include "cmd/cat/clock.h"
#include "cmd/common/stage.h"

/* One input, with the record that it offers next. */
struct merge_lane {
	struct input input;
	bool is_open;
	struct record record;
	struct machine *machine; /* the latest host that it has announced */
	uint64_t time; /* of its latest record that had one */
	uint64_t shift; /* from its clock to the result's */
	struct merge_lane *successor; /* the next file of the same session */
};

struct merge {
	struct stage *stage;
	struct merge_lane *lanes; /* one for each operand */
	size_t lanes_started;
	VECTOR(struct merge_lane *) heap; /* of those that offer a record */
	bool is_ordering; /* every lane has told of its machine */
	bool must_refill; /* the record at the top of the heap has been given */
	uint64_t resident; /* bytes of mapped input that have been read since the last release */

	const struct merge_clock *clock; /* of the result */
	struct merge_clock own_clock;
	uint64_t time;
};

/*
 * With several operands, it becomes the stage's source. Unless it is given a clock, it chooses one.
 * It must not move afterwards.
 */
void merge_init(struct merge *merge, struct stage *stage, const struct merge_clock *clock);
void merge_deinit(struct merge *merge);
