/* Follows the time stamp counter. */
#include "lib/hwtrace/pt/timing.h"

#define TSC_BITS 56
#define TMA_BITS 16

static uint64_t scale(uint64_t value, uint64_t numerator, uint64_t denominator)
{
	return value / denominator * numerator + value % denominator * numerator / denominator;
}

/*
 * Cycles count from here. Estimates can run ahead of the next exact time, which must not undo them.
 */
static void set_exact(struct timing *timing, uint64_t tsc)
{
	timing->tsc = max(timing->tsc, tsc);
	timing->cycle_base = timing->tsc;
	timing->cycles = 0;
}

/* The counter is the one nearest the last that has these low bits, which allows for a wrap. */
static void take_tsc(struct timing *timing, uint64_t low_bits)
{
	uint64_t near = timing->tsc ? timing->tsc : timing->reference;
	int64_t distance = (int64_t)((low_bits - near) << (64 - TSC_BITS)) >> (64 - TSC_BITS);

	timing->stated = distance < 0 && (uint64_t)-distance > near ? low_bits :
								      near + (uint64_t)distance;
	timing->has_crystal = false;
	set_exact(timing, timing->stated);
}

static void take_tma(struct timing *timing, const struct pt_packet_tma *tma)
{
	const struct pt_settings *settings = timing->settings;
	uint64_t since_mtc = tma->ctc & (BIT(timing->mtc_shift) - 1);

	if (!settings->ctc_per_tsc || !timing->tsc)
		return;
	timing->has_crystal = true;
	timing->mtc_is_partial = timing->mtc_shift + 8 > TMA_BITS;
	timing->last_mtc = (uint8_t)(tma->ctc >> timing->mtc_shift);
	timing->crystal_ticks = 0;
	timing->crystal_base = timing->stated - tma->fc -
			       scale(since_mtc, settings->tsc_per_ctc, settings->ctc_per_tsc);
}

static uint64_t take_mtc(struct timing *timing, uint8_t mtc)
{
	const struct pt_settings *settings = timing->settings;
	/* After a TMA packet, only the bits that it had can be compared. */
	uint64_t modulus = timing->mtc_is_partial ? BIT(TMA_BITS - timing->mtc_shift) : BIT(8);
	uint64_t periods = ((uint64_t)mtc - timing->last_mtc - 1) % modulus + 1,
		 before = timing->tsc;

	if (!timing->has_crystal)
		return 0;
	timing->mtc_is_partial = false;
	timing->last_mtc = mtc;
	timing->crystal_ticks += periods << timing->mtc_shift;
	set_exact(timing, timing->crystal_base + scale(timing->crystal_ticks, settings->tsc_per_ctc,
						       settings->ctc_per_tsc));
	if (timing->has_cyc || !settings->nominal_ratio)
		return 0;
	return scale(timing->tsc - before, timing->core_ratio, settings->nominal_ratio);
}

static uint64_t take_cyc(struct timing *timing, uint64_t cycles)
{
	timing->has_cyc = true;
	timing->cycles += cycles;
	if (timing->tsc && timing->core_ratio)
		timing->tsc = timing->cycle_base +
			      timing->cycles * timing->settings->nominal_ratio / timing->core_ratio;
	return cycles;
}

uint64_t timing_update(struct timing *timing, const struct pt_packet *packet)
{
	switch (packet->type) {
	case ppt_tsc: take_tsc(timing, packet->payload.tsc.tsc); break;
	case ppt_tma: take_tma(timing, &packet->payload.tma); break;
	case ppt_mtc: return take_mtc(timing, packet->payload.mtc.ctc);
	case ppt_cyc: return take_cyc(timing, packet->payload.cyc.value);
	case ppt_cbr:
		timing->core_ratio = packet->payload.cbr.ratio;
		set_exact(timing, timing->tsc);
		break;
	default: break;
	}
	return 0;
}

uint64_t timing_estimate(const struct timing *timing, uint64_t instructions)
{
	uint64_t nominal = timing->settings->nominal_ratio, cycles = 2 * instructions;

	return timing->tsc +
	       (nominal && timing->core_ratio ? cycles * nominal / timing->core_ratio : cycles);
}
