/* Each unwinder, on this process's own registers and stack at the end of a known call chain. */
#include <sys/auxv.h>
#include <ucontext.h>

#include "lib/model/stack.h"
#include "tests/support/self.h"
#include "tests/support/test.h"

#define FRAME __attribute__((noinline))
#define CHAIN_LENGTH 4

static struct {
	const char *arch;
	uint64_t registers[64];
	uint8_t dump[KIB(64)];
	size_t dump_size;
	uint64_t returns[CHAIN_LENGTH]; /* as each function sees its own, from the leaf up */
} captured;

static volatile size_t sink;

/* Gives the stack pointer. */
static uint64_t take_registers(const mcontext_t *context)
{
#if defined(__x86_64__)
	static const int order[] = { REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI,
				     REG_RDI, REG_RBP, REG_RSP, REG_RIP };

	captured.arch = "x86_64";
	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		captured.registers[i] = (uint64_t)context->gregs[order[i]];
	memcpy(&captured.registers[16], &context->gregs[REG_R8], 8 * sizeof(uint64_t));
	return (uint64_t)context->gregs[REG_RSP];
#elif defined(__aarch64__)
	captured.arch = "aarch64";
	memcpy(captured.registers, context->regs, sizeof(context->regs));
	captured.registers[32] = context->regs[30];
	return captured.registers[31] = context->sp;
#else
	test_skip("cannot capture this architecture's registers");
#endif
}

/* The kernel put AT_RANDOM's bytes above all frames. */
__attribute__((no_sanitize_address)) FRAME static void capture(void)
{
	static ucontext_t context;

	getcontext(&context);

	uint64_t sp = take_registers(&context.uc_mcontext);

	captured.dump_size = min(getauxval(AT_RANDOM) - sp, sizeof(captured.dump));
	for (size_t i = 0; i < captured.dump_size; i++)
		captured.dump[i] = ((volatile uint8_t *)sp)[i];
	captured.returns[0] = (uintptr_t)__builtin_return_address(0);
}

FRAME static void with_large_frame(void)
{
	volatile char pad[5000];

	pad[sink] = 0;
	capture();
	captured.returns[1] = (uintptr_t)__builtin_return_address(0) + pad[sink];
}

FRAME static void with_growing_frame(void)
{
	volatile char *pad = __builtin_alloca(sink + 100);

	pad[sink] = 0;
	with_large_frame();
	captured.returns[2] = (uintptr_t)__builtin_return_address(0) + pad[sink];
}

FRAME static void with_aligned_frame(void)
{
	_Alignas(128) volatile char pad[128];

	pad[sink] = 0;
	with_growing_frame();
	captured.returns[3] = (uintptr_t)__builtin_return_address(0) + pad[sink];
}

static void check_chain(const struct backend *backend)
{
	struct unwind_options options = { .max_stack = UNWIND_DEPTH_DEFAULT, .backend = backend };
	struct self self;
	struct sample sample;
	uint64_t outermost = 0;
	size_t depth = 0;

	if (backend && backend->left_out_by)
		test_skip("built without it");
	with_aligned_frame();
	self_init(&self);
	machine_set_arch(self.machine, bytes_of_string(captured.arch));
	CHECK_OK(self_unwind(&self, options, captured.registers,
			     bytes_of(captured.dump, captured.dump_size), &sample));
	CHECK_EQUAL(STACK_END_ROOT, sample.stack_end);
	stack_for_each(id, &self.model, model_stack(&self.model, sample.stack)->caller) {
		outermost = model_frame(&self.model, model_stack(&self.model, id)->frame)->address;
		if (depth < CHAIN_LENGTH)
			CHECK_EQUAL(captured.returns[depth++], outermost);
	}
	CHECK_EQUAL(CHAIN_LENGTH, depth);
	CHECK(outermost - getauxval(AT_ENTRY) < 128);

	/* This much ends inside the large frame. */
	CHECK_OK(self_unwind(&self, options, captured.registers, bytes_of(captured.dump, 2048),
			     &sample));
	CHECK_EQUAL(STACK_END_DUMP_TOO_SHORT, sample.stack_end);
	self_deinit(&self);
}

TEST(the_cached_unwinder_finds_our_own_call_chain)
{
	check_chain(NULL);
}

TEST(libdw_finds_our_own_call_chain)
{
	check_chain(&backend_libdw);
}

TEST(libunwind_finds_our_own_call_chain)
{
	check_chain(&backend_libunwind);
}
