/* Decides how long a live pipeline waits for the names of JIT code. */
#include "cmd/symbolize/patience.h"

#include "lib/base/duration.h"

#define STEP_MILLISECONDS 25

/* A recorder that is stopped ends its stream first, and then the runtime, which writes its map. */
#define WAIT_AFTER_INPUT (2 * NSEC_PER_SEC)

static bool has_time_left(struct patience *patience, uint64_t time, bool lacks_name)
{
	uint64_t now = duration_now();

	if (!patience->first_wait || time < patience->first_time) {
		patience->first_wait = now;
		patience->first_time = time;
	}
	if (patience->input_ended &&
	    (!lacks_name || now - patience->input_ended > WAIT_AFTER_INPUT))
		return false;

	uint64_t due = patience->first_wait + (time - patience->first_time);

	return now - min(now, due) < patience->limit;
}

static bool wait_a_step(void *context, uint64_t time, bool lacks_name)
{
	struct patience *patience = context;
	struct stage *stage = patience->stage;
	bool is_open = false;

	if (!input_is_pipe(&stage->input) || !has_time_left(patience, time, lacks_name))
		return false;
	stage_flush(stage);
	if (!stage_check(stage, source_linger(&stage->input.source, STEP_MILLISECONDS, &is_open)))
		return false;
	if (!is_open && !patience->input_ended)
		patience->input_ended = duration_now();
	return true;
}

struct jit_waiter patience_waiter(struct patience *patience)
{
	return (struct jit_waiter){ wait_a_step, patience };
}
