/* Follows the time stamp counter through TSC, TMA, MTC, CBR and CYC packets. */
#pragma once

#include "lib/hwtrace/pt/settings.h"

struct timing {
	const struct pt_settings *settings;
	unsigned int mtc_shift; /* the lowest of the crystal clock's 8 bits in an MTC packet */
	uint64_t reference; /* a TSC near the first, which has the 8 bits that packets lack */

	uint64_t tsc; /* the best estimate; 0 before the first TSC packet */
	uint64_t stated; /* by the last TSC packet */
	uint8_t core_ratio;

	bool has_crystal, mtc_is_partial, has_cyc;
	uint8_t last_mtc;
	uint64_t crystal_base, crystal_ticks; /* a TSC, and the ticks of the crystal since */
	uint64_t cycle_base, cycles; /* the same for the core's clock */
};

/* Takes a timing packet, and says how many cycles it shows to have passed. */
uint64_t timing_update(struct timing *timing, const struct pt_packet *packet);

/* The counter after some more instructions, at two cycles each. */
uint64_t timing_estimate(const struct timing *timing, uint64_t instructions);
