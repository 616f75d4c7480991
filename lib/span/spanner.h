/* Pairs, per thread, a switch out with the switch in, and a call's entry with its exit. */
#pragma once

#include "lib/span/role.h"

struct span_counts {
	uint64_t spans;
	uint64_t unclosed, unopened;
	bool lacks_switch_ins; /* threads were switched out, and none was seen to come back */
};

/* Is given each span as it ends: the opening sample, with the duration as its period. */
typedef void span_writer(void *context, const struct record *span);

struct spanner *spanner_create(struct model *model, struct span_roles *roles, span_writer *write,
			       void *context);
void spanner_destroy(struct spanner *spanner);

/* Takes every record, RECORD_RESET too. */
void spanner_add(struct spanner *spanner, const struct record *record);

/* Gives up on what is still open. */
struct span_counts spanner_finish(struct spanner *spanner);
