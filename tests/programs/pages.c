/* Touches each of 200 fresh pages once, and prints the addresses. */
#include <stdio.h>
#include <sys/prctl.h>

#define STRIDE 65536 /* the largest size of a page */

static volatile char area[201 * STRIDE];

int main(void)
{
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	for (size_t at = STRIDE; at < sizeof(area); at += STRIDE) {
		area[at] = 1;
		printf("%lx\n", (unsigned long)&area[at]);
	}
	return 0;
}
