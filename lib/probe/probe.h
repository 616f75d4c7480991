/* Probes, resolved: where each goes in the code, and how it reads its arguments there. */
#pragma once

#include "lib/probe/sites.h"

struct probe_value {
	const char *name;
	bool is_named; /* else `name` is only for streams, and tracefs numbers it */
	struct fetch fetch;
};

struct probe {
	struct image *image;
	const char *group, *event;
	const char *symbol; /* in the kernel, unless the address is absolute; else NULL */
	uint64_t offset; /* from `symbol`, or in the file; or the absolute address */
	uint64_t semaphore; /* a marker's, as an offset in the file, or 0 */
	bool is_return;
	bool is_one_of_many; /* a glob found it */
	VECTOR(struct probe_value) values;
};

/* Zeroed but for the settings, it is empty. The images must outlive it. */
struct probes {
	bool no_inlines;
	uint64_t limit; /* on the sites of one probe point */

	struct probe *items;
	size_t count, capacity; /* as in a VECTOR */
	struct strings warnings; /* of what was left out */
	struct strings arena; /* so names of groups, events and values compare as pointers */
};

/* Appends the probes that a user's text stands for. */
MUST_CHECK struct error *probes_add(struct probes *probes, struct image *image, const char *text);
void probes_deinit(struct probes *probes);

/* Fails for what may be printed but not set: another build's code, or a probe that breaks it. */
MUST_CHECK struct error *probes_check_harmless(const struct probes *probes);

/* Whether two probes can feed one event: they have its name, and the same fields. */
bool probes_are_alike(const struct probe *a, const struct probe *b);

/* Appends the line for kprobe_events or uprobe_events, with no newline. */
void probe_print(const struct probe *probe, struct buffer *out);

/* Gives all the probes from `first` on that are like it an event name that `taken` lacks. */
void probes_rename(struct probes *probes, size_t first, const struct strings *taken);

/* As `taken` has them: "GROUP:EVENT". `probes` keeps it. */
const char *probe_full_name(struct probes *probes, const struct probe *probe);

/* Numbers the events that share a name but differ in their fields, which tracefs would refuse. */
void probes_separate(struct probes *probes);
