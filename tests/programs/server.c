/*
 * A server whose first process only waits. It starts a worker, which starts the next, up to the
 * number in its argument. Each prints its pid, and then has one page fault in serve() every 10 ms.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

static __attribute__((noipa)) void serve(char *page, const char *request)
{
	*page = *request;
}

static void work(void)
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	dprintf(STDOUT_FILENO, "%d\n", getpid());
	do
		serve(page, "GET");
	while (!madvise(page, 1, MADV_DONTNEED) && !usleep(10000));
}

int main(int argc, char **argv)
{
	long workers = argc > 1 ? strtol(argv[1], NULL, 10) : 1, depth = 0;

	for (; depth < workers && !fork(); depth++)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (depth)
		work();
	else
		pause();
	return 1;
}
