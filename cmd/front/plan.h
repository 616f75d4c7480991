/* Decides which steps a pipeline needs. */
#pragma once

#include "cmd/front/arguments.h"

#define DEFAULT_STREAM "perf.trace"

/* Marks the steps that are used, and completes their arguments. Files are looked into for that. */
MUST_CHECK struct error *pipeline_plan(struct pipeline *pipeline);
