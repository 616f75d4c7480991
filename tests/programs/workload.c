/*
 * Spends known CPU time in each of three functions, whatever the speed or load of the machine.
 *
 * usage: workload PARSE RENDER STORE     in milliseconds
 */
#include <stdlib.h>
#include <time.h>

static volatile unsigned long sink;

static long cpu_microseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

#define BURNER(name)                                                                   \
	__attribute__((noipa)) static void name(const char *milliseconds)              \
	{                                                                              \
		long end = cpu_microseconds() + 1000 * strtol(milliseconds, NULL, 10); \
		while (cpu_microseconds() < end)                                       \
			for (int i = 0; i < 200000; i++)                               \
				sink++;                                                \
	}

BURNER(parse)
BURNER(render)
BURNER(store)

int main(int argc, char **argv)
{
	if (argc != 4)
		return EXIT_FAILURE;
	parse(argv[1]);
	render(argv[2]);
	store(argv[3]);
	return EXIT_SUCCESS;
}
