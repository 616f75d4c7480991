/* Reads and parses /proc/kallsyms in a thread. */
#include "lib/symbol/prefetch.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "lib/base/file.h"
#include "lib/binary/running.h"

struct prefetch {
	pthread_t thread;
	atomic_bool unwanted;
	struct kallsyms kallsyms;
};

static void *run(void *argument)
{
	struct prefetch *prefetch = argument;
	struct buffer *text = &prefetch->kallsyms.text;
	AUTO_CLOSE int fd = file_open_regular(RUNNING_KALLSYMS);
	ssize_t size = -1;

	while (!prefetch->unwanted && (size = read(fd, buffer_reserve(text, KIB(64)), KIB(64))) > 0)
		text->size += (size_t)size;
	if (!size)
		kallsyms_parse(&prefetch->kallsyms);
	return NULL;
}

struct prefetch *prefetch_start(void)
{
	AUTO_FREE struct prefetch *prefetch = xnew(struct prefetch);
	sigset_t all, before;

	/* Signals are for the thread that waits for input. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	int failure = pthread_create(&prefetch->thread, NULL, run, prefetch);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return failure ? NULL : TAKE(prefetch);
}

void prefetch_finish(struct prefetch *prefetch, struct kallsyms *result)
{
	if (!prefetch)
		return;
	prefetch->unwanted = !result;
	pthread_join(prefetch->thread, NULL);
	if (result)
		*result = prefetch->kallsyms;
	else
		kallsyms_deinit(&prefetch->kallsyms);
	free(prefetch);
}
