/* The "tracing data" of a recording: the formats of its tracepoints, in trace-cmd's layout. */
#pragma once

#include "lib/model/model.h"
#include "lib/tracepoint/text.h"

/* Gives a tracepoint event its format and fields, and a name if it has none. */
void perf_tracing_describe(struct event *event);

/* What the machine's tracing data says of its kernel. The strings point into the feature. */
struct tracepoint_kernel perf_tracing_kernel(const struct machine *machine);

/* Appends tracing data for the model's tracepoints, or nothing if it has none. */
void perf_tracing_put(const struct model *model, const struct machine *machine, struct buffer *out);
