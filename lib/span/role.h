/* Which events open a span, and which close one. */
#pragma once

#include "lib/base/error.h"
#include "lib/model/model.h"

struct span_pair {
	char *entry, *exit; /* names of events */
	uint32_t family;
};

struct span_role {
	/* Within its thread. */
	enum { ROLE_UNSEEN, ROLE_NONE, ROLE_ENTRY, ROLE_EXIT, ROLE_SWITCH_OUT, ROLE_WAKEUP } kind;
	string_id call; /* the same for an entry and its exit */
	bool is_probed; /* an entry whose exit is a return probe */

	/* Each may be NULL. */
	const struct event_field *outcome; /* an exit's return value, or a switch's prev_state */
	const struct event_field *running; /* the kernel's ID of the sample's own thread */
	const struct event_field *other; /* its ID of the thread that is switched to, or woken */

	bool opens_by_key, closes_by_key;
	uint32_t family; /* of pairs that share an event, and so their keys */
	bool encloses; /* samples may be kept for falling inside the spans that it opens */
};

/* Zeroed, it knows the events that pair by their names. */
struct span_roles {
	VECTOR(struct span_pair) given; /* more pairs, whose names it owns */
	bool pairs_by_key; /* the given pairs are matched by a key, in whichever threads */
	const char *enclosing; /* the one event that `encloses`; NULL for all */
	struct strings calls;
	MEMO(struct span_role) by_event;
};

/* Copies the names, which may be short. */
void span_roles_add_pair(struct span_roles *roles, struct bytes entry, struct bytes exit);

bool event_is_wakeup(const struct event *event);

void span_roles_deinit(struct span_roles *roles);

struct span_role span_role_of(struct span_roles *roles, const struct model *model,
			      const struct event *event);

/* Fails if an event was named that the model lacks. */
MUST_CHECK struct error *span_roles_check(const struct span_roles *roles,
					  const struct model *model);
