/* Writes records as a perf.data: in file mode if the sink can seek, and else in pipe mode. */
#pragma once

#include "lib/base/sink.h"
#include "lib/model/model.h"

struct perf_writer;

/* What the format cannot hold raises notices in the model. */
struct perf_writer *perf_writer_create(struct model *model, struct sink *sink);
void perf_writer_destroy(struct perf_writer *writer);

void perf_write(struct perf_writer *writer, const struct record *record);

/* Unless it is `whole`, the output ends in a way that tells its reader so. */
MUST_CHECK struct error *perf_writer_finish(struct perf_writer *writer, bool whole);
