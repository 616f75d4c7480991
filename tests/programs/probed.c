/* Calls functions with known arguments, for trace-probe to read back. usage: probed [MODE [N]] */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))
#define USE(value) __asm__ volatile("" : : "g"(value) : "memory")

#if __SIZEOF_POINTER__ == 8
#define WORD ".8byte "
#else
#define WORD ".4byte "
#endif

/* The note that <sys/sdt.h> would write for a marker with an int and a pointer. */
#define MARKER(number, pointer)                                                            \
	__asm__ volatile("1: nop\n.pushsection .note.stapsdt, \"\", \"note\"\n.balign 4\n" \
			 ".4byte 8, 3f - 2f, 3\n.asciz \"stapsdt\"\n"                      \
			 "2: " WORD "1b, 0, semaphore\n"                                   \
			 ".asciz \"shop\", \"sold\", \"-4@%0 %c2@%1\"\n"                   \
			 "3: .balign 4\n.popsection"                                       \
			 :                                                                 \
			 : "r"(number), "r"(pointer), "n"(sizeof(void *)))

struct request {
	int id;
	const char *name;
	unsigned int low : 3, high : 5;
	int negative : 4;
	char tag[8];
	struct {
		short x;
		long long grid[2][3];
	} inner;
	union {
		unsigned char byte;
		int whole;
	};
	struct request *next;
};

struct pair {
	int first, second;
};

volatile unsigned short semaphore __attribute__((section(".probes")));
int total = 40;
short steps[3] = { -1, 2, 3 };
/* No code reads it, and it lies far from any page that the program touches. */
const char distant[1 << 22] = { [1 << 21] = 'f', 'a', 'r' };

static inline __attribute__((always_inline)) void add(int amount)
{
	USE(amount);
	total += amount;
}

KEPT int handle(struct request *req, int factor)
{
	int product = req->id * factor;

	__asm__ volatile("" : "+r"(product));
	add(factor);
	fflush(stdout);
	USE(product); /* the product's line */
	return -product;
}

KEPT void many(int a, long b, char c, bool d, unsigned int e, short f, int g, long long h)
{
	USE(a + b + c + d + e + f + g + h);
}

KEPT void escapes(int value, struct pair pair, const char *text)
{
	USE(&value);
	USE(pair.first + pair.second);
	USE(text);
}

KEPT struct request *following(struct request *req)
{
	USE(req);
	return req->next;
}

KEPT double halve(double real)
{
	return real / 2;
}

KEPT void tick(int number)
{
	USE(number);
}

static void *tick_in_thread(void *unused)
{
	tick(2);
	return NULL;
}

static void call_all(int one)
{
	struct request last = { 8, "last" };
	struct request first = {
		7, "first", 5, 17, -3, "abc", { -2, { { 1, 2, 3 }, { 4, 5, -6 } } }, { 200 }, &last
	};

	handle(&first, one + 1);
	handle(&last, one + 2);
	add(one + 99);
	many(-one, 2, 'c', true, 4000000000, -6, 7, 1LL << 40);
	escapes(one + 10, (struct pair){ 3, -4 }, distant + (1 << 21));
	USE(following(&first));
	USE((int)halve(one));
	if (semaphore)
		MARKER(-5 * one, first.name);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	pthread_t thread;

	if (!strcmp(mode, "family")) {
		tick(1);
		pthread_create(&thread, NULL, tick_in_thread, NULL);
		pthread_join(thread, NULL);
		if (!fork())
			tick(3);
		wait(NULL);
	} else if (!strcmp(mode, "flood")) {
		for (long i = 0; i < strtol(argv[2], NULL, 10); i++)
			tick((int)i);
		fclose(fopen("flooded", "w"));
	} else if (!strcmp(mode, "linger")) {
		for (int i = 0; i < 6000 && access("stop", F_OK); i++, usleep(10000))
			tick(i);
	} else {
		call_all(argc);
	}
	return 0;
}
