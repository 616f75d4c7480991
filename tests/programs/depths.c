/*
 * Stacks that no dump can hold. Each is main > down, COUNT times > the function of that name > ...
 * It runs for that much CPU time. Built with -DPLUGIN, it is a library that has only plugged().
 *
 * usage: depths NAME COUNT FRAME-SIZE MILLISECONDS
 */
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noinline))

static volatile unsigned long sink; /* adding to it after a call keeps that from being a jump */

#ifdef PLUGIN
FRAME void plugged(void (*callee)(void))
{
	volatile char pad[PLUGIN];

	pad[0] = 1;
	callee();
	sink += pad[0];
}
#else
static clock_t duration;

FRAME void spin(void)
{
	for (int i = 0; i < 200000; i++)
		sink = sink * 3 + 1;
}

FRAME void plain(void)
{
	for (clock_t end = clock() + duration; clock() < end;)
		spin();
	sink++;
}

/* Through the PLT, and into the vDSO. */
FRAME void library(void)
{
	struct timespec now;

	for (clock_t end = clock() + duration; clock() < end;)
		for (int i = 0; i < 10000; i++)
			clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	sink++;
}

FRAME void handler(int number)
{
	plain();
	sink++;
}

FRAME void signalled(void)
{
	static char memory[1 << 16];

	sigaltstack(&(stack_t){ .ss_sp = memory, .ss_size = sizeof(memory) }, NULL);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handler, .sa_flags = SA_ONSTACK },
		  NULL);
	kill(getpid(), SIGUSR1);
	sink++;
}

/* It naps after each millisecond. */
FRAME void napping(void)
{
	clock_t count = duration / (CLOCKS_PER_SEC / 1000);

	for (duration = CLOCKS_PER_SEC / 1000; count--; usleep(100))
		plain();
	sink++;
}

/* Code in anonymous memory, which keeps a frame pointer and calls its argument. */
FRAME void generated(void)
{
#ifdef __x86_64__
	/* push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret */
	static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
#else
	/* stp x29, x30, [sp, #-16]!; mov x29, sp; blr x0; ldp x29, x30, [sp], #16; ret */
	static const unsigned int code[] = { 0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd,
					     0xd65f03c0 };
#endif
	char *copy = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (copy == MAP_FAILED)
		abort();
	memcpy(copy, code, sizeof(code));
	__builtin___clear_cache(copy, copy + sizeof(code));
	((void (*)(void (*)(void)))copy)(plain);
	sink++;
}

/* Two libraries in turn, whose frames differ, and which get the same address. */
FRAME void reloaded(void)
{
	duration /= 20;
	for (int i = 0; i < 20; i++) {
		void *plugin = dlopen(i % 2 ? "./one.so" : "./other.so", RTLD_NOW);

		if (!plugin)
			abort();
		((void (*)(void (*)(void)))dlsym(plugin, "plugged"))(plain);
		dlclose(plugin);
	}
}

/* Processes that live for two milliseconds. */
FRAME void forking(void)
{
	clock_t count = duration / (CLOCKS_PER_SEC / 500);

	for (duration = CLOCKS_PER_SEC / 500; count--; wait(NULL)) {
		if (!fork()) {
			plain();
			_exit(0);
		}
	}
	sink++;
}

static const struct {
	const char *name;
	void (*run)(void);
} cases[] = {
	{ "plain", plain },	{ "library", library },	    { "signalled", signalled },
	{ "napping", napping }, { "generated", generated }, { "reloaded", reloaded },
	{ "forking", forking },
};

FRAME void down(int count, size_t size, void (*run)(void))
{
	volatile char pad[size];

	pad[0] = 1;
	if (count > 1)
		down(count - 1, size, run);
	else
		run();
	sink += pad[0];
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 5 && i < sizeof(cases) / sizeof(cases[0]); i++) {
		if (!strcmp(argv[1], cases[i].name)) {
			duration = strtol(argv[4], NULL, 10) * (CLOCKS_PER_SEC / 1000);
			down((int)strtol(argv[2], NULL, 10), strtoul(argv[3], NULL, 10),
			     cases[i].run);
			return EXIT_SUCCESS;
		}
	}
	return EXIT_FAILURE;
}
#endif
