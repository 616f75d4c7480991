/* A sample's own fields. Its event, time, thread and CPU are in the record around it. */
#pragma once

#include "lib/model/tables.h"

/* Which members of a sample hold something; the others are zero. Streams store these numbers. */
enum sample_field {
	SAMPLE_IP,
	SAMPLE_STACK,
	SAMPLE_TARGET,
	SAMPLE_BRANCHES,
	SAMPLE_PERIOD,

	/* Plain numbers. */
	SAMPLE_ADDR,
	SAMPLE_ID,
	SAMPLE_STREAM_ID,
	SAMPLE_WEIGHT,
	SAMPLE_DATA_SRC,
	SAMPLE_TRANSACTION,
	SAMPLE_PHYS_ADDR,
	SAMPLE_CGROUP,
	SAMPLE_DATA_PAGE_SIZE,
	SAMPLE_CODE_PAGE_SIZE,
	SAMPLE_FLAGS,
	SAMPLE_INSN_COUNT,
	SAMPLE_CYCLE_COUNT,
	SAMPLE_MACHINE_PID,
	SAMPLE_VCPU,
	SAMPLE_BRANCH_INDEX,
	SAMPLE_USER_ABI,
	SAMPLE_INTR_ABI,
	SAMPLE_DUMP_SIZE,

	/* Runs of bytes. */
	SAMPLE_RAW,
	SAMPLE_ADDED,
	SAMPLE_READ,
	SAMPLE_CHAIN,
	SAMPLE_USER_REGS,
	SAMPLE_INTR_REGS,
	SAMPLE_DUMP,
	SAMPLE_AUX,
	SAMPLE_INSN,

	SAMPLE_FIELD_COUNT,
};

#define SAMPLE_FIRST_NUMBER SAMPLE_ADDR
#define SAMPLE_FIRST_BYTES SAMPLE_RAW

/* Why a stack goes no further. Stored in streams: add at the end. */
enum stack_end {
	STACK_END_NONE, /* there is no stack */
	STACK_END_RECORDED,
	STACK_END_ROOT,
	STACK_END_DUMP_TOO_SHORT,
	STACK_END_NO_FILE,
	STACK_END_WRONG_BUILD,
	STACK_END_NO_CFI,
	STACK_END_BAD_CFI,
	STACK_END_MAX_STACK,
	STACK_END_STACK_SWITCH, /* the callers are on another stack, which was not recorded */
	STACK_END_BAD_ADDRESS, /* what should be a return address is not in executable memory */
	STACK_END_COUNT, /* a later release may give more, and each of those is a cut */
};

/* Bits of sample.flags. The low ones are perf's, as its dlfilter header gives them. */
enum sample_flag {
	SAMPLE_FLAG_BRANCH = 1 << 0,
	SAMPLE_FLAG_CALL = 1 << 1,
	SAMPLE_FLAG_RETURN = 1 << 2,
	SAMPLE_FLAG_CONDITIONAL = 1 << 3,
	SAMPLE_FLAG_SYSCALL = 1 << 4,
	SAMPLE_FLAG_ASYNC = 1 << 5,
	SAMPLE_FLAG_INTERRUPT = 1 << 6,
	SAMPLE_FLAG_TX_ABORT = 1 << 7,
	SAMPLE_FLAG_TRACE_BEGIN = 1 << 8,
	SAMPLE_FLAG_TRACE_END = 1 << 9,
	SAMPLE_FLAG_IN_TX = 1 << 10,
	SAMPLE_FLAG_VM_ENTRY = 1 << 11,
	SAMPLE_FLAG_VM_EXIT = 1 << 12,
	SAMPLE_FLAG_INTERRUPTS_OFF = 1 << 13,
	SAMPLE_FLAG_INTERRUPTS_TOGGLE = 1 << 14,
};

struct branch {
	frame_id from, to;
	uint64_t flags; /* perf_branch_entry's bit fields, in little-endian order */
	uint64_t counters;
};

struct sample {
	uint64_t fields; /* a bit for each enum sample_field */

	frame_id ip; /* of a branch, its source */
	frame_id target; /* `addr` as a place: a branch's target, or a data address */
	stack_id stack; /* 0 with SAMPLE_STACK is a chain that was recorded empty */
	enum stack_end stack_end;
	struct branch *branches; /* newest first */
	size_t branch_count;
	uint64_t period;

	/* SAMPLE_FIRST_NUMBER and on. */
	union {
		uint64_t numbers[SAMPLE_FIRST_BYTES - SAMPLE_FIRST_NUMBER];
		struct {
			uint64_t addr, id, stream_id;
			uint64_t weight; /* with PERF_SAMPLE_WEIGHT_STRUCT: 32, 16 and 16 bits */
			uint64_t data_src, transaction, phys_addr, cgroup;
			uint64_t data_page_size, code_page_size;
			uint64_t flags, insn_count, cycle_count;
			uint64_t machine_pid, vcpu;
			uint64_t branch_index;
			uint64_t user_abi, intr_abi;
			uint64_t dump_size; /* as reserved; `dump` holds the live part */
		};
	};

	/* SAMPLE_FIRST_BYTES and on. "Words" are 64 bits and little-endian. */
	union {
		struct bytes blobs[SAMPLE_FIELD_COUNT - SAMPLE_FIRST_BYTES];
		struct {
			struct bytes raw; /* in the machine's byte order */
			struct bytes added; /* FIELD_IN_ADDED fields */
			struct bytes read; /* words, as attr.read_format lays them out */
			struct bytes chain; /* words, unless the stack gives them: chain.h */
			struct bytes user_regs; /* words, one per bit of the attr's mask */
			struct bytes intr_regs; /* likewise */
			struct bytes dump; /* the user stack, from its pointer up */
			struct bytes aux;
			struct bytes insn;
		};
	};
};

/* A small sample's values as a writer has encoded them, to be written many times until a reset. */
struct sample_code {
	uint8_t bytes[31];
	uint8_t size;
};

static inline bool sample_has(const struct sample *sample, enum sample_field field)
{
	return sample->fields & BIT(field);
}

static inline void sample_set_number(struct sample *sample, enum sample_field field, uint64_t value)
{
	sample->fields |= BIT(field);
	sample->numbers[field - SAMPLE_FIRST_NUMBER] = value;
}

static inline void sample_set_bytes(struct sample *sample, enum sample_field field,
				    struct bytes value)
{
	sample->fields |= BIT(field);
	sample->blobs[field - SAMPLE_FIRST_BYTES] = value;
}

/* Removes a number or a run of bytes. */
static inline void sample_drop(struct sample *sample, enum sample_field field)
{
	sample->fields &= ~BIT(field);
	if (field >= SAMPLE_FIRST_BYTES)
		sample->blobs[field - SAMPLE_FIRST_BYTES] = (struct bytes){};
	else
		sample->numbers[field - SAMPLE_FIRST_NUMBER] = 0;
}

/* Whether it has user registers that have not been turned into a stack yet. */
static inline bool sample_needs_unwinding(const struct sample *sample)
{
	return sample_has(sample, SAMPLE_DUMP) && sample->user_regs.size &&
	       sample->stack_end <= STACK_END_RECORDED;
}

/* What the sample adds to a profile by default. */
static inline uint64_t sample_period(const struct sample *sample)
{
	return sample_has(sample, SAMPLE_PERIOD) ? sample->period : 1;
}

static inline bool stack_end_is_cut(enum stack_end end)
{
	return end > STACK_END_ROOT;
}

/* As the JSON output spells it. */
const char *stack_end_name(enum stack_end end);
