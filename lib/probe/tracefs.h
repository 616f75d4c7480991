/* The probes that the kernel keeps: kprobe_events and uprobe_events in tracefs. */
#pragma once

#include "lib/probe/probe.h"

/* A line of one of the two files. */
struct installed_probe {
	bool is_user, is_return;
	const char *group, *event;
	const char *place, *arguments; /* as the kernel prints them */
};

/* Zeroed, it is closed. */
struct tracefs {
	const char *folder;
	VECTOR(struct installed_probe) probes; /* as they were when it was opened */
	struct strings arena;
};

MUST_CHECK struct error *tracefs_open(struct tracefs *tracefs);
void tracefs_close(struct tracefs *tracefs);

/* Adds all or none. With `force`, an event whose name is taken gets a number after it. */
MUST_CHECK struct error *tracefs_add(struct tracefs *tracefs, struct probes *probes, bool force);

/* Removes an event with all its probes. */
MUST_CHECK struct error *tracefs_remove(struct tracefs *tracefs, bool is_user, const char *group,
					const char *event);
