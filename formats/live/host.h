/* Facts about the machine that we run on, as the header features of perf.data. */
#pragma once

#include "formats/perf/session.h"

/* `arguments` are the recorder's, each with a NUL after it. */
void host_add_features(struct perf_session *session, struct bytes arguments);

/* Ties the monotonic clock, which the recording must use, to the time of day. */
void host_add_clock(struct perf_session *session);
