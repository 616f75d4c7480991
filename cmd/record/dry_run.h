/* trace-record --dry-run: what would be asked of the kernel. */
#pragma once

#include "lib/record/counter.h"

/* Appends the event's name, and an indented "member: value" line for each that is not 0. */
void dry_run_describe(const struct counter_request *request, struct buffer *out);
