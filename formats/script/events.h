/* Events for the text of perf script, which gives only their names. */
#pragma once

#include "formats/script/lines.h"
#include "lib/model/model.h"

/* For text that -F has left without the event. */
#define SCRIPT_UNNAMED_EVENT "samples"

/* The event of a first sample. A tracepoint has one field, "text", which is all of sample.raw. */
struct event *script_add_event(struct model *model, struct machine *machine,
			       const struct script_heading *heading, bool has_stacks);
