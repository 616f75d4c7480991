/* Finds, loads and lists the shared objects that plugins are. */
#pragma once

#include "filters/perf_dlfilter.h"
#include "lib/base/buffer.h"
#include "lib/base/error.h"

/* Whatever the plugin does not define is NULL. */
struct plugin_library {
	void *handle;
	typeof(start) *start;
	typeof(stop) *stop;
	typeof(filter_event) *filter_event, *filter_event_early;
	typeof(filter_description) *filter_description;
	struct perf_dlfilter_fns *fns;
};

/* A name without a slash is looked for in the current folder, then in ours, then in perf's. */
MUST_CHECK struct error *plugin_library_open(struct plugin_library *library, const char *name);
void plugin_library_close(struct plugin_library *library);

/* Appends the name and description of each plugin in those folders. */
void plugin_libraries_list(bool verbose, struct buffer *out);
