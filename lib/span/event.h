/* The events of spans: samples whose period is a time in nanoseconds, with fields that say so. */
#pragma once

#include "lib/model/model.h"

#define SPAN_DURATION "duration_ns"
#define SPAN_RETURN_VALUE "retval"

static inline bool event_is_span(const struct event *event)
{
	const struct event_field *field = event_find_field(event, SPAN_DURATION);

	return field && field->place == FIELD_IN_ADDED;
}

/* False for what the kernel adds to every tracepoint or probe, as common_pid or __probe_ip. */
static inline bool field_is_telling(const struct event_field *field)
{
	struct bytes name = bytes_of_string(field->name);

	return !bytes_start_with(name, "common_") && !bytes_start_with(name, "__");
}
