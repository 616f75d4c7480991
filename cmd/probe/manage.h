/* trace-probe's --add, --list and --del. Each appends its report to `out`. */
#pragma once

#include "lib/probe/probe.h"

struct manage_options {
	bool force, dry_run;
};

MUST_CHECK struct error *manage_add(struct probes *probes, const struct manage_options *options,
				    struct buffer *out);

/* `rule` picks events by "EVENT" or "GROUP:EVENT". */
MUST_CHECK struct error *manage_delete(const char *rule, const struct manage_options *options,
				       struct buffer *out);
MUST_CHECK struct error *manage_list(const char *rule, const struct search_paths *paths,
				     struct buffer *out);
