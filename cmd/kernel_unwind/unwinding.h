/* trace-record --call-graph bpf: joins the unwinder in the kernel to a live recording. */
#pragma once

#include "cmd/common/live.h"
#include "lib/kernel_unwind/joiner.h"
#include "lib/kernel_unwind/supplier.h"
#include "lib/record/sampling.h"

struct unwound_event {
	struct event *event;
	enum program_hook hook;
};

struct kernel_unwinding {
	bool is_wanted;

	struct live *live;
	struct record_source source; /* the recording's own, for which we stand in */
	VECTOR(struct unwound_event) events;
	struct event *outputs[2]; /* the program's: without dumps, and with */
	struct program *program;
	struct supplier *supplier;
	struct joiner joiner;
	uint64_t last_miss; /* when the program last lacked a rule, or the start */
};

/* Says what this user or this machine lacks for it. */
MUST_CHECK struct error *kernel_unwinding_check(void);

/* In place of live_reader_add_event(), for a request that may ask for dumps. */
MUST_CHECK struct error *kernel_unwinding_add_event(struct kernel_unwinding *unwinding,
						    struct live *live,
						    const struct event_spec *spec,
						    const struct counter_request *request,
						    struct event **event);

/* Loads and attaches the program. From then on, the stage reads samples that have their stacks. */
MUST_CHECK struct error *kernel_unwinding_start(struct kernel_unwinding *unwinding,
						struct live *live, const struct sampling *sampling);

/* Call it before live_finish(). */
void kernel_unwinding_deinit(struct kernel_unwinding *unwinding);
