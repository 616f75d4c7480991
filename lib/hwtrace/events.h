/* The events that decoded samples belong to, named as perf names them. */
#pragma once

#include "lib/hwtrace/trace.h"

enum synth_event {
	/* Those below SIGNAL_COUNT are the signals. */
	SYNTH_BRANCHES = SIGNAL_COUNT,
	SYNTH_INSTRUCTIONS,

	/* Those of operations. */
	SYNTH_L1_MISS,
	SYNTH_L1_ACCESS,
	SYNTH_LLC_MISS,
	SYNTH_LLC_ACCESS,
	SYNTH_TLB_MISS,
	SYNTH_TLB_ACCESS,
	SYNTH_BRANCH_MISS,
	SYNTH_REMOTE_ACCESS,
	SYNTH_MEMORY,
	SYNTH_OPERATIONS,

	SYNTH_EVENT_COUNT,
};

/* A sample of a signal or an operation has its event's fields in `added`, a word for each. */
#define SYNTH_FIELDS_MAX 5

struct event *synth_event_create(struct model *model, struct machine *machine,
				 const struct trace *trace, enum synth_event which);

/* Takes a signal's payload apart, and says into how many fields. */
size_t synth_signal_fields(const struct step *signal, uint64_t fields[SYNTH_FIELDS_MAX]);
