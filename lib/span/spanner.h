/* Pairs what opens a span with what closes it: switches, calls, and events that share a key. */
#pragma once

#include "lib/field/field.h"
#include "lib/span/role.h"

/* Zeroed, it asks for the waits and calls that have an end. */
struct span_plan {
	struct span_roles roles;
	struct field opening_key, closing_key; /* with roles.pairs_by_key */
	bool drops_waits, drops_calls;
	bool keeps_unclosed, drops_closed;
	bool keeps_inside;
	bool joins_wakers;
};

void span_plan_deinit(struct span_plan *plan);

struct span_counts {
	uint64_t spans;
	uint64_t unclosed, unopened; /* and not written */
	uint64_t unwoken; /* waits whose wake-up was missed, in a recording that has some */
	uint64_t unheld; /* samples inside spans, for which there was no room */
	uint64_t enclosing; /* spans that could have samples inside */
	bool lacks_switch_ins; /* threads were switched out, and none was seen to come back */
	bool has_wakeups;
	bool lacks_unwinding; /* of a stack that was to be joined with another */
};

/* Is given each span as it ends: the opening sample, with the duration as its period. */
typedef void span_writer(void *context, const struct record *span);

/* The plan stays the caller's. */
struct spanner *spanner_create(struct model *model, struct span_plan *plan, span_writer *write,
			       void *context);
void spanner_destroy(struct spanner *spanner);

/* Takes every record, RECORD_RESET too. */
void spanner_add(struct spanner *spanner, const struct record *record);

/* Ends what is still open. It fails if the plan names an event or a field that was not there. */
MUST_CHECK struct error *spanner_finish(struct spanner *spanner, struct span_counts *counts);
