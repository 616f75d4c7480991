/* Touches pages of variables in .bss, .data and .rodata, and of the heap. */
#include <stdlib.h>

#define PAGE 65536

char zeroed[3 * PAGE] __attribute__((aligned(PAGE)));
char filled[2 * PAGE] __attribute__((aligned(PAGE))) = { 1 };
const char constant[PAGE] __attribute__((aligned(PAGE))) = { 1 };
char *volatile heap;

int main(void)
{
	heap = malloc(64 * PAGE);
	heap[32 * PAGE] = 1;
	((volatile char *)zeroed)[0] = 1;
	((volatile char *)zeroed)[2 * PAGE + 16] = 1;
	((volatile char *)filled)[PAGE] = 1;
	return ((const volatile char *)constant)[8] ? EXIT_FAILURE : EXIT_SUCCESS;
}
