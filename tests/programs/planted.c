/*
 * One program for each question of tracepipe-recipes(7), chosen by $PLANTED, with an answer that
 * follows from its source. Work is measured in the thread's own CPU time, so load changes none.
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define FUNCTION __attribute__((noipa))

static double seconds_on(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline __attribute__((always_inline)) void spin(double milliseconds)
{
	double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + milliseconds / 1000;

	while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < end)
		for (volatile int i = 0; i < 200000; i++)
			continue;
}

static void nap(long milliseconds)
{
	nanosleep(&(struct timespec){ 0, milliseconds * 1000000 }, NULL);
}

static pthread_t start(void *(*run)(void *), const char *name)
{
	pthread_t thread;

	pthread_create(&thread, NULL, run, NULL);
	pthread_setname_np(thread, name);
	return thread;
}

FUNCTION static void serve(double milliseconds)
{
	spin(milliseconds);
}

FUNCTION static void rebuild_index(double milliseconds)
{
	spin(milliseconds);
}

FUNCTION static void hot(void)
{
	serve(20);
	rebuild_index(80);
}

/* Serving stops for 250 ms of other work. It leaves the times of that in the file "stall". */
FUNCTION static void stall(void)
{
	FILE *notes = fopen("stall", "w");

	for (int i = 0; i < 60; i++) {
		serve(1);
		nap(9);
		if (i != 30)
			continue;
		fprintf(notes, "%f\n", seconds_on(CLOCK_MONOTONIC));
		rebuild_index(250);
		fprintf(notes, "%f\n", seconds_on(CLOCK_MONOTONIC));
	}
	fclose(notes);
}

/* Most of the time goes to serving, but all that makes a call slow is the index. */
FUNCTION void handle(int request)
{
	if (request % 100 == 50)
		rebuild_index(30);
	else
		serve(0.4);
}

FUNCTION static void slow_calls(void)
{
	for (int request = 0; request < 300; request++)
		handle(request);
}

static void *volatile block;

FUNCTION static void make_node(void)
{
	block = malloc(50);
	free(block);
}

FUNCTION static void load_image(void)
{
	block = malloc(190000);
	free(block);
}

FUNCTION static void remember_name(void)
{
	block = malloc(1000);
}

FUNCTION static void *free_block(void *unused)
{
	free(block);
	return NULL;
}

/* 190,000 of 209,950 bytes in one of 400 calls. */
FUNCTION static void allocations(void)
{
	for (int i = 0; i < 399; i++)
		make_node();
	load_image();
}

/* 7,000 bytes leak. A larger block is freed by another thread. */
FUNCTION static void leaks(void)
{
	allocations();
	for (int i = 0; i < 7; i++)
		remember_name();
	block = malloc(50000);
	pthread_join(start(free_block, "janitor"), NULL);
}

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t stats_lock = PTHREAD_MUTEX_INITIALIZER;

FUNCTION static void *flush_cache(void *unused)
{
	for (int i = 0; i < 3; i++) {
		nap(5);
		pthread_mutex_lock(&cache_lock);
		nap(100);
		pthread_mutex_unlock(&cache_lock);
	}
	return NULL;
}

FUNCTION static void look_up(pthread_mutex_t *lock)
{
	pthread_mutex_lock(lock);
	block = NULL;
	pthread_mutex_unlock(lock);
}

/* One lock is taken most often, and the other is held longest. */
FUNCTION static void locks(void)
{
	pthread_t flusher = start(flush_cache, "flusher");

	for (int i = 0; i < 20; i++) {
		for (int j = 0; j < 5; j++)
			look_up(&stats_lock);
		look_up(&cache_lock);
		nap(2);
	}
	pthread_join(flusher, NULL);
}

static volatile int has_begun, is_done;

FUNCTION static void *starve(void *unused)
{
	has_begun = 1;
	while (!is_done)
		continue;
	return NULL;
}

FUNCTION static void *sleep_long(void *unused)
{
	nap(500);
	return NULL;
}

/* The sleeper is off the CPU for longest, but it is the other that wants one. */
FUNCTION static void run_queue(void)
{
	cpu_set_t one = {};

	CPU_SET(sched_getcpu(), &one);
	sched_setaffinity(0, sizeof(one), &one);

	pthread_t sleeper = start(sleep_long, "sleeper"), starved = start(starve, "starved");

	while (!has_begun)
		nap(5);
	pthread_setschedparam(starved, SCHED_IDLE, &(struct sched_param){});
	serve(150);
	is_done = 1;
	pthread_setschedparam(starved, SCHED_OTHER, &(struct sched_param){});
	pthread_join(starved, NULL);
	pthread_join(sleeper, NULL);
}

int main(void)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} programs[] = {
		{ "hot", hot },
		{ "stall", stall },
		{ "slow-calls", slow_calls },
		{ "bytes", allocations },
		{ "leaks", leaks },
		{ "locks", locks },
		{ "run-queue", run_queue },
	};
	const char *wanted = getenv("PLANTED");

	for (size_t i = 0; wanted && i < sizeof(programs) / sizeof(*programs); i++) {
		if (!strcmp(wanted, programs[i].name)) {
			programs[i].run();
			return EXIT_SUCCESS;
		}
	}
	return EXIT_FAILURE;
}
