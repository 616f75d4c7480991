/* Reads perf.data, in file or pipe mode, and gives its records in time order. */
#pragma once

#include "formats/reader.h"

/* Where the source came from. The caller keeps the strings. */
struct perf_origin {
	const char *name; /* for warnings */
	const char *folder; /* that holds the file; NULL if it has none */
	bool is_folder; /* the folder was named as the recording */
};

/* Whether input that starts so is a perf.data, or one that was cut inside its magic. */
bool perf_recognize(struct bytes start);

/* Reads the header. The source stays the caller's. */
MUST_CHECK struct error *perf_reader_create(struct model *model, struct source *source,
					    struct perf_origin origin, struct reader **reader);
