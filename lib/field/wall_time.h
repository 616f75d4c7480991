/* The time of day, in nanoseconds since 1970. It is UTC unless a text says otherwise. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/model/record.h"

#define NSEC_PER_DAY (NSEC_PER_SEC * 60 * 60 * 24)

/* False if the record has no time, or its recording no wall clock. */
static inline bool wall_time_of(const struct record *record, uint64_t *time)
{
	const struct machine *host = machine_host(record->machine);

	*time = record->time - host->clock_time + host->wall_time;
	return record->has_time && host->wall_time;
}

/* Appends "2024-05-01 12:00:00.250", with 1 to 9 decimals. */
void wall_time_put(struct buffer *out, uint64_t time, unsigned int decimals);

/* A time of day as someone typed it. */
struct typed_time {
	uint64_t time; /* without a date, since midnight UTC */
	bool has_date;
};

/* Reads "[2024-05-01(T| )]12:00[:00[.25]][Z|+02:00|+0200|+02]", or a date alone. */
bool wall_time_parse(struct bytes text, struct typed_time *typed);

/* Without a date, it is taken on the day that puts it nearest to `near`. */
uint64_t wall_time_settle(struct typed_time typed, uint64_t near);
