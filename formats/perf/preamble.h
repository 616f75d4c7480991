/* Records that describe the recording itself. In pipe mode they are all the header there is. */
#pragma once

#include "formats/perf/part.h"

/* What became of a record that perf or simpleperf wrote itself. */
enum preamble_result {
	PREAMBLE_TAKEN,
	PREAMBLE_CHANGED, /* taken, and the session has a new event or feature */
	PREAMBLE_PASSED, /* it is for the stream */
};

/* `joined` collects the pieces in which simpleperf writes a long record. */
MUST_CHECK struct error *perf_read_preamble(struct perf_session *session, struct perf_part *part,
					    struct buffer *joined, struct perf_raw raw,
					    enum preamble_result *result);
