/* The threads that a command may use, shared by all that it does side by side. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* Zeroed, it has only the calling thread. */
struct pool {
	atomic_long spare; /* threads that may still be started */
};

/* With 0, as many threads as there are CPUs that we may run on. */
void pool_init(struct pool *pool, size_t threads);

typedef void pool_job(void *context, size_t index);

/*
 * Does the jobs from 0 to count - 1, which start in that order, and returns when all are done. The
 * caller works too, so a job may run more jobs. The pool may be NULL.
 */
void pool_run(struct pool *pool, size_t count, pool_job *job, void *context);

/* For work in the background. False if no thread is spare. */
bool pool_start(struct pool *pool, pthread_t *thread, void *(*run)(void *), void *argument);

/* Such a thread calls this last, so that another can start before it is joined. */
static inline void pool_leave(struct pool *pool)
{
	pool->spare++;
}
