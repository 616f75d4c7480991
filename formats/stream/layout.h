/* The numbers of the stream format. tracepipe-stream(5) describes it. */
#pragma once

#include "lib/model/record.h"

#define STREAM_MAGIC "\x89TRPIPE\n"
#define STREAM_MAGIC_SIZE 8
#define STREAM_HEADER_SIZE 12
#define STREAM_VERSION 1

/* What a reader accepts, and so what a writer may send. A reset starts the counts anew. */
#define STREAM_RECORD_SIZE_MAX MIB(256)
#define STREAM_ROWS_MAX (1U << 23)
#define STREAM_TEXT_SIZE_MAX MIB(256)

/* A tag is a type, shifted left by one over this bit. */
#define STREAM_MUST_UNDERSTAND 1

enum stream_type {
	/* Framing. */
	STREAM_END = 1,
	STREAM_RESET,
	STREAM_SEGMENT,

	/* Definitions. */
	STREAM_MACHINE,
	STREAM_EVENT,
	STREAM_THREAD,
	STREAM_OBJECT,
	STREAM_STRING,
	STREAM_FUNCTION,
	STREAM_SCOPE,
	STREAM_LOCATION,
	STREAM_FRAME,
	STREAM_STACK,
	STREAM_RESET_STACKS, /* among these, so that no reader skips it */

	/* From here on, a record starts with an envelope. They follow enum record_type. */
	STREAM_SAMPLE = 16,
	STREAM_LAST_KNOWN = STREAM_SAMPLE + RECORD_MACHINE_END - RECORD_SAMPLE,
};

/* The tagged fields that may end a definition. None of them must be understood. */
enum stream_extra {
	EXTRA_LABEL = 1, /* of a machine */
	EXTRA_LANGUAGE, /* of a function */
	EXTRA_SOURCE, /* of a scope */
};

enum stream_envelope {
	ENVELOPE_TIME = 1 << 0,
	ENVELOPE_THREAD = 1 << 1,
	ENVELOPE_CPU = 1 << 2,
	ENVELOPE_EVENT = 1 << 3,
	ENVELOPE_MACHINE = 1 << 4,
	ENVELOPE_LATE = 1 << 5,
	ENVELOPE_KNOWN = (1 << 6) - 1,
};

/* A sample starts with a byte of these, which say how it differs from its event's last. */
enum stream_sample_head {
	HEAD_MISC = 1 << 0,
	HEAD_FIELDS = 1 << 1,
	HEAD_STACK_END = 1 << 2,
	HEAD_PERIOD = 1 << 3,
	HEAD_IP_IS_LEAF = 1 << 4, /* the address is the stack's leaf frame, and is left out */
	HEAD_KNOWN = (1 << 5) - 1,
};

/* What writer and reader remember of an event's last sample. It starts as zeroes. */
struct stream_sample_state {
	uint64_t fields, period;
	uint16_t misc;
	uint8_t stack_end;
};

/* Bits of a location's flags, and of a frame's. */
#define LOCATION_LEVEL_MASK 3
#define LOCATION_HAS_VADDR 4
#define FRAME_MODE_MASK 7
#define FRAME_IS_RETURN 8
#define FRAME_ORIGIN_SHIFT 4
