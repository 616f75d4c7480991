/* The header of a perf.data in file mode, and the sections that it points to. */
#pragma once

#include "formats/perf/session.h"

struct perf_data_section {
	uint64_t start, end;
	struct error *damage; /* owned; to report once the records that are whole have been read */
};

/* Adds the file's events and features to the session, and finds its records. */
MUST_CHECK struct error *perf_read_file_header(struct perf_session *session, struct bytes file,
					       struct perf_data_section *data);

/*
 * If the header is that of a later file of perf record --switch-output, has the session go on with
 * the machine and events of the earlier files, whose mappings it does not repeat.
 */
bool perf_continue_series(struct perf_session *session);
