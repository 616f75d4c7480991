/* Stands in for running probes in a build without libbpf. */
#include "lib/probe/runner.h"

static struct error *lacking(void)
{
	return error_new("this build has no libbpf, so it cannot run probes; --add works without");
}

struct error *runner_output_event(const struct probes *probes, struct counter_request *request)
{
	return lacking();
}

struct error *runner_start(struct runner **runner, struct probes *probes,
			   const struct runner_options *options)
{
	return lacking();
}

void runner_destroy(struct runner *runner)
{
}

uint64_t runner_take_lost(struct runner *runner)
{
	return 0;
}
