/* Arm instructions that have an atom in a trace: branches, and a few that the architecture adds. */
#pragma once

#include "lib/hwtrace/history.h"

enum waypoint_kind {
	WAYPOINT_NONE,
	WAYPOINT_IN_LINE, /* ISB or TSTART */
	WAYPOINT_WAIT, /* WFI and its like, which only some tracers count */
	WAYPOINT_JUMP,
	WAYPOINT_CALL,
	WAYPOINT_RETURN,
	WAYPOINT_EXCEPTION_RETURN,
};

struct waypoint {
	uint64_t target; /* of a direct branch */
	uint8_t kind; /* enum waypoint_kind */
	uint8_t size;
	uint8_t target_isa; /* enum isa; 0 unless it is a direct branch */
	bool is_conditional;
};

/* Decodes the instruction that `code` starts with. Its size is 0 if it is cut short. */
struct waypoint waypoint_decode(struct bytes code, enum isa isa, uint64_t address);
