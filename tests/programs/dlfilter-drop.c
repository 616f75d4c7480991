/* The plugin of the benchmark: it resolves each sample's address, and drops the sample. */
#include "filters/perf_dlfilter.h"

struct perf_dlfilter_fns perf_dlfilter_fns;

int filter_event(void *data, const struct perf_dlfilter_sample *sample, void *ctx)
{
	return perf_dlfilter_fns.resolve_ip(ctx) ? 1 : -1;
}
