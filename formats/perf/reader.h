/* Reads perf.data, in file or pipe mode, and gives its records in time order. */
#pragma once

#include "formats/reader.h"

/* Whether input that starts so is a perf.data, or one that was cut inside its magic. */
bool perf_recognize(struct bytes start);

/* Reads the header. The source stays the caller's. */
MUST_CHECK struct error *perf_reader_create(struct model *model, struct source *source,
					    struct reader **reader);
