/*
 * What trace-info says of a machine, as the "# key : value" lines that readers of perf's text know.
 */
#include "formats/text/header.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>

#include "formats/info/features.h"
#include "lib/base/text.h"

#define RULE "# ========\n"

/* A perf.data need not have the wall clock, and perf then takes the time of the file. */
static void put_capture_time(const struct machine *machine, const char *path, struct buffer *out)
{
	time_t seconds = (time_t)(machine->wall_time / NSEC_PER_SEC);
	struct stat status;
	struct tm parts;
	char text[64];

	if (!seconds && path && machine->has_raw_addresses && strcmp(path, "-") != 0 &&
	    !stat(path, &status) && !S_ISFIFO(status.st_mode))
		seconds = status.st_mtime;
	if (seconds && gmtime_r(&seconds, &parts) &&
	    strftime(text, sizeof(text), "%a %b %e %H:%M:%S %Y", &parts))
		buffer_printf(out, "# captured on    : %s\n", text);
}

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

static void put_exclusions(const struct event_attr *attr, struct buffer *out)
{
	/* By their bits among the attr's flags. */
	static const char *const names[] = {
		[4] = "user",
		[5] = "kernel",
		[6] = "hv",
		[7] = "idle",
		[19] = "host",
		[20] = "guest",
		[21] = "callchain_kernel",
		[22] = "callchain_user",
	};

	for (size_t bit = 0; bit < ARRAY_SIZE(names); bit++)
		if (names[bit] && (attr->flags & BIT(bit)))
			buffer_printf(out, ", exclude_%s = 1", names[bit]);
}

static void put_event(const struct event *event, struct buffer *out)
{
	buffer_put_string(out, "# event : name = ");
	text_escape(out, bytes_of_string(event->name), NULL);
	buffer_printf(out, ", type = %" PRIu32 ", config = 0x%" PRIx64 ", %s = %" PRIu64,
		      event->attr.type, event->attr.config,
		      event->attr.flags & EVENT_FREQ ? "sample_freq" : "sample_period",
		      event->attr.period);
	if (event->attr.config1)
		buffer_printf(out, ", config1 = 0x%" PRIx64, event->attr.config1);
	if (event->attr.config2)
		buffer_printf(out, ", config2 = 0x%" PRIx64, event->attr.config2);
	put_exclusions(&event->attr, out);
	vector_for_each(id, &event->ids)
		buffer_printf(out, "%s%" PRIu64, id == event->ids.items ? ", id = { " : ", ", *id);
	buffer_put_string(out, event->ids.count ? " }\n" : "\n");
}

void text_put_header_of(const struct model *model, const char *path, bool all, struct buffer *out)
{
	buffer_put_string(out, RULE);
	vector_for_each(machine, &model->machines) {
		if ((*machine)->host)
			continue;
		put_capture_time(*machine, machine == model->machines.items ? path : NULL, out);
		put_features(*machine, all, out);
		vector_for_each(event, &model->events)
			if ((*event)->machine == *machine)
				put_event(*event, out);
		buffer_put_string(out, RULE);
	}
	buffer_put_string(out, "#\n");
}
