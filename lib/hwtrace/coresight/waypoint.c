/* Finds the waypoints of A64, A32 and T32, by the encodings in Arm's manual. */
#include "lib/hwtrace/coresight/waypoint.h"

#define THUMB_WIDE_FIRST 0xe800

/* How a direct branch holds its distance. */
enum distance {
	INDIRECT,
	A64_26,
	A64_19,
	A64_14,
	A32_24,
	A32_TO_T32,
	T32_11,
	T32_24,
	T32_TO_A32,
	T32_8,
	T32_20,
	T32_COMPARE,
};

/* The first row that matches decides. A mask of 0 ends a table. */
struct encoding {
	uint32_t mask, bits;
	enum waypoint_kind kind;
	enum distance distance;
	bool is_conditional;
};

static const struct encoding a64[] = {
	{ 0xfc000000, 0x14000000, WAYPOINT_JUMP, A64_26 }, /* B */
	{ 0xfc000000, 0x94000000, WAYPOINT_CALL, A64_26 }, /* BL */
	{ 0xff000000, 0x54000000, WAYPOINT_JUMP, A64_19, true }, /* B.cond, BC.cond */
	{ 0x7e000000, 0x34000000, WAYPOINT_JUMP, A64_19, true }, /* CBZ, CBNZ */
	{ 0x7e000000, 0x36000000, WAYPOINT_JUMP, A64_14, true }, /* TBZ, TBNZ */
	{ 0xfeff0000, 0xd61f0000, WAYPOINT_JUMP }, /* BR, BRAA... */
	{ 0xfeff0000, 0xd63f0000, WAYPOINT_CALL }, /* BLR, BLRAA... */
	{ 0xffff0000, 0xd65f0000, WAYPOINT_RETURN }, /* RET, RETAA... */
	{ 0xffc0001f, 0x5500001f, WAYPOINT_RETURN }, /* RETAASPPC, RETABSPPC */
	{ 0xffff0000, 0xd69f0000, WAYPOINT_EXCEPTION_RETURN }, /* ERET, ERETAA... */
	{ 0xfffff0ff, 0xd50330df, WAYPOINT_IN_LINE }, /* ISB */
	{ 0xffffffe0, 0xd5233060, WAYPOINT_IN_LINE }, /* TSTART */
	{ 0xffffffdf, 0xd503205f, WAYPOINT_WAIT }, /* WFE, WFI */
	{ 0xffffffc0, 0xd5031000, WAYPOINT_WAIT }, /* WFET, WFIT */
	{},
};

static const struct encoding a32[] = {
	{ 0xfe000000, 0xfa000000, WAYPOINT_CALL, A32_TO_T32 }, /* BLX */
	{ 0xfe500000, 0xf8100000, WAYPOINT_JUMP }, /* RFE */
	{ 0xfff000f0, 0xf5700060, WAYPOINT_IN_LINE }, /* ISB */
	{ 0xf0000000, 0xf0000000 }, /* the others that have no condition */
	{ 0x0f000000, 0x0a000000, WAYPOINT_JUMP, A32_24 }, /* B */
	{ 0x0f000000, 0x0b000000, WAYPOINT_CALL, A32_24 }, /* BL */
	{ 0x0ff000ff, 0x0120001e, WAYPOINT_RETURN }, /* BX LR */
	{ 0x0ff000f0, 0x01200010, WAYPOINT_JUMP }, /* BX */
	{ 0x0ff000f0, 0x01200020, WAYPOINT_JUMP }, /* BXJ */
	{ 0x0ff000f0, 0x01200030, WAYPOINT_CALL }, /* BLX */
	{ 0x0ff000f0, 0x01600060, WAYPOINT_JUMP }, /* ERET */
	{ 0x0fffa000, 0x08bd8000, WAYPOINT_RETURN }, /* POP {..., PC} */
	{ 0x0e108000, 0x08108000, WAYPOINT_JUMP }, /* LDM {..., PC} */
	{ 0x0ffff000, 0x049df000, WAYPOINT_RETURN }, /* POP {PC} */
	{ 0x0e50f000, 0x0410f000, WAYPOINT_JUMP }, /* LDR PC, by an offset */
	{ 0x0e50f010, 0x0610f000, WAYPOINT_JUMP }, /* LDR PC, by a register */
	{ 0x0fffffff, 0x01a0f00e, WAYPOINT_RETURN }, /* MOV PC, LR */
	{ 0x0ffffffe, 0x0320f002, WAYPOINT_WAIT }, /* WFE, WFI */
	{ 0x0fff0fff, 0x0e070f95, WAYPOINT_IN_LINE }, /* CP15ISB */
	{ 0x0d800000, 0x01000000 }, /* tests, hints and moves of status registers */
	{ 0x0e000090, 0x00000090 }, /* multiplications, and loads of other sizes */
	{ 0x0c00f000, 0x0000f000, WAYPOINT_JUMP }, /* arithmetic on PC */
	{},
};

/* The first halfword is the upper half. */
static const struct encoding t32[] = {
	{ 0xfe000000, 0xde000000 }, /* UDF, SVC */
	{ 0xf0000000, 0xd0000000, WAYPOINT_JUMP, T32_8, true }, /* B<c> */
	{ 0xf8000000, 0xe0000000, WAYPOINT_JUMP, T32_11 }, /* B */
	{ 0xf5000000, 0xb1000000, WAYPOINT_JUMP, T32_COMPARE, true }, /* CBZ, CBNZ */
	{ 0xfff80000, 0x47700000, WAYPOINT_RETURN }, /* BX LR */
	{ 0xff800000, 0x47000000, WAYPOINT_JUMP }, /* BX */
	{ 0xff800000, 0x47800000, WAYPOINT_CALL }, /* BLX */
	{ 0xff000000, 0xbd000000, WAYPOINT_RETURN }, /* POP {..., PC} */
	{ 0xffff0000, 0x46f70000, WAYPOINT_RETURN }, /* MOV PC, LR */
	{ 0xfd870000, 0x44870000, WAYPOINT_JUMP }, /* ADD PC, MOV PC */
	{ 0xffef0000, 0xbf200000, WAYPOINT_WAIT }, /* WFE, WFI */
	{ 0xfffffffe, 0xf3af8002, WAYPOINT_WAIT }, /* WFE.W, WFI.W */
	{ 0xfffffff0, 0xf3bf8f60, WAYPOINT_IN_LINE }, /* ISB */
	{ 0xffff0fff, 0xee070f95, WAYPOINT_IN_LINE }, /* CP15ISB */
	{ 0xffe0d000, 0xf3c08000, WAYPOINT_JUMP }, /* BXJ, SUBS PC, LR */
	{ 0xfb80d000, 0xf3808000 }, /* the other control instructions */
	{ 0xf800d000, 0xf0008000, WAYPOINT_JUMP, T32_20, true }, /* B<c>.W */
	{ 0xf800d000, 0xf0009000, WAYPOINT_JUMP, T32_24 }, /* B.W */
	{ 0xf800d000, 0xf000d000, WAYPOINT_CALL, T32_24 }, /* BL */
	{ 0xf800d001, 0xf000c000, WAYPOINT_CALL, T32_TO_A32 }, /* BLX */
	{ 0xfff0ffe0, 0xe8d0f000, WAYPOINT_JUMP }, /* TBB, TBH */
	{ 0xffff8000, 0xe8bd8000, WAYPOINT_RETURN }, /* POP.W {..., PC} */
	{ 0xfe508000, 0xe8108000, WAYPOINT_JUMP }, /* LDM {..., PC}, RFE */
	{ 0xffffff00, 0xf85dfb00, WAYPOINT_RETURN }, /* POP.W {PC} */
	{ 0xff70f000, 0xf850f000, WAYPOINT_JUMP }, /* LDR PC */
	{},
};

static uint32_t field(uint32_t word, unsigned int low, unsigned int width)
{
	return word >> low & (uint32_t)(BIT(width) - 1);
}

static int64_t signed_field(uint32_t word, unsigned int low, unsigned int width)
{
	return (int32_t)(word << (32 - low - width)) >> (32 - width);
}

/* A long Thumb branch has two more bits, each stored as whether it equals the sign. */
static int64_t thumb_long_distance(uint32_t word)
{
	uint32_t sign = field(word, 26, 1);
	uint32_t high = (field(word, 13, 1) == sign) << 1 | (field(word, 11, 1) == sign);

	return 2 * signed_field(sign << 23 | high << 21 | field(word, 16, 10) << 11 |
					field(word, 0, 11),
				0, 24);
}

/* From the address of the branch. */
static int64_t distance_of(uint32_t word, enum distance distance, uint64_t address)
{
	switch (distance) {
	case A64_26: return 4 * signed_field(word, 0, 26);
	case A64_19: return 4 * signed_field(word, 5, 19);
	case A64_14: return 4 * signed_field(word, 5, 14);
	case A32_24: return 8 + 4 * signed_field(word, 0, 24);
	case A32_TO_T32: return 8 + 4 * signed_field(word, 0, 24) + (field(word, 24, 1) << 1);
	case T32_8: return 4 + 2 * signed_field(word, 16, 8);
	case T32_11: return 4 + 2 * signed_field(word, 16, 11);
	case T32_COMPARE: return 4 + (field(word, 25, 1) << 6 | field(word, 19, 5) << 1);
	case T32_20:
		return 4 + 2 * signed_field(field(word, 26, 1) << 19 | field(word, 11, 1) << 18 |
						    field(word, 13, 1) << 17 |
						    field(word, 16, 6) << 11 | field(word, 0, 11),
					    0, 20);
	case T32_24: return 4 + thumb_long_distance(word);
	case T32_TO_A32: return 4 + thumb_long_distance(word) - (int64_t)(address & 2);
	case INDIRECT: break;
	}
	return 0;
}

struct waypoint waypoint_decode(struct bytes code, enum isa isa, uint64_t address)
{
	uint8_t bytes[4] = {};

	memcpy(bytes, code.data, min(code.size, sizeof(bytes)));

	uint32_t word = load_le32(bytes);
	bool is_narrow = isa == ISA_T32 && (uint16_t)word < THUMB_WIDE_FIRST;
	struct waypoint found = { .size = is_narrow ? 2 : 4 };
	const struct encoding *row = isa == ISA_A64 ? a64 : isa == ISA_A32 ? a32 : t32;

	if (found.size > code.size)
		return (struct waypoint){};
	if (isa == ISA_T32)
		word = word << 16 | word >> 16;
	while ((word & row->mask) != row->bits)
		row++;
	found.kind = (uint8_t)row->kind;
	found.is_conditional = isa == ISA_A32 ? word >> 28 < 0xe : row->is_conditional;
	if (row->distance == INDIRECT)
		return found;
	found.target = (address + (uint64_t)distance_of(word, row->distance, address)) &
		       (isa == ISA_A64 ? UINT64_MAX : UINT32_MAX);
	found.target_isa = (uint8_t)(row->distance == A32_TO_T32 ? ISA_T32 :
				     row->distance == T32_TO_A32 ? ISA_A32 :
								   isa);
	return found;
}
