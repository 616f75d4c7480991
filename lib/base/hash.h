/* Hashing for in-memory tables. No output depends on these values. */
#pragma once

#include "lib/base/bytes.h"

static inline uint64_t hash_mix(uint64_t state, uint64_t word)
{
	/* 2^64 over the golden ratio; the fold brings the well-mixed upper half down. */
	state = (state ^ word) * 0x9e3779b97f4a7c15;
	return state ^ (state >> 32);
}

static ALWAYS_INLINE uint32_t hash_bytes(const void *data, size_t size)
{
	const uint8_t *at = data;
	uint64_t state = size, last = 0;

	for (; size >= 8; at += 8, size -= 8)
		state = hash_mix(state, load_le64(at));
	/* The analyzer takes the upper bytes of a key's fields for unset. */
	while (size--)
		/* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult) */
		last = last << 8 | at[size];
	return (uint32_t)hash_mix(state, last);
}
