/* What a profile adds up, and how people read it. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/model/event.h"

/*
 * The attr.type of samples that were lines of folded text. No PMU has it. Each stands for all the
 * samples of one stack, and its period is their weight times ten to the power of attr.config.
 */
#define EVENT_TYPE_FOLDED 0x666f6c64

static inline bool event_is_folded(const struct event *event)
{
	return event->attr.type == EVENT_TYPE_FOLDED;
}

enum weight_unit {
	UNIT_UNKNOWN, /* as in folded text */
	UNIT_SAMPLES,
	UNIT_EVENTS,
	UNIT_NANOSECONDS,
};

/* Sums saturate, and do not wrap around. */
static inline void weight_add(uint64_t *sum, uint64_t weight)
{
	if (__builtin_add_overflow(*sum, weight, sum))
		*sum = UINT64_MAX;
}

/* 0 if the whole is. */
static inline double weight_percent(double part, double whole)
{
	return whole > 0 ? 100 * part / whole : 0;
}

/* The unit of the event's periods. */
enum weight_unit weight_unit_of(const struct event *event);

/* As "%.*f" for a small number that is not negative, but many times faster. */
void weight_put_fixed(struct buffer *out, double number, unsigned int decimals);

/* Appends "1.25 ms" for a time, and "1,250,000" for anything else. */
void weight_put(struct buffer *out, double weight, enum weight_unit unit);
