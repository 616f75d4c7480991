/*
 * Stacks that do not end in _start. Each has NAME_entry > leaf, or else main > NAME > ... > leaf.
 *
 * usage: roots NAME
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#define FRAME __attribute__((noipa))

static volatile unsigned long sink; /* adding to it after a call keeps that from being a jump */
static _Alignas(16) void *stack[4096];

FRAME void leaf(void)
{
	for (int i = 0; i < 20000000; i++)
		sink = sink * 3 + 1;
}

FRAME void plain(void)
{
	leaf();
	sink++;
}

FRAME void *thread_entry(void *unused)
{
	leaf();
	return NULL;
}

FRAME void thread(void)
{
	pthread_t id;

	if (pthread_create(&id, NULL, thread_entry, NULL) || pthread_join(id, NULL))
		abort();
}

FRAME int by_value(const void *a, const void *b)
{
	leaf();
	exit(0);
}

FRAME void callback(void)
{
	qsort(stack, 2, sizeof(*stack), by_value);
	sink++;
}

FRAME void fibre_entry(void)
{
	leaf();
	exit(0);
}

#ifdef __GLIBC__
FRAME void context(void)
{
	static ucontext_t fibre;

	getcontext(&fibre);
	fibre.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	makecontext(&fibre, fibre_entry, 0);
	setcontext(&fibre);
}
#endif

#ifdef __x86_64__
void jump_on(void **sp, void (*entry)(void)), call_on(void **sp, void (*entry)(void));
void finish(void), misdescribed(void (*callee)(void), void *word);

__asm__(".text\n"
	".type jump_on, @function\n"
	"jump_on: mov %rdi, %rsp; jmp *%rsi\n"
	"finish: xor %edi, %edi; call _exit@PLT; hlt\n"
	".size jump_on, . - jump_on\n"
	".type call_on, @function\n"
	"call_on: mov %rdi, %rsp; call *%rsi; ud2\n"
	".size call_on, . - call_on\n"
	/* Its table says nothing of the push, and so takes `word` for the return address. */
	".type misdescribed, @function\n"
	"misdescribed: .cfi_startproc; push %rsi; call *%rdi; pop %rsi; ret; .cfi_endproc\n"
	".size misdescribed, . - misdescribed\n");

/* As Boost.Context does it. */
FRAME void planted(void)
{
	stack[4001] = finish;
	jump_on(&stack[4001], fibre_entry);
}

FRAME void null(void)
{
	jump_on(&stack[4001], fibre_entry);
}

FRAME void called(void)
{
	call_on(&stack[4000], fibre_entry);
}

FRAME void to_data(void)
{
	misdescribed(plain, (void *)&sink);
}

FRAME void to_nothing(void)
{
	misdescribed(plain, (void *)0x1234);
}
#endif

#define RUN(function)                    \
	if (!strcmp(argv[1], #function)) \
	function()

int main(int argc, char **argv)
{
	RUN(plain);
	RUN(thread);
	RUN(callback);
#ifdef __GLIBC__
	RUN(context);
#endif
#ifdef __x86_64__
	RUN(planted);
	RUN(null);
	RUN(called);
	RUN(to_data);
	RUN(to_nothing);
#endif
	return 0;
}
