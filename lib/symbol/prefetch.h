/* Reads and parses /proc/kallsyms in a thread, since the kernel takes 50 ms to write it. */
#pragma once

#include "lib/binary/kallsyms.h"

struct prefetch;

/* NULL if no thread can be had. */
struct prefetch *prefetch_start(void);

/* Waits for the result and frees the rest. With NULL for `result`, it stops the work instead. */
void prefetch_finish(struct prefetch *prefetch, struct kallsyms *result);
