/* What every format of trace-export offers. */
#pragma once

#include <linux/perf_event.h>

#include "lib/base/sink.h"
#include "lib/binary/find/search.h"
#include "lib/profile/archive.h"
#include "lib/profile/weigher.h"

struct exporter {
	/* Takes each record of the model. The weight is a sample's, as --weight has it. */
	void (*add)(struct exporter *exporter, const struct record *record, uint64_t weight);

	/* Writes the file. It is called only if the input was whole. */
	struct error *(*finish)(struct exporter *exporter, struct sink *sink);
	void (*destroy)(struct exporter *exporter);
};

/* A tracepoint or a probe, which a timeline marks. The fields of trace-span --inside make none. */
static inline bool event_is_hit(const struct event *event)
{
	vector_for_each(field, &event->fields)
		if (!bytes_start_with(bytes_of_string(field->name), "span."))
			return true;
	return event->attr.type == PERF_TYPE_TRACEPOINT;
}

/* Whether it is a file whose name is not that of a library. */
static inline bool object_is_program(const struct object *object)
{
	const char *name = object_basename(object);

	return object->identity.kind == OBJECT_FILE && !strstr(name, ".so.") &&
	       !bytes_end_with(bytes_of_string(name), ".so");
}

/* What an exporter is made with. All of it outlives the exporter. */
struct export_setup {
	struct model *model;
	struct archive *archive; /* of that model; it stays empty unless the exporter adds to it */
	struct sink *sink; /* for a format that writes as it goes */
	struct weigher *weigher; /* knows the name and the unit of the weights */
	const struct search_paths *search;
	const char *binary; /* --binary, or NULL */
	uint64_t interval; /* in which a table adds samples up, in nanoseconds; 0 keeps each */
	uint64_t start; /* the time of day at which a recording with no wall clock began, or 0 */
};

typedef struct error *exporter_factory(const struct export_setup *setup,
				       struct exporter **exporter);
