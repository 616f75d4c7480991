/* Reads the running kernel's symbols in a thread. */
#include "lib/symbol/prefetch.h"

struct prefetch {
	struct finder *finder;
	pthread_t thread;
	atomic_bool unwanted;
	struct kallsyms kallsyms;
	struct error *error;
};

static void *run(void *argument)
{
	struct prefetch *prefetch = argument;

	prefetch->error = kallsyms_read_running(&prefetch->kallsyms, &prefetch->finder->cache,
						&prefetch->unwanted);
	pool_leave(&prefetch->finder->pool);
	return NULL;
}

struct prefetch *prefetch_start(struct finder *finder)
{
	AUTO_FREE struct prefetch *prefetch = xnew(struct prefetch);

	prefetch->finder = finder;
	return pool_start(&finder->pool, &prefetch->thread, run, prefetch) ? TAKE(prefetch) : NULL;
}

struct error *prefetch_finish(struct prefetch *prefetch, struct kallsyms *result)
{
	pthread_join(prefetch->thread, NULL);

	struct error *error = prefetch->error;

	*result = prefetch->kallsyms;
	free(prefetch);
	return error;
}

void prefetch_cancel(struct prefetch *prefetch)
{
	CLEANUP(kallsyms_deinit) struct kallsyms unused = {};

	if (!prefetch)
		return;
	prefetch->unwanted = true;
	error_free(prefetch_finish(prefetch, &unused));
}
