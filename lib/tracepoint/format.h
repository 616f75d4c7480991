/* The text of a tracefs format file, which lays out the payload of a tracepoint or probe. */
#pragma once

#include "lib/model/event.h"

/*
 * Keeps the text as event->format, and gives the event a typed field for each that it lists,
 * other than the common_ ones. A line that makes no sense is left out.
 */
void tracepoint_set_format(struct event *event, struct bytes format);

/* What follows a key such as "name:", "ID:" or "print fmt:" on its line. Empty if none has it. */
struct bytes tracepoint_format_value(struct bytes format, const char *key);

/* The number that attr.config has for this tracepoint. False if the text lacks it. */
bool tracepoint_format_id(struct bytes format, uint64_t *id);

/* The size of a C type as formats spell it. 0 unless it is an integer type that we know. */
uint32_t tracepoint_type_size(struct bytes type, const struct machine *machine);
