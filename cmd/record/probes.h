/* trace-record -x and --probe: probes in programs and libraries, beside the other events. */
#pragma once

#include "cmd/common/options.h"
#include "lib/probe/probe.h"

struct wanted_probe {
	const char *file, *text;
};

/* Zeroed, there are none. */
struct probe_list {
	const char *file; /* of the last -x */
	VECTOR(struct wanted_probe) wanted;
	VECTOR(struct image *) images;
	struct probes probes;
};

option_parser option_wanted_probe; /* struct probe_list */

/* Fills `probes`. Those with no -x before them are the kernel's, unless one follows. */
MUST_CHECK struct error *probe_list_resolve(struct probe_list *list,
					    const struct search_paths *paths);
void probe_list_deinit(struct probe_list *list);
