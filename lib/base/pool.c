/* The threads that a command may use. Jobs are long, so each run starts its own. */
#include "lib/base/pool.h"

#include <sched.h>
#include <signal.h>

#include "lib/base/memory.h"

#define THREADS_MAX 1024

struct run {
	struct pool *pool;
	size_t count;
	pool_job *job;
	void *context;
	atomic_size_t taken;
};

void pool_init(struct pool *pool, size_t threads)
{
	cpu_set_t cpus;

	if (!threads)
		threads = sched_getaffinity(0, sizeof(cpus), &cpus) ? 1 : (size_t)CPU_COUNT(&cpus);
	pool->spare = (long)min(threads, THREADS_MAX) - 1;
}

bool pool_start(struct pool *pool, pthread_t *thread, void *(*run)(void *), void *argument)
{
	sigset_t blocked, before;
	bool started = false;

	/* Signals are for the thread that waits for input, except those that a thread causes. */
	sigfillset(&blocked);
	sigdelset(&blocked, SIGBUS);
	sigdelset(&blocked, SIGSEGV);
	if (pool->spare-- > 0) {
		pthread_sigmask(SIG_SETMASK, &blocked, &before);
		started = !pthread_create(thread, NULL, run, argument);
		pthread_sigmask(SIG_SETMASK, &before, NULL);
	}
	if (!started)
		pool_leave(pool);
	return started;
}

static void take_jobs(struct run *run)
{
	for (size_t index; (index = run->taken++) < run->count;)
		run->job(run->context, index);
}

static void *help(void *argument)
{
	struct run *run = argument;

	take_jobs(run);
	pool_leave(run->pool);
	return NULL;
}

void pool_run(struct pool *pool, size_t count, pool_job *job, void *context)
{
	struct run run = { pool, count, job, context };
	VECTOR(pthread_t) helpers = {};
	pthread_t helper;

	while (pool && helpers.count + 1 < count && pool_start(pool, &helper, help, &run))
		vector_push(&helpers, helper);
	take_jobs(&run);
	vector_for_each(started, &helpers)
		pthread_join(*started, NULL);
	vector_deinit(&helpers);
}
