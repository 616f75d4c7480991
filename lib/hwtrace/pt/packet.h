/*
 * Splits Intel PT into packets. libipt does that, but for those that are newer than its
 * version 2.0.
 */
#pragma once

#include "lib/hwtrace/pt/settings.h"

#define OPCODE_EXTENDED 0x02

enum newer_packet {
	PACKET_KNOWN_TO_LIBIPT,
	PACKET_EVENT, /* CFE: an interrupt, a VM exit or the like, or a return from one */
	PACKET_EVENT_DATA, /* EVD: more about the next CFE */
	PACKET_TRIGGER, /* TRIG */
	PACKET_PEBS, /* BBP or BEP: what follows cannot be told from other packets */
};

struct packet {
	struct pt_packet known; /* of a newer packet, the size and the type ppt_unknown */
	enum newer_packet newer;
	uint8_t code; /* the type of a CFE or an EVD */
	bool has_fup; /* the next FUP says where a CFE or a TRIG was raised */
	bool interrupts_enabled; /* in a MODE.Exec */
	uint64_t value; /* a vector, data, or a bit for each trigger */
};

struct packet_reader {
	struct bytes data;
	const struct pt_settings *settings;
	struct pt_packet_decoder *library;
};

void packet_reader_init(struct packet_reader *reader, const struct pt_settings *settings,
			struct bytes data);
void packet_reader_deinit(struct packet_reader *reader);

enum packet_status { PACKET_WHOLE, PACKET_CUT, PACKET_BAD };

/* Reads the packet at an offset within the data. */
enum packet_status packet_read(struct packet_reader *reader, size_t at, struct packet *packet);

/* A short TNT packet has up to six outcomes between its highest bit that is set and its lowest. */
static inline unsigned int packet_outcome_count(uint8_t first_byte)
{
	return first_byte & 1 ? 0 : 30 - (unsigned int)__builtin_clz(first_byte | 2);
}

/* Appends a packet's name and payload, and a newline. */
void packet_describe(const struct packet *packet, struct buffer *out);
