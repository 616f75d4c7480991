/*
 * Stacks that are hard to unwind. Each is main > mid > the function of that name > ... > leaf.
 *
 * usage: stacks NAME
 */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#ifdef __clang__
#define FRAME __attribute__((noinline))
#else
#define FRAME __attribute__((noipa))
#endif

#define SPINS 40000000

static volatile unsigned long sink; /* adding to it after a call keeps that from being a jump */

FRAME void leaf(void)
{
	for (int i = 0; i < SPINS; i++)
		sink = sink * 3 + 1;
}

FRAME void plain(void)
{
	leaf();
	sink++;
}

FRAME void vdso(void)
{
	struct timespec now;

	for (int i = 0; i < SPINS / 20; i++)
		clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

/* Alignment and an array of variable length together need expressions in the unwind table. */
FRAME void realign(int size, int a, int b, int c, int d, int e, int on_stack)
{
	_Alignas(256) volatile char aligned[256];
	volatile char variable[size];

	aligned[0] = variable[0] = (char)on_stack;
	leaf();
	sink += aligned[0] + variable[0];
}

FRAME void realigned(void)
{
	realign(100, 1, 2, 3, 4, 5, 6);
	sink++;
}

FRAME void descend(int depth)
{
	volatile char pad[512];

	pad[0] = 1;
	if (depth > 1)
		descend(depth - 1);
	else
		leaf();
	sink += pad[0];
}

FRAME void deep(void)
{
	descend(40);
	sink++;
}

FRAME void *worker(void *unused)
{
	plain();
	return NULL;
}

FRAME void thread(void)
{
	pthread_t id;

	if (pthread_create(&id, NULL, worker, NULL) || pthread_join(id, NULL))
		abort();
}

FRAME void handler(int number)
{
	leaf();
	_exit(0);
}

/* Its first instruction faults, so the byte before that address is another function's. */
FRAME void victim(volatile int *nowhere)
{
	*nowhere = 1;
}

FRAME void interrupted(void)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_ONSTACK };

	sigaction(SIGSEGV, &action, NULL);
	victim((int *)(sink & 4));
	sink++;
}

FRAME void informed(void)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_SIGINFO };

	sigaction(SIGSEGV, &action, NULL);
	victim((int *)(sink & 4));
	sink++;
}

static void use_stack(void *memory, size_t size)
{
	if (sigaltstack(&(stack_t){ .ss_sp = memory, .ss_size = size }, NULL))
		abort();
}

FRAME void alternate_below(void)
{
	static char memory[1 << 16];

	use_stack(memory, sizeof(memory));
	interrupted();
	sink++;
}

FRAME void alternate_above(void)
{
	char memory[1 << 16];

	use_stack(memory, sizeof(memory));
	interrupted();
	sink++;
}

#ifdef __x86_64__
/* Functions with no call-frame information, which call their argument. */
void with_pointer(void (*callee)(void)), without_pointer(void (*callee)(void));

__asm__(".text\n"
	".type with_pointer, @function\n"
	"with_pointer: push %rbp; mov %rsp, %rbp; sub $48, %rsp; call *%rdi; leave; ret\n"
	".size with_pointer, . - with_pointer\n"
	".type without_pointer, @function\n"
	"without_pointer: push %rbp; xor %ebp, %ebp; call *%rdi; pop %rbp; ret\n"
	".size without_pointer, . - without_pointer\n"
	"bare_restorer: nop; mov $15, %rax; syscall\n");

FRAME void assembly(void)
{
	with_pointer(plain);
	sink++;
}

FRAME void lost(void)
{
	without_pointer(plain);
	sink++;
}

FRAME void generated(void)
{
	void *code = mmap(NULL, 64, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);

	if (code == MAP_FAILED)
		abort();
	((typeof(&with_pointer))memcpy(code, with_pointer, 32))(plain);
	sink++;
}

FRAME void quit(int number)
{
	_exit(0);
}

/* Spins in a PLT entry, by making its slot in the GOT point back at its jump. */
FRAME void plt(void)
{
	char *jump;
	int distance;

	__asm__("lea getppid@PLT(%%rip), %0" : "=r"(jump));
	jump = memchr(jump, 0xff, 16);
	memcpy(&distance, jump + 2, sizeof(distance));
	memcpy(jump + 6 + distance, &jump, sizeof(jump));
	signal(SIGVTALRM, quit);
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_usec = 40000 }, NULL);
	sink += getppid();
}

/* A signal trampoline with no call-frame information, as musl has. */
FRAME void bare_signal(void)
{
	extern char bare_restorer[];
	const unsigned long has_restorer = 0x04000000, rt_sigaction = 13;
	unsigned long action[4] = { (unsigned long)handler, has_restorer,
				    (unsigned long)bare_restorer + 1 };

	syscall(rt_sigaction, SIGSEGV, action, NULL, 8);
	victim((int *)(sink & 4));
	sink++;
}
#endif

#define CASE(function)              \
	{                           \
#function, function \
	}

static const struct {
	const char *name;
	void (*run)(void);
} cases[] = {
	CASE(plain),	       CASE(vdso),

	CASE(realigned),       CASE(deep),     CASE(thread),
	CASE(interrupted),     CASE(informed), CASE(alternate_below),
	CASE(alternate_above),
#ifdef __x86_64__
	CASE(assembly),	       CASE(lost),     CASE(generated),
	CASE(bare_signal),     CASE(plt),
#endif
};

FRAME void mid(void (*run)(void))
{
	run();
	sink++;
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 2 && i < sizeof(cases) / sizeof(cases[0]); i++) {
		if (!strcmp(argv[1], cases[i].name)) {
			mid(cases[i].run);
			return EXIT_SUCCESS;
		}
	}
	return EXIT_FAILURE;
}
