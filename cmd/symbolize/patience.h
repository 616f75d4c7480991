/* Decides how long a live pipeline waits for the names of JIT code, and does the waiting. */
#pragma once

#include "cmd/common/stage.h"
#include "lib/jit/jit.h"

/* Set the first two, and zero the rest. */
struct patience {
	struct stage *stage;
	uint64_t limit; /* how far the output may fall behind the input, in nanoseconds */

	uint64_t first_time, first_wait; /* of the first sample that waited, on both clocks */
	uint64_t input_ended; /* when that was first seen; else 0 */
};

struct jit_waiter patience_waiter(struct patience *patience);
