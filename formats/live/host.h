/* Facts about the machine that we run on, as the header features of perf.data. */
#pragma once

#include "formats/perf/session.h"
#include "lib/record/recorder.h"

/* `arguments` are the recorder's, each with a NUL after it. */
void host_add_features(struct perf_session *session, struct bytes arguments);

/*
 * Ties the recording's clock to the time of day. The kernel's own clock can be read only through
 * `time_conv`, the body of a TIME_CONV record, and is left untied if that is empty.
 */
void host_add_clock(struct perf_session *session, const struct recorder_options *options,
		    struct bytes time_conv);

/* Says which of the session's events form groups, and whether any has branch stacks. */
void host_add_event_features(struct perf_session *session, const struct recorder *recorder);
