/* Lengths of time as people type them. */
#pragma once

#include "lib/base/bytes.h"

/*
 * Reads a decimal number and a unit (ns, us, ms, s, m, min, h or d) as nanoseconds, without
 * rounding errors. A number with no unit counts `default_unit` nanoseconds.
 */
bool duration_parse(struct bytes text, uint64_t default_unit, uint64_t *nanoseconds);

/* The monotonic clock, in nanoseconds. */
uint64_t duration_now(void);
