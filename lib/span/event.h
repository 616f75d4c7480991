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
