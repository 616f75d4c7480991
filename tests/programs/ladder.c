/*
 * Stacks of up to 20 KiB whose leaf tells the whole chain:
 *
 *	main > from_X > rung00 > rung01 > ... > work_X
 *
 * X is a or b. It works on each rung, down to a depth that changes from round to round. With
 * "two", rounds take from_a or from_b at random, and the frames of those have the same size.
 *
 * usage: ladder one|two ROUNDS
 */
#include <stdlib.h>
#include <string.h>

#define FRAME __attribute__((noipa))

static volatile unsigned long sink;
static int depth, rounds;
static void (*work)(void);

#define SIDE(name)                               \
	FRAME void work_##name(void)             \
	{                                        \
		for (int i = 0; i < 200000; i++) \
			sink = sink * 3 + 1;     \
	}                                        \
	FRAME void from_##name(void)             \
	{                                        \
		work = work_##name;              \
		rung00(depth);                   \
		sink++;                          \
	}

#define RUNG(this, next)                      \
	FRAME void rung##this(int left)       \
	{                                     \
		volatile char pad[512];       \
		pad[0] = 1;                   \
		work();                       \
		if (left)                     \
			rung##next(left - 1); \
		sink += pad[0];               \
	}

/* clang-format off */
#define TEN_RUNGS(tens, next) \
	RUNG(tens##9, next##0) \
	RUNG(tens##8, tens##9) \
	RUNG(tens##7, tens##8) \
	RUNG(tens##6, tens##7) \
	RUNG(tens##5, tens##6) \
	RUNG(tens##4, tens##5) \
	RUNG(tens##3, tens##4) \
	RUNG(tens##2, tens##3) \
	RUNG(tens##1, tens##2) \
	RUNG(tens##0, tens##1)
/* clang-format on */

FRAME void rung40(int left)
{
	abort();
}

TEN_RUNGS(3, 4)
TEN_RUNGS(2, 3)
TEN_RUNGS(1, 2)
TEN_RUNGS(0, 1)
SIDE(a)
SIDE(b)

int main(int argc, char **argv)
{
	if (argc != 3)
		return EXIT_FAILURE;
	for (rounds = atoi(argv[2]); rounds > 0; rounds--) {
		depth = 20 + rand() % 20;
		if (!strcmp(argv[1], "two") && rand() % 2)
			from_b();
		else
			from_a();
	}
	return EXIT_SUCCESS;
}
