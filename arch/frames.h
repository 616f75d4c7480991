/* How an architecture lays out call frames: what unwinding needs beyond call-frame information. */
#pragma once

#include "lib/base/bytes.h"

enum frame_record {
	FRAME_RECORD_NONE, /* compilers do not agree on one */
	FRAME_RECORD_AT_TOP, /* the frame pointer points at {caller's, return address} */
	FRAME_RECORD_ANYWHERE, /* the same, but it does not tell where the caller's frame starts */
};

/* Instructions that run only while a function has no frame: its first, and its last. */
struct frameless_code {
	uint32_t value, mask; /* of four bytes, read as little-endian */
	uint8_t pushed; /* words on the stack since the call */
};

/* A signal trampoline that may have no call-frame information, and the registers that it finds. */
struct signal_frame {
	struct bytes code;
	bool is_in_vdso;
	uint16_t offset; /* of the first register, from the stack pointer */
	uint16_t info_offset; /* the same, if a handler with SA_SIGINFO has a layout of its own */
	struct bytes order; /* DWARF numbers; the program counter comes last, and fills any gaps */
};

struct arch_frames {
	uint8_t return_register; /* its DWARF number */
	bool call_pushes; /* else the return address stays in that register */
	uint8_t cfa_bias; /* how far the canonical frame address is above the caller's stack */
	uint8_t code_tag; /* bits of a return address that choose the instruction set */
	bool signs_returns; /* a return address may have a signature above the address space */
	bool has_exidx;
	enum frame_record record;
	const struct frameless_code *frameless; /* ends with a row that has no mask; may be NULL */
	struct signal_frame signal;
};

#define ARCH_BYTES(...)                                                                    \
	{                                                                                  \
		(const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }) \
	}
