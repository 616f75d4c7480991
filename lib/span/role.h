/* Which events open a span, and which close one. */
#pragma once

#include "lib/base/error.h"
#include "lib/model/model.h"

struct span_pair {
	char *entry, *exit; /* names of events */
};

struct span_role {
	enum { ROLE_UNSEEN, ROLE_NONE, ROLE_ENTRY, ROLE_EXIT, ROLE_SWITCH_OUT } kind;
	string_id call; /* the same for an entry and its exit */
	const struct event_field *outcome; /* an exit's return value, or a switch's prev_state */
	const struct event_field *previous, *next; /* the threads of a switch; all may be NULL */
};

/* Zeroed, it knows the events that pair by their names. */
struct span_roles {
	VECTOR(struct span_pair) given; /* more pairs, whose names it owns */
	struct strings calls;
	MEMO(struct span_role) by_event;
};

void span_roles_deinit(struct span_roles *roles);

struct span_role span_role_of(struct span_roles *roles, const struct model *model,
			      const struct event *event);

/* Fails if a given pair names an event that the model lacks. */
MUST_CHECK struct error *span_roles_check(const struct span_roles *roles,
					  const struct model *model);
