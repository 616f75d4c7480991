/* Runs a pipeline as a shell with pipefail would. */
#pragma once

#include "cmd/front/arguments.h"

/*
 * Waits for all steps, and gives the wait status of the last one that failed, or 0. With `pages`,
 * the output goes through the user's pager.
 */
int pipeline_run(struct pipeline *pipeline, bool pages);
