/* The tracks of a Firefox profile: a thread's samples of one event, and its markers. */
#pragma once

#include "formats/firefox/markers.h"
#include "lib/profile/weight.h"

struct track_sample {
	uint64_t time, weight;
	uint32_t cpu_microseconds; /* that it stands for; 0 unless its event is a clock */
	uint32_t stack; /* a row of firefox_stacks.stacks */
};

struct track {
	struct track_key {
		uint32_t machine;
		int32_t pid, tid;
		string_id event; /* 0 for the thread's own track, which has its markers */
	} key;
	string_id name, process_name; /* these and `event` are in firefox_stacks.strings */
	uint64_t comm_stamp;

	bool is_weighed; /* false if all samples of its event weigh the same, and so are counted */
	enum weight_unit unit;
	VECTOR(struct track_sample) samples;
	struct marker_list markers;
};

void track_deinit(struct track *track);

/* What is the same for all tracks. */
struct track_context {
	const struct strings *strings;
	const struct markers *markers;
	uint64_t start_time;
	uint32_t first_machine;
};

/* An element of the profile's "threads". It sorts the samples by time. */
void track_put(struct track *track, const struct track_context *context, struct sink *sink);
