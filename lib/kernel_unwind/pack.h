/* Reduces trace-unwind's rules to what the unwinder in the kernel follows. */
#pragma once

#include "lib/binary/binary.h"
#include "lib/kernel_unwind/maps.h"

/* A rule, and the offset in the chunk from which it holds. */
struct packed_row {
	uint32_t start;
	struct packed_rule rule;
};

/* They ascend from 0, and no neighbours are equal. */
typedef VECTOR(struct packed_row) packed_rows;

/* The binary is one that was found, for x86-64 or arm64. This replaces the rows. */
void pack_chunk(struct binary *binary, uint32_t index, packed_rows *rows);

/* Whether the row at an offset has PACKED_BY_PLACE. */
bool pack_is_by_place(struct binary *binary, uint64_t offset);

/* For such an offset, or one to which a derived rule has led. */
struct packed_rule pack_place(struct binary *binary, uint64_t offset, bool is_return);
