/*
 * What trace-info says of a machine, as the "# key : value" lines that readers of perf's text know.
 */
#include "formats/text/header.h"

#include <inttypes.h>

#include "formats/info/features.h"
#include "lib/base/text.h"

#define RULE "# ========\n"

static void put_features(const struct machine *machine, bool all, struct buffer *out)
{
	AUTO_BUFFER struct buffer text = {};
	struct outline outline = { .out = &text };
	struct bytes line;

	outline_text(&outline, "hostname", machine->hostname);
	outline_text(&outline, "os release", machine->release);
	outline_text(&outline, "arch", machine->arch_name);
	info_put_features(&outline, machine, all);
	for (struct bytes rest = buffer_view(&text); text_next_line(&rest, &line);) {
		const uint8_t *colon = memchr(line.data, ':', line.size);
		size_t key_size = colon ? (size_t)(colon - line.data) : line.size;

		buffer_put_string(out, "# ");
		buffer_put(out, line.data, key_size);
		buffer_put_string(out, colon ? " " : "");
		buffer_put(out, line.data + key_size, line.size - key_size);
		buffer_put_byte(out, '\n');
	}
}

static void put_event(const struct event *event, struct buffer *out)
{
	buffer_put_string(out, "# event : name = ");
	text_escape(out, bytes_of_string(event->name), NULL);
	buffer_printf(out, ", type = %" PRIu32 ", config = 0x%" PRIx64 ", %s = %" PRIu64 "\n",
		      event->attr.type, event->attr.config,
		      event->attr.flags & EVENT_FREQ ? "sample_freq" : "sample_period",
		      event->attr.period);
}

void text_put_header(const struct model *model, bool all, struct buffer *out)
{
	buffer_put_string(out, RULE);
	vector_for_each(machine, &model->machines) {
		if ((*machine)->host)
			continue;
		put_features(*machine, all, out);
		vector_for_each(event, &model->events)
			if ((*event)->machine == *machine)
				put_event(*event, out);
		buffer_put_string(out, RULE);
	}
	buffer_put_string(out, "#\n");
}
