/* Keeps one sample in N. */
#include <errno.h>
#include <stdio.h>

#include "perf_dlfilter.h"
#include "support.h"

struct perf_dlfilter_fns perf_dlfilter_fns;

static unsigned long interval = 10, seen;

const char *filter_description(const char **long_description)
{
	*long_description =
		"--dlarg N: keeps the first sample and each Nth after it. N is 10 unless\n"
		"given. Periods stay as they are.";
	return "Keep one sample in N";
}

int start(void **data, void *ctx)
{
	int count;
	char **arguments = perf_dlfilter_fns.args(ctx, &count);

	if (count <= 1 && argument_count(arguments, count, 0, &interval) && interval)
		return 0;
	fputs("usage: --dlfilter dlfilter-one-in.so [--dlarg N], where N is 1 or more\n", stderr);
	return -EINVAL;
}

int filter_event(void *data, const struct perf_dlfilter_sample *sample, void *ctx)
{
	return seen++ % interval != 0;
}
