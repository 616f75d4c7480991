/*
 * Known waits: nap() sleeps 3 times for 40 ms, and contend() waits for a lock that another thread
 * holds, in hold(), for 200 ms. Then depth() recurses 3 times, sleeping 10 ms at each level.
 */
#include <pthread.h>
#include <time.h>

#define FRAME __attribute__((noipa))

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static volatile int is_held, is_wanted, sink;

FRAME static void pause_for(long milliseconds)
{
	nanosleep(&(struct timespec){ .tv_nsec = milliseconds * 1000000 }, NULL);
	sink++; /* not a tail call */
}

FRAME static void nap(void)
{
	pause_for(40);
	sink++;
}

FRAME static void *hold(void *unused)
{
	pthread_mutex_lock(&lock);
	is_held = 1;
	while (!is_wanted)
		continue;
	pause_for(200);
	pthread_mutex_unlock(&lock);
	return NULL;
}

FRAME static void contend(void)
{
	is_wanted = 1;
	pthread_mutex_lock(&lock);
	pthread_mutex_unlock(&lock);
	sink++;
}

FRAME static int depth(int levels)
{
	pause_for(10);
	sink = levels > 1 ? depth(levels - 1) : 0;
	return 100 * levels;
}

int main(void)
{
	pthread_t holder;

	for (int i = 0; i < 3; i++)
		nap();
	pthread_create(&holder, NULL, hold, NULL);
	while (!is_held)
		continue;
	contend();
	pthread_join(holder, NULL);
	return depth(3) != 300;
}
