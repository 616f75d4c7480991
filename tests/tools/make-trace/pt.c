/* Intel PT of user code, after volume 3 of Intel's manual. */
#include "tests/tools/make-trace/encoder.h"

#define CONFIG_CYC BIT(1)
#define CONFIG_MTC BIT(9)
#define CONFIG_TSC BIT(10)
#define CONFIG_NO_RETURN_COMPRESSION BIT(11)
#define CONFIG_BRANCHES (BIT(0) | BIT(13))
#define CONFIG_MTC_SHIFT 14

#define TICKS_PER_CRYSTAL 100
#define MTC_SHIFT 3
#define MTC_TICKS (TICKS_PER_CRYSTAL << MTC_SHIFT)
#define BUS_RATIO 20

enum { TIP = 0x0d, TIP_PGE = 0x11, TIP_PGD = 0x01, FUP = 0x1d };

#define PUT(tracer, bytes) buffer_put(&(tracer)->out, bytes, sizeof(bytes) - 1)

static void describe(struct file *file, const struct choices *choices)
{
	file->arch = "x86_64";
	file->cpuid = "GenuineIntel,6,94,3";
	file->config =
		CONFIG_BRANCHES | (choices->cycles ? CONFIG_CYC : 0) |
		(choices->no_return_stack ? CONFIG_NO_RETURN_COMPRESSION : 0) |
		(choices->timeless ? 0 : CONFIG_TSC | CONFIG_MTC | MTC_SHIFT << CONFIG_MTC_SHIFT);
	FILE_ADD_WORDS(file, RECORD_AUXTRACE_INFO, (struct stamp){}, 1, PMU_TYPE, 0, 1, 0, 1,
		       CONFIG_TSC, CONFIG_NO_RETURN_COMPRESSION, choices->per_cpu ? 2 : 0,
		       !!choices->snapshots, choices->per_cpu, CONFIG_MTC, 0xf << CONFIG_MTC_SHIFT,
		       TICKS_PER_CRYSTAL, 1, CONFIG_CYC, BUS_RATIO, 0);
}

static void put_number(struct tracer *tracer, uint64_t value, size_t size)
{
	buffer_put_le64(&tracer->out, value);
	tracer->out.size -= 8 - size;
}

static void put_cycles(struct tracer *tracer)
{
	uint64_t cycles = tracer->now - tracer->last_timing;

	if (!tracer->choices->cycles || !cycles)
		return;
	tracer->last_timing = tracer->now;
	buffer_put_byte(&tracer->out, (uint8_t)(cycles << 3 | (cycles >> 5 ? 4 : 0) | 3));
	for (cycles >>= 5; cycles; cycles >>= 7)
		buffer_put_byte(&tracer->out, (uint8_t)(cycles << 1 | (cycles >> 7 ? 1 : 0)));
}

static void flush(struct tracer *tracer)
{
	if (tracer->outcome_count)
		buffer_put_byte(&tracer->out,
				(uint8_t)((1 << tracer->outcome_count | tracer->outcomes) << 1));
	tracer->outcomes = tracer->outcome_count = 0;
}

static void put_outcome(struct tracer *tracer, bool taken)
{
	if (!tracer->outcome_count)
		put_cycles(tracer);
	tracer->outcomes = (uint8_t)(tracer->outcomes << 1 | taken);
	if (++tracer->outcome_count == 6)
		flush(tracer);
}

static void put_address(struct tracer *tracer, uint8_t opcode, uint64_t address)
{
	uint64_t changed = address ^ tracer->last_address;
	unsigned int halves = !address ? 0 : changed >> 32 ? 3 : changed >> 16 ? 2 : 1;

	flush(tracer);
	put_cycles(tracer);
	buffer_put_byte(&tracer->out, (uint8_t)(opcode | halves << 5));
	put_number(tracer, address, 2 * halves);
	if (address)
		tracer->last_address = address;
}

static void put_sync(struct tracer *tracer, uint64_t address)
{
	flush(tracer);
	put_cycles(tracer);
	tracer->last_sync = tracer->out.size;
	tracer->last_address = tracer->return_count = 0;
	for (int i = 0; i < 8; i++)
		PUT(tracer, "\x02\x82");
	if (!tracer->choices->timeless) {
		PUT(tracer, "\x19");
		put_number(tracer, tracer->now, 7);
		PUT(tracer, "\x02\x73");
		put_number(tracer, tracer->now / TICKS_PER_CRYSTAL % BIT(16), 3);
		put_number(tracer, tracer->now % TICKS_PER_CRYSTAL, 2);
	}
	PUT(tracer, "\x02\x03");
	put_number(tracer, BUS_RATIO, 2);
	PUT(tracer, "\x99\x01"); /* MODE.Exec: 64 bits */
	if (address)
		put_address(tracer, FUP, address);
	PUT(tracer, "\x02\x23");
}

static void start(struct tracer *tracer)
{
	tracer->last_timing = tracer->now;
	put_sync(tracer, 0);
}

static void enter(struct tracer *tracer, uint64_t address)
{
	put_address(tracer, TIP_PGE, address);
}

static void execute(struct tracer *tracer, const struct executed *instruction, uint64_t next)
{
	uint64_t after = instruction->address + instruction->size;

	if (!tracer->choices->timeless && tracer->now % MTC_TICKS == 0) {
		flush(tracer);
		put_cycles(tracer);
		PUT(tracer, "\x59");
		put_number(tracer, tracer->now / MTC_TICKS, 1);
	}
	if (instruction->kind == CALL && next != after && !tracer->choices->no_return_stack)
		tracer_push_return(tracer, after);

	if (instruction->kind == SYSCALL)
		put_address(tracer, TIP_PGD, 0);
	else if (instruction->kind == CONDITIONAL)
		put_outcome(tracer, next != after);
	else if (instruction->kind == RETURN && tracer->return_count &&
		 tracer->returns[--tracer->return_count] == next)
		put_outcome(tracer, true);
	else if (instruction->kind != PLAIN && !instruction->is_direct)
		put_address(tracer, TIP, next);

	if (next && tracer->out.size - tracer->last_sync >= tracer->choices->sync)
		put_sync(tracer, next);
}

static void interrupt(struct tracer *tracer, uint64_t address)
{
	put_address(tracer, FUP, address);
	put_address(tracer, TIP_PGD, 0);
}

static void overflow(struct tracer *tracer, uint64_t address)
{
	flush(tracer);
	PUT(tracer, "\x02\xf3");
	tracer->last_address = tracer->return_count = 0;
	put_address(tracer, FUP, address);
}

static uint64_t stop(struct tracer *tracer)
{
	return 0;
}

const struct encoder encoder_pt = { describe, start, enter, execute, interrupt, overflow, stop };
