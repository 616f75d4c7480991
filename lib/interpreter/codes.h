/* The functions that the BPF program has described, and the frames of their calls. */
#pragma once

#include "lib/interpreter/layout.h"
#include "lib/model/model.h"

/* Two sets of this size are kept. When the newer is full, the older goes. */
#define CODE_SET_SIZE MIB(8)

struct code {
	uint64_t id;
	string_id name, file, lines;
	uint32_t first_line;
	enum interpreter_kind interpreter;
};

struct code_set {
	TABLE(struct code) codes;
	struct strings strings;
};

struct call_frame {
	struct interpreted_call call;
	frame_id frame;
};

/* Zeroed, it is empty. */
struct codes {
	struct code_set newer, older;
	TABLE(struct call_frame) frames;
	uint32_t epoch;
	struct buffer text;
};

void codes_deinit(struct codes *codes);

/* Takes a struct code_description and what follows it. One that is malformed is left out. */
void codes_add(struct codes *codes, struct bytes description);

/* A frame that has its names. 0 if the code has not been described, or has been dropped. */
frame_id codes_frame(struct codes *codes, struct model *model, struct machine *machine,
		     const struct interpreted_call *call);

/* Stands for calls that could not be read. */
frame_id codes_unknown_frame(struct model *model, struct machine *machine);
