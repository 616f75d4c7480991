/*
 * Acts on Intel PT packets. libipt's own flow decoders hide cycle counts, and cannot follow code
 * that changes.
 */
#pragma once

#include "lib/hwtrace/pt/packet.h"
#include "lib/hwtrace/pt/timing.h"
#include "lib/hwtrace/pt/walk.h"

#define WAITING_SIGNALS_MAX 8

struct flow {
	struct walk walk;
	struct timing timing;
	bool is_timed, tells_of_events;
	uint64_t timed_instructions; /* how many had run at the last timing packet */
	uint64_t last_ip; /* against which addresses are compressed */

	bool is_synced, has_synced, has_overflowed;
	bool is_enabled; /* branches are being traced, whether or not the walk can follow them */
	bool in_group; /* between PSB and PSBEND, where packets state and do not act */
	bool is_quiet; /* in a group that the stretch before has told of */
	uint64_t group_offset, group_ip;
	uint8_t told_ratio;

	/* These take hold at the next branch or address. */
	enum isa next_isa;
	bool next_in_guest;
	struct step signals[WAITING_SIGNALS_MAX];
	size_t signal_count;
	struct event_data {
		uint64_t value, exit_reason;
		bool is_of_fault, is_of_exit;
	} event_data; /* for the next CFE */

	/* What the next FUP means. Unless a packet before has claimed it, it is an interrupt. */
	bool fup_is_claimed, follows_mode;
	bool is_interrupted, is_aborted; /* a FUP has come, and a TIP will say where to */
};

void flow_begin(struct flow *flow, struct decoding *decoding);

/* `position` is the packet's, in its buffer. */
void flow_take(struct flow *flow, const struct packet *packet, uint64_t position);

/* Takes what TNT packets in a row have said. The oldest outcome is the highest bit. */
void flow_take_outcomes(struct flow *flow, uint64_t outcomes, unsigned int count);

/* Adds an error, and forgets all that the packets before have left open. */
void flow_lose_track(struct flow *flow, enum trouble trouble);

void flow_end(struct flow *flow);
