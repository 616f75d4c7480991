/* trace-record --syscalls: joins the BPF tracer to a live recording. */
#pragma once

#include "cmd/common/live.h"
#include "lib/record/sampling.h"
#include "lib/syscalls/tracer.h"

struct syscall_recording {
	bool is_wanted;
	struct syscall_selection selection;
	uint64_t buffer_size;

	struct syscall_tracer *tracer;
	uint64_t rounds;
};

/* Loads the tracer, and has it attached when the recording starts. */
MUST_CHECK struct error *syscall_recording_start(struct syscall_recording *recording,
						 struct live *live,
						 const struct sampling *sampling);
void syscall_recording_deinit(struct syscall_recording *recording);
