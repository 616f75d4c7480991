/*
 * What only a profile can tell a compiler: the call through `steps` nearly always goes to
 * common_step(), and the branch in score() nearly always goes to its last line.
 */
#include <stdlib.h>

typedef unsigned long step(unsigned long value);

static inline unsigned long scramble(unsigned long value)
{
	for (int round = 0; round < 4; round++)
		value = value * 6364136223846793005UL + (value >> 29);
	return value;
}

unsigned long common_step(unsigned long value)
{
	return scramble(value) + 1;
}

unsigned long rare_step(unsigned long value)
{
	return value / 3;
}

step *volatile steps[2] = { common_step, rare_step };
volatile unsigned long sink;

__attribute__((noinline)) unsigned long score(unsigned long value)
{
	if (value % 4096 == 0) /* the planted branch */
		return sink += value;
	sink = value % 1000003;
	return value ^ sink;
}

int main(int argc, char **argv)
{
	unsigned long value = 1;

	for (long i = argc > 1 ? atol(argv[1]) : 5000000; i > 0; i--) {
		value = steps[i % 1000 == 0](value); /* the planted call */
		value += score(value);
	}
	return 0;
}
