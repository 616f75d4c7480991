/*
 * Decodes lanes ahead of their reader, on several threads. The work is cut the same way whatever
 * their number, so the steps are the same too.
 */
#pragma once

#include "lib/base/pool.h"
#include "lib/hwtrace/decoder.h"

struct jobs;

/* Takes the pool's spare threads. The caller's own decodes whenever it would wait. */
struct jobs *jobs_create(const struct trace *trace, struct pool *pool);
void jobs_destroy(struct jobs *jobs);

/* The next steps of a lane, or NULL at its end. They last until the next call for that lane. */
const struct batch *jobs_next(struct jobs *jobs, size_t lane);
