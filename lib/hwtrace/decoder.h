/* What each kind of hardware trace offers. A new kind is a folder here and a row in decoder.c. */
#pragma once

#include "lib/hwtrace/trace.h"

/* No packet is longer. */
#define PACKET_SIZE_MAX 64

/* Work on consecutive stretches of a lane. It is on one thread at a time. */
struct decoding {
	const struct trace *trace;
	const struct aux_buffer *buffer;
	const struct stretch *stretch;
	uint64_t position; /* of the bytes being fed */
	void *state; /* the decoder's own, zeroed at first */

	/* These two may be others at each call. */
	struct batch *batch;
	void *cache; /* the thread's, zeroed at first and shared by all the lanes of a trace */

	struct buffer *text; /* if set, packets are listed here and no steps are made */
};

struct decoder {
	const char *name;
	const char *default_letters;
	const char *lacking; /* a library that this build lacks; if so, the rest is NULL */
	size_t settings_size, state_size, cache_size;

	/* Fills in trace->settings from the words of AUXTRACE_INFO, and names the PMU. */
	struct error *(*configure)(struct trace *trace, struct cursor *info, uint32_t *pmu);
	/* Adds the lanes of a buffer. */
	void (*plan)(struct trace *trace, const struct aux_buffer *buffer);

	void (*begin)(struct decoding *decoding);
	/* Says how many bytes it took. It may leave a cut packet, unless the stretch ends there. */
	size_t (*feed)(struct decoding *decoding, struct bytes data, bool is_last);
	/* These may be NULL. They free what the three point to. */
	void (*release_cache)(void *cache);
	void (*release_state)(void *state);
	void (*release_settings)(void *settings);
};

extern const struct decoder decoder_intel_pt, decoder_coresight, decoder_arm_spe;

/* By the type in AUXTRACE_INFO. NULL if there is none. */
const struct decoder *decoder_by_type(uint32_t type);

/* Starts a line of a packet listing with the packet's place and bytes. */
void decoding_list_packet(const struct decoding *decoding, uint64_t position, struct bytes packet);

/* Feeds the next few bytes of the stretch. False once it has ended. */
bool decoding_advance(struct decoding *decoding, struct buffer *window);

void decoding_begin(struct decoding *decoding, const struct stretch *stretch);
void decoding_deinit(struct decoding *decoding);
