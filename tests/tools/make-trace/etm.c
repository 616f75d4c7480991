/* ETMv4 and ETE of user code, after Arm's architecture specifications. */
#include "tests/tools/make-trace/encoder.h"

#define CONFIG_CONTEXT_ID BIT(14)
#define CONFIG_TIMESTAMPS BIT(28)
#define CONFIG_RETURN_STACK BIT(29)
#define TRCCONFIGR_CONTEXT_ID BIT(6)
#define TRCCONFIGR_TIMESTAMPS BIT(11)
#define TRCCONFIGR_RETURN_STACK BIT(12)
#define AUX_FORMAT_RAW 0x100
#define FRAME_SIZE 16

enum { EXCEPTION_CALL = 2, EXCEPTION_IRQ = 14 };

static uint8_t trace_id(int32_t cpu)
{
	return (uint8_t)(0x10 + 2 * cpu);
}

static void describe(struct file *file, const struct choices *choices)
{
	uint64_t configr = TRCCONFIGR_CONTEXT_ID | (choices->timeless ? 0 : TRCCONFIGR_TIMESTAMPS) |
			   (choices->no_return_stack ? 0 : TRCCONFIGR_RETURN_STACK);
	uint64_t header[] = { 3, 1, (uint64_t)PMU_TYPE << 32 | CPU_COUNT, 0 };
	AUTO_BUFFER struct buffer info = {};

	file->arch = "aarch64";
	file->cpuid = "0x00000000410fd0c0";
	file->config = CONFIG_CONTEXT_ID | (choices->timeless ? 0 : CONFIG_TIMESTAMPS) |
		       (choices->no_return_stack ? 0 : CONFIG_RETURN_STACK);
	buffer_put(&info, header, sizeof(header));
	for (int32_t cpu = 0; cpu < CPU_COUNT; cpu++) {
		uint64_t id = choices->hardware_ids ? trace_id(!cpu) : trace_id(cpu);
		/* The last word says that the time stamps are the kernel's. */
		uint64_t etm[] = { 0x4040404040404040, (uint64_t)cpu, 8, configr, id, 0x28000ea1,
				   0x4100f422,	       0x488,	      0, 0xcc,	  1 };
		uint64_t ete[] = {
			0x5050505050505050, (uint64_t)cpu, 9, configr, id,	   0x28000ea1,
			0x4100fff0,	    0x488,	   0, 0xcc,    0x47705a13, 1
		};

		buffer_put(&info, choices->raw ? ete : etm,
			   choices->raw ? sizeof(ete) : sizeof(etm));
	}
	file_add_record(file, RECORD_AUXTRACE_INFO, 0, buffer_view(&info), (struct stamp){});
	for (int32_t cpu = 0; choices->hardware_ids && cpu < CPU_COUNT; cpu++)
		FILE_ADD_WORDS(file, PERF_RECORD_AUX_OUTPUT_HW_ID,
			       ((struct stamp){ .cpu = cpu, .time = 1 }), trace_id(cpu));
}

static void flush(struct tracer *tracer)
{
	static const uint8_t formats[] = { [1] = 0xf6, [2] = 0xd8, [3] = 0xf8 };

	if (tracer->outcome_count)
		buffer_put_byte(&tracer->out, formats[tracer->outcome_count] | tracer->outcomes);
	tracer->outcomes = tracer->outcome_count = 0;
}

static void put_atom(struct tracer *tracer, bool taken)
{
	tracer->outcomes |= (uint8_t)(taken << tracer->outcome_count);
	if (++tracer->outcome_count == 3)
		flush(tracer);
}

static void put_address(struct tracer *tracer, uint64_t address, bool with_context)
{
	bool is_short = !with_context && !((address ^ tracer->last_address) >> 17);

	flush(tracer);
	buffer_put_byte(&tracer->out, is_short ? 0x95 : with_context ? 0x85 : 0x9d);
	buffer_put_byte(&tracer->out, (address >> 2 & 0x7f) | (is_short ? 0x80 : 0));
	buffer_put_byte(&tracer->out, address >> 9 & (is_short ? 0xff : 0x7f));
	for (int shift = 16; !is_short && shift < 64; shift += 8)
		buffer_put_byte(&tracer->out, (uint8_t)(address >> shift));
	if (with_context) {
		buffer_put_byte(&tracer->out, 0xb0); /* a context ID; non-secure, 64 bits, EL0 */
		buffer_put_le32(&tracer->out, (uint32_t)tracer->tid);
	}
	tracer->last_address = address;
}

static void put_timestamp(struct tracer *tracer)
{
	if (tracer->choices->timeless)
		return;
	buffer_put_byte(&tracer->out, 0x02);
	for (int i = 0; i < 8; i++)
		buffer_put_byte(&tracer->out, (uint8_t)(tracer->now >> 7 * i | 0x80));
	buffer_put_byte(&tracer->out, (uint8_t)(tracer->now >> 56));
}

static void start(struct tracer *tracer)
{
	flush(tracer);
	tracer->last_sync = tracer->out.size;
	tracer->last_address = tracer->return_count = 0;
	buffer_fill(&tracer->out, 0, 11);
	buffer_put(&tracer->out, "\x80\x01\x01\x00", 4); /* the end of A-Sync, and Trace Info */
}

static void enter(struct tracer *tracer, uint64_t address)
{
	buffer_put_byte(&tracer->out, 0x04); /* Trace On */
	put_address(tracer, address, true);
	put_timestamp(tracer);
}

static void put_exception(struct tracer *tracer, uint8_t number, uint64_t return_address)
{
	flush(tracer);
	buffer_put_byte(&tracer->out, 0x06);
	buffer_put_byte(&tracer->out, (uint8_t)(number << 1 | 1));
	put_address(tracer, return_address, false);
	tracer->return_count = 0;
}

static void execute(struct tracer *tracer, const struct executed *instruction, uint64_t next)
{
	uint64_t after = instruction->address + instruction->size;

	if (instruction->kind == SYSCALL)
		put_exception(tracer, EXCEPTION_CALL, after);
	if (instruction->kind == SYSCALL || instruction->kind == PLAIN)
		return;
	put_atom(tracer, instruction->kind != CONDITIONAL || next != after);
	if (instruction->kind == RETURN && tracer->return_count &&
	    tracer->returns[tracer->return_count - 1] == next)
		tracer->return_count--;
	else if (!instruction->is_direct)
		put_address(tracer, next, false);
	if (instruction->kind == CALL && !tracer->choices->no_return_stack)
		tracer_push_return(tracer, after);

	if (instruction->is_direct &&
	    tracer->out.size - tracer->last_sync >= tracer->choices->sync) {
		start(tracer);
		put_address(tracer, next, true);
		put_timestamp(tracer);
	}
}

static void interrupt(struct tracer *tracer, uint64_t address)
{
	put_exception(tracer, EXCEPTION_IRQ, address);
}

/* A frame starts with the ID and has room for 14 bytes. ID 0 fills the rest of the last. */
static void put_frame(struct buffer *out, uint8_t id, struct bytes data)
{
	uint8_t frame[FRAME_SIZE] = { (uint8_t)(id << 1 | 1) };

	for (size_t i = 1; i <= data.size; i++) {
		frame[i] = data.data[i - 1] & (i % 2 ? 0xff : 0xfe);
		frame[FRAME_SIZE - 1] |= i % 2 ? 0 : (data.data[i - 1] & 1) << i / 2;
	}
	if (data.size % 2) {
		frame[data.size + 1] = 1;
	} else if (data.size < FRAME_SIZE - 2) {
		frame[data.size + 1] = data.data[data.size - 1];
		frame[data.size] = 1;
		frame[FRAME_SIZE - 1] |= (uint8_t)(1 << data.size / 2);
	}
	buffer_put(out, frame, sizeof(frame));
}

static uint64_t stop(struct tracer *tracer)
{
	struct buffer framed = {};

	if (tracer->choices->raw)
		return AUX_FORMAT_RAW;
	for (size_t at = 0; at < tracer->out.size; at += FRAME_SIZE - 2)
		put_frame(&framed, trace_id(tracer->cpu),
			  bytes_of(tracer->out.data + at,
				   min(tracer->out.size - at, FRAME_SIZE - 2)));
	buffer_deinit(&tracer->out);
	tracer->out = framed;
	return 0;
}

const struct encoder encoder_etm = { describe, start, enter, execute, interrupt, NULL, stop };
