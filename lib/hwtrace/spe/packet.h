/* The packets of Arm's Statistical Profiling Extension. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/cursor.h"

enum spe_kind {
	SPE_BAD,
	SPE_PAD,
	SPE_END,
	SPE_TIMESTAMP, /* ends a record too */
	SPE_EVENTS,
	SPE_SOURCE,
	SPE_CONTEXT,
	SPE_OPERATION,
	SPE_ADDRESS,
	SPE_COUNTER,
};

/* What the index of a packet means, for the last three kinds. */
enum { SPE_OTHER, SPE_LOAD_STORE, SPE_BRANCH };
enum { SPE_PC, SPE_TARGET, SPE_VIRTUAL, SPE_PHYSICAL };
enum { SPE_TOTAL, SPE_ISSUE, SPE_TRANSLATION };

struct spe_packet {
	enum spe_kind kind;
	unsigned int index;
	uint64_t payload;
};

/* Takes at least a byte. A packet that is cut short is bad. */
struct spe_packet spe_read_packet(struct cursor *cursor);

/* Appends a packet's name and payload, and a newline. */
void spe_describe_packet(const struct spe_packet *packet, struct buffer *out);

/* From the words of AUXTRACE_INFO. */
uint32_t spe_read_pmu(struct cursor *info);
