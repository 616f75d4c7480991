/* Runs a dlfilter plugin, as `perf script --dlfilter` does. filters/perf_dlfilter.h has the ABI. */
#pragma once

#include "lib/base/error.h"
#include "lib/binary/find/search.h"
#include "lib/model/model.h"

struct plugin;

/* Loads a plugin and calls its start(). The name, arguments and paths stay the caller's. */
MUST_CHECK struct error *plugin_start(const char *name, const char *const *arguments,
				      size_t argument_count, struct model *model,
				      const struct search_paths *paths, struct plugin **started);

/*
 * Shows a sample to filter_event_early(), and to filter_event() if it is still wanted. `keep` comes
 * in as what the command's own options say, and goes out as the verdict.
 */
MUST_CHECK struct error *plugin_filter(struct plugin *plugin, const struct record *sample,
				       bool *keep);

/* Calls its stop(), and frees it. */
MUST_CHECK struct error *plugin_stop(struct plugin *plugin);
