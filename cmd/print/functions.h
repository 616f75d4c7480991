/* Names for the kernel addresses that tracepoints print with %ps, looked up when first needed. */
#pragma once

#include "cmd/common/stage.h"
#include "lib/symbol/symbolizer.h"

/* Set `stage`, and zero the rest. */
struct kernel_functions {
	struct stage *stage;
	struct binaries binaries;
	struct symbolizer *symbolizer;
};

void kernel_functions_deinit(struct kernel_functions *functions);

/* For tracepoint_kernel.find_function, with the struct as its context. */
const char *kernel_functions_find(void *context, struct machine *machine, uint64_t address,
				  uint64_t *start);
