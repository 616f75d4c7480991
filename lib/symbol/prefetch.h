/* Reads the running kernel's symbols in a thread, before it is known whether they are needed. */
#pragma once

#include "lib/binary/find/finder.h"
#include "lib/binary/kallsyms.h"

struct prefetch;

/* NULL if no thread is spare. */
struct prefetch *prefetch_start(struct finder *finder);

/* Waits for what kallsyms_read_running() gives, and frees the rest. */
MUST_CHECK struct error *prefetch_finish(struct prefetch *prefetch, struct kallsyms *result);

/* Stops the work instead. It may be NULL. */
void prefetch_cancel(struct prefetch *prefetch);
