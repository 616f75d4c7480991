/* The events of spans. */
#include "lib/span/event.h"

#include <linux/perf_event.h>

/* A span has a period, whatever the opening sample had. */
static void copy_attr(struct event *event, const struct event *opening)
{
	AUTO_BUFFER struct buffer attr = {};

	buffer_put_bytes(&attr, opening->attr_bytes);
	if (attr.size < PERF_ATTR_SIZE_VER0)
		buffer_fill(&attr, 0, PERF_ATTR_SIZE_VER0 - attr.size);
	store_le64(attr.data + offsetof(struct perf_event_attr, sample_type),
		   opening->attr.sample_type | PERF_SAMPLE_PERIOD);
	event_set_attr(event, buffer_view(&attr));
}

struct event *span_event_add(struct model *model, const struct event *opening,
			     const struct event_field *outcome)
{
	struct event *event = model_add_event(model, opening->machine);
	struct event_field duration = { .place = FIELD_IN_ADDED, .size = sizeof(uint64_t) };
	uint32_t shift = duration.size + (outcome ? outcome->size : 0);

	event_set_name(event, bytes_of_string(opening->name));
	copy_attr(event, opening);
	event->format = opening->format ? xstrdup(opening->format) : NULL;
	vector_for_each(field, &opening->fields) {
		struct event_field copy = *field;

		copy.offset += copy.place == FIELD_IN_ADDED ? shift : 0;
		event_add_field(event, bytes_of_string(field->name), copy);
	}
	event_add_field(event, bytes_of_string(SPAN_DURATION), duration);
	if (outcome)
		event_add_field(event, bytes_of_string(outcome->name),
				(struct event_field){ .type = outcome->type,
						      .place = FIELD_IN_ADDED,
						      .offset = duration.size,
						      .size = outcome->size });
	return event;
}
