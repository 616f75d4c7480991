/*
 * Every kind of branch, with no C library, so that it is quick to run one instruction at a time.
 * It builds for x86-64 and arm64.
 */
#define KEEP __attribute__((noinline))

static volatile unsigned int sink;

static inline __attribute__((always_inline)) void call_kernel(long x86_number, long arm64_number)
{
#ifdef __aarch64__
	register long number __asm__("x8") = arm64_number, argument __asm__("x0") = 0;

	__asm__ volatile("svc 0" : "+r"(argument) : "r"(number) : "memory");
#else
	__asm__ volatile("syscall" : "+a"(x86_number) : "D"(0) : "rcx", "r11", "memory");
#endif
}

KEEP void leaf(unsigned int n)
{
	for (; n > 1; sink++)
		n = n % 2 ? 3 * n + 1 : n / 2;
}

KEEP void middle(unsigned int n)
{
	leaf(n);
	sink++;
}

KEEP void recurse(unsigned int n)
{
	if (n)
		recurse(n - 1);
	sink++;
}

KEEP void enter_kernel(unsigned int n)
{
	call_kernel(39, 172); /* getpid */
}

KEEP void choose(unsigned int n)
{
	switch (n % 6) {
	case 0: sink += 3; break;
	case 1: sink ^= 5; break;
	case 2: sink *= 7; break;
	case 3: sink -= 9; break;
	case 4: sink >>= 1; break;
	default: sink = n; break;
	}
}

static void (*const volatile table[])(unsigned int) = { middle, recurse, choose, choose,
							enter_kernel };

KEEP void outer(void)
{
	for (unsigned int i = 0; i < 60; i++)
		table[i % 5](i);
}

void _start(void)
{
	outer();
	call_kernel(60, 93); /* exit */
}
