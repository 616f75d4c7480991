/*
 * A runtime for x86-64 that spins in main > jitted_loop, and lists that in a perf map. The first
 * argument says where the code lives, and the second when the map is written: "early", "late", or
 * "never"; with "wait" it also waits for a line. With "copy", main > mid > leaf spins in a copy of
 * the program's own text instead.
 */
#define _GNU_SOURCE 1
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096UL
#define MOVED __attribute__((noinline, section("moved"), aligned(PAGE)))

/* push %rbp; mov %rsp,%rbp; 1: dec %rdi; jnz 1b; pop %rbp; ret */
static const unsigned char loop[] = { 0x55, 0x48, 0x89, 0xe5, 0x48, 0xff,
				      0xcf, 0x75, 0xfb, 0x5d, 0xc3 };
static volatile long sink;

MOVED void leaf(void)
{
	for (long i = 0; i < 60000000; i++)
		sink += i;
}

MOVED void mid(void)
{
	leaf();
	sink++;
}

static int move_text(void)
{
	static char copy[PAGE];
	void *text = (void *)leaf;

	memcpy(copy, text, PAGE);
	if (mmap(text, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
		return -1;
	memcpy(text, copy, PAGE);
	return mprotect(text, PAGE, PROT_READ | PROT_EXEC);
}

static void *place_code(const char *where)
{
	if (!strcmp(where, "anonymous"))
		return memcpy(mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
			      loop, sizeof(loop));

	int fd = strstr(where, "memfd") ? memfd_create("code", 0) :
					  open(where, O_RDWR | O_CREAT, 0600);

	if (pwrite(fd, loop, sizeof(loop), PAGE) < 0)
		return NULL;
	return mmap(NULL, PAGE, PROT_READ | PROT_EXEC,
		    strstr(where, "shared") ? MAP_SHARED : MAP_PRIVATE, fd, PAGE);
}

static void write_map(void *code)
{
	char path[64];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());

	FILE *map = fopen(path, "w"), *list = fopen("maps", "a");

	fprintf(map, "%p %zx jitted_loop\n", code, sizeof(loop));
	fprintf(list, "%s\n", path);
	fclose(map);
	fclose(list);
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "copy") && !move_text()) {
		mid();
		return sink == 1;
	}
	if (argc != 3)
		return 2;

	void *code = place_code(argv[1]);

	if (!strcmp(argv[2], "early"))
		write_map(code);
	((void (*)(long))code)(150000000);
	if (!strcmp(argv[2], "wait"))
		getchar();
	if (!strcmp(argv[2], "late")) {
		sleep(1); /* the samples reach the next stage long before the names do */
		write_map(code);
	}
	return 0;
}
