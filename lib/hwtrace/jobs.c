/* Shares the decoding of a trace among threads, in bounded memory. */
#include "lib/hwtrace/jobs.h"

#define JOB_SIZE KIB(24) /* small stretches are taken together up to this */
#define BATCH_STEPS 4096
#define BATCHES_PER_THREAD 48

struct job {
	struct decoding decoding;
	const struct stretch *next, *end;
	bool in_stretch, is_running, is_done;
	struct batch *ready, **ready_end;
	struct job *later; /* in its lane */
};

struct queue {
	struct job *first, *last;
	size_t job_count, stretches_taken;
	struct batch *lent;
};

struct worker {
	struct jobs *jobs;
	pthread_t thread;
	void *cache;
	struct buffer window;
};

struct jobs {
	const struct trace *trace;
	struct pool *pool;
	struct worker *workers; /* the first is the reader */
	unsigned int worker_count;
	size_t jobs_per_lane, ready_max;

	pthread_mutex_t lock; /* over the rest, and over all of a job that is not running */
	pthread_cond_t changed;
	struct queue *queues; /* by lane */
	size_t ready_count;
	struct batch *spare;
	bool stopping;
};

static void add_jobs(struct jobs *jobs, size_t index)
{
	const struct lane *lane = &jobs->trace->lanes.items[index];
	struct queue *queue = &jobs->queues[index];

	while (queue->job_count < jobs->jobs_per_lane &&
	       queue->stretches_taken < lane->stretches.count) {
		struct job *job = xnew(struct job);

		job->decoding = (struct decoding){ .trace = jobs->trace, .buffer = lane->buffer };
		job->next = job->end = &lane->stretches.items[queue->stretches_taken];
		job->ready_end = &job->ready;
		for (uint64_t size = 0;
		     size < JOB_SIZE && queue->stretches_taken < lane->stretches.count;
		     queue->stretches_taken++, job->end++)
			size += job->end->end - job->end->start;
		*(queue->job_count++ ? &queue->last->later : &queue->first) = job;
		queue->last = job;
	}
}

/* Fills a batch. False if the job has nothing more after it. */
static bool decode(struct job *job, struct worker *worker, struct batch *batch)
{
	batch->steps.count = batch->contexts.count = batch->operations.count = 0;
	batch->next = NULL;
	job->decoding.batch = batch;
	job->decoding.cache = worker->cache;
	while (job->in_stretch || job->next < job->end) {
		if (batch->steps.count >= BATCH_STEPS)
			return true;
		if (!job->in_stretch)
			decoding_begin(&job->decoding, job->next++);
		job->in_stretch = decoding_advance(&job->decoding, &worker->window);
	}
	decoding_deinit(&job->decoding);
	return false;
}

/* Called and left with the lock held. */
static void run(struct job *job, struct worker *worker)
{
	struct jobs *jobs = worker->jobs;
	struct batch *batch = jobs->spare ? jobs->spare : xnew(struct batch);

	jobs->spare = batch->next;
	jobs->ready_count++;
	job->is_running = true;
	pthread_mutex_unlock(&jobs->lock);

	bool has_more = decode(job, worker, batch);

	pthread_mutex_lock(&jobs->lock);
	job->is_running = false;
	job->is_done = !has_more;
	*job->ready_end = batch;
	job->ready_end = &batch->next;
	pthread_cond_broadcast(&jobs->changed);
}

/* The job that will be needed soonest: the nearest to the front of a lane, with the least ready. */
static struct job *pick(const struct jobs *jobs)
{
	struct job *best = NULL;
	size_t best_distance = SIZE_MAX;

	for (size_t i = 0; jobs->ready_count < jobs->ready_max && i < jobs->trace->lanes.count;
	     i++) {
		size_t distance = 0;

		for (struct job *job = jobs->queues[i].first; job && distance < best_distance;
		     job = job->later) {
			for (const struct batch *batch = job->ready; batch; batch = batch->next)
				distance++;
			if (!job->is_running && !job->is_done && distance < best_distance) {
				best = job;
				best_distance = distance;
			}
		}
	}
	return best;
}

static void run_or_wait(struct job *job, struct worker *worker)
{
	if (job)
		run(job, worker);
	else
		pthread_cond_wait(&worker->jobs->changed, &worker->jobs->lock);
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	struct jobs *jobs = worker->jobs;

	pthread_mutex_lock(&jobs->lock);
	while (!jobs->stopping)
		run_or_wait(pick(jobs), worker);
	pthread_mutex_unlock(&jobs->lock);
	pool_leave(jobs->pool);
	return NULL;
}

struct jobs *jobs_create(const struct trace *trace, struct pool *pool)
{
	struct jobs *jobs = xnew(struct jobs);
	size_t threads = 1 + (size_t)pool->spare;

	*jobs = (struct jobs){
		.trace = trace,
		.pool = pool,
		.workers = xcalloc(threads, sizeof(*jobs->workers)),
		.jobs_per_lane = 2 + 2 * threads / max(trace->lanes.count, 1),
		.ready_max = BATCHES_PER_THREAD * min(threads, 4) + trace->lanes.count,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
		.queues = xcalloc(trace->lanes.count, sizeof(*jobs->queues)),
	};
	for (size_t i = 0; i < trace->lanes.count; i++)
		add_jobs(jobs, i);
	for (; jobs->worker_count < threads; jobs->worker_count++) {
		struct worker *worker = &jobs->workers[jobs->worker_count];

		*worker = (struct worker){ jobs, .cache = xcalloc(1, trace->decoder->cache_size) };
		/* Fewer threads give the same result. */
		if (jobs->worker_count && !pool_start(pool, &worker->thread, work, worker)) {
			free(worker->cache);
			break;
		}
	}
	return jobs;
}

static void free_batches(struct batch *batch)
{
	for (struct batch *next; batch; batch = next) {
		next = batch->next;
		vector_deinit(&batch->steps);
		vector_deinit(&batch->contexts);
		vector_deinit(&batch->operations);
		free(batch);
	}
}

static void drop_first_job(struct queue *queue)
{
	struct job *job = queue->first;

	queue->first = job->later;
	queue->job_count--;
	free_batches(job->ready);
	decoding_deinit(&job->decoding);
	free(job);
}

void jobs_destroy(struct jobs *jobs)
{
	pthread_mutex_lock(&jobs->lock);
	jobs->stopping = true;
	pthread_cond_broadcast(&jobs->changed);
	pthread_mutex_unlock(&jobs->lock);
	for (unsigned int i = 0; i < jobs->worker_count; i++) {
		if (i)
			pthread_join(jobs->workers[i].thread, NULL);
		if (jobs->trace->decoder->release_cache)
			jobs->trace->decoder->release_cache(jobs->workers[i].cache);
		free(jobs->workers[i].cache);
		buffer_deinit(&jobs->workers[i].window);
	}
	for (size_t i = 0; i < jobs->trace->lanes.count; i++) {
		while (jobs->queues[i].first)
			drop_first_job(&jobs->queues[i]);
		free_batches(jobs->queues[i].lent);
	}
	free_batches(jobs->spare);
	free(jobs->queues);
	free(jobs->workers);
	free(jobs);
}

static struct batch *take_batch(struct jobs *jobs, size_t lane)
{
	struct queue *queue = &jobs->queues[lane];
	struct job *job = queue->first;

	while (!job->ready)
		run_or_wait(job->is_running ? pick(jobs) : job, &jobs->workers[0]);

	struct batch *batch = job->ready;

	job->ready = TAKE(batch->next);
	jobs->ready_count--;
	if (!job->ready)
		job->ready_end = &job->ready;
	if (!job->ready && job->is_done) {
		drop_first_job(queue);
		add_jobs(jobs, lane);
	}
	pthread_cond_broadcast(&jobs->changed);
	return batch;
}

const struct batch *jobs_next(struct jobs *jobs, size_t lane)
{
	struct queue *queue = &jobs->queues[lane];

	pthread_mutex_lock(&jobs->lock);
	if (queue->lent) {
		queue->lent->next = jobs->spare;
		jobs->spare = queue->lent;
	}
	queue->lent = queue->first ? take_batch(jobs, lane) : NULL;
	pthread_mutex_unlock(&jobs->lock);
	return queue->lent;
}
