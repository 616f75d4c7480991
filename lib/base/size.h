/* Amounts of memory as people type them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/*
 * Reads a whole number and a unit (B, K, M or G, in either case) as bytes. A number with no unit
 * counts `default_unit` bytes.
 */
bool size_parse(const char *text, uint64_t default_unit, uint64_t *bytes);
