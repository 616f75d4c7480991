/* Finds the processes that a recording misses although its user would expect them, and says why. */
#pragma once

#include "lib/model/record.h"
#include "lib/record/recorder.h"

struct gaps_process {
	int pid;
	uint64_t cpu_time; /* at the start */
};

/* Zeroed, it has not started. */
struct gaps {
	const struct recorder *recorder;
	const char *program; /* the command's, until it has been mapped */
	struct number_list unmapped; /* processes that have mapped nothing since their exec */
	bool watches_forks;
	VECTOR(struct gaps_process) family; /* the target's `pids`, and then descendants left out */
};

/* The recorder has started. `program` is the path of the command, if there is one. */
void gaps_start(struct gaps *gaps, const struct recorder *recorder, const char *program);

/* Takes each record that is not a sample, as soon as it is read. */
void gaps_see(struct gaps *gaps, const struct record *record);

/* Takes the end of the recording. */
void gaps_finish(const struct gaps *gaps, bool has_samples);
void gaps_deinit(struct gaps *gaps);
