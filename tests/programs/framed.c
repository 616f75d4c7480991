/*
 * Spins under _start, outer and middle. Linked statically and without start files, it runs no code
 * that lacks a frame pointer, so every frame that the kernel records is a true one.
 */
#include <unistd.h>

static volatile unsigned long sum;

static void spin(void)
{
	for (unsigned long i = 0; i < 20000000; i++)
		sum += i;
}

static void middle(void)
{
	spin();
}

static void outer(void)
{
	middle();
}

void _start(void)
{
	outer();
	_exit(0);
}
