/*
 * A runtime for x86-64 that spins in code of its own making, and tells of it in a jitdump:
 * "first" (line 11 of one.src), then "second" at the same address, which then moves elsewhere.
 * Its comm says which of the three is running. Last, a child that it forks spins at the first
 * address as "forked", and prints its process ID and that address.
 */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* mov %rdi,%rax; 1: dec %rax; jnz 1b; ret */
static const uint8_t loop[] = { 0x48, 0x89, 0xf8, 0x48, 0xff, 0xc8, 0x75, 0xfb, 0xc3 };

static FILE *dump;

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static uint64_t pair(uint32_t first, uint32_t second)
{
	return first | (uint64_t)second << 32;
}

#define PUT(...) fwrite((uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ }), 1, dump)

static void load(const char *name, uintptr_t at, uint64_t index)
{
	PUT(pair(0, 56 + strlen(name) + 1 + sizeof(loop)), now(), 0, at, at, sizeof(loop), index);
	fwrite(name, strlen(name) + 1, 1, dump);
	fwrite(loop, sizeof(loop), 1, dump);
}

static void run(const char *phase, uint8_t *at)
{
	/* The pauses are longer than any error in matching the clocks. */
	usleep(20000);
	prctl(PR_SET_NAME, phase);
	memcpy(at, loop, sizeof(loop));
	((void (*)(uint64_t))at)(40000000);
	usleep(20000);
}

int main(void)
{
	uint8_t *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uintptr_t at = (uintptr_t)code;
	char path[64];

	snprintf(path, sizeof(path), "jit-%d.dump", getpid());
	dump = fopen(path, "w+");
	if (!dump || mmap(NULL, 4096, PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
		return 1;
	PUT(pair(0x4a695444, 1), pair(40, 62), pair(0, getpid()), now(), 0);

	PUT(pair(2, 32 + 2 * 24), now(), at, 2);
	PUT(at, pair(10, 0));
	fwrite("one.src", 8, 1, dump);
	PUT(at + 3, pair(11, 0));
	fwrite("one.src", 8, 1, dump);
	load("first", at, 1);
	run("first", code);
	load("second", at, 2);
	run("second", code);
	PUT(pair(1, 64), now(), 0, at + 256, at, at + 256, sizeof(loop), 2);
	run("moved", code + 256);
	fclose(dump);
	if (fork())
		return wait(NULL) < 0;
	printf("%d %p\n", getpid(), (void *)code);
	run("forked", code);
	return 0;
}
