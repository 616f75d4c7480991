/*
 * Spins in main > mid > leaf > inner, where inner is always inlined and the others never are.
 * Tests find lines by the comments in capitals.
 *
 * usage: named [ITERATIONS [FILE]]     It first creates FILE, to say that it is running.
 * With -DCALLS_STRLEN it spins on a call into libc. With -DRELAYS, mid calls leaf through relay.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile unsigned long sink;

static inline __attribute__((always_inline)) void inner(unsigned long n)
{
#ifdef CALLS_STRLEN
	static const char *volatile empty = "";

	while (n--)
		sink += strlen(empty);
#else
	while (n--)
		sink += n; /* SPIN */
#endif
}

static __attribute__((noinline)) void leaf(unsigned long n)
{
	inner(n); /* CALL_INNER */
	sink++;
}

#ifdef RELAYS
/* Its last instruction is the call, so the return address is in the next line of its caller. */
static inline __attribute__((always_inline)) void relay(unsigned long n)
{
	leaf(n); /* CALL_LEAF */
}
#endif

__attribute__((noinline)) void mid(unsigned long n)
{
#ifdef RELAYS
	relay(n); /* CALL_RELAY */
#else
	leaf(n);
#endif
	sink++;
}

int main(int argc, char **argv)
{
	FILE *sign = argc > 2 ? fopen(argv[2], "w") : NULL;

	if (sign)
		fclose(sign);
	mid(argc > 1 ? strtoul(argv[1], NULL, 0) : 30000000); /* CALL_MID */
	return sink == 1;
}
