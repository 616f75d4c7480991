/* The tracks of a Firefox profile. */
#include "formats/firefox/tracks.h"

#include <inttypes.h>

#include "formats/firefox/columns.h"
#include "formats/json/json.h"

void track_deinit(struct track *track)
{
	vector_deinit(&track->samples);
	vector_deinit(&track->markers);
}

static int by_time(const void *a, const void *b)
{
	const struct track_sample *left = a, *right = b;
	int order = compare(left->time, right->time);

	if (!order)
		order = compare(left->stack, right->stack);
	return order ? order : compare(left->weight, right->weight);
}

static void put_weights(const struct track *track, struct sink *sink)
{
	bool is_time = track->is_weighed && track->unit == UNIT_NANOSECONDS;

	json_string(&sink->buffer, "weightType", is_time ? "tracing-ms" : "samples");
	if (!track->is_weighed) {
		buffer_put_string(&sink->buffer, ",\"weight\":null");
		return;
	}
	json_open(&sink->buffer, "weight", '[');
	for (size_t i = 0; i < track->samples.count; i++) {
		if (is_time)
			put_milliseconds(column_next(sink, i), track->samples.items[i].weight);
		else
			buffer_put_decimal(column_next(sink, i), track->samples.items[i].weight, 0);
	}
	buffer_put_byte(&sink->buffer, ']');
}

static void put_samples(struct track *track, uint64_t start, struct sink *sink)
{
	static const struct column columns[] = {
		COLUMN("threadCPUDelta", COLUMN_NUMBER, struct track_sample, cpu_microseconds),
		COLUMN("stack", COLUMN_ROW_OR_NULL, struct track_sample, stack),
		{},
	};
	bool has_cpu_time = track->samples.count && track->samples.items[0].cpu_microseconds;

	vector_sort(&track->samples, by_time);
	columns_open(sink, "samples", ROWS_OF_VECTOR(&track->samples), columns + !has_cpu_time);
	json_open(&sink->buffer, "time", '[');
	for (size_t i = 0; i < track->samples.count; i++)
		put_milliseconds(column_next(sink, i), track->samples.items[i].time - start);
	buffer_put_byte(&sink->buffer, ']');
	put_weights(track, sink);
	buffer_put_byte(&sink->buffer, '}');
}

/* The profiler takes equal IDs for one thread or process, so a second one gets a suffix. */
static void put_ids(const struct track_key *key, uint32_t first_machine, struct buffer *out)
{
	AUTO_FREE char *machine = key->machine == first_machine ?
					  xstrdup("") :
					  xasprintf(".%" PRIu32, key->machine);

	buffer_printf(out, ",\"pid\":\"%" PRId32 "%s\"", key->pid, machine);
	if (key->event)
		buffer_printf(out, ",\"tid\":\"%" PRId32 "%s-%" PRIu32 "\"", key->tid, machine,
			      key->event);
	else if (*machine)
		buffer_printf(out, ",\"tid\":\"%" PRId32 "%s\"", key->tid, machine);
	else
		json_signed(out, "tid", key->tid);
}

void track_put(struct track *track, const struct track_context *context, struct sink *sink)
{
	const struct track_key *key = &track->key;
	struct buffer *out = &sink->buffer;
	AUTO_BUFFER struct buffer name = {};

	buffer_put_bytes(&name, strings_get(context->strings, track->name));
	if (key->event)
		buffer_printf(&name, " (%s)", strings_text(context->strings, key->event));
	json_open(out, NULL, '{');
	json_bytes(out, "name", buffer_view(&name));
	json_bytes(out, "processName", strings_get(context->strings, track->process_name));
	json_bool(out, "isMainThread", key->pid == key->tid && !key->event);
	put_ids(key, context->first_machine, out);
	buffer_put_string(out, ",\"processType\":\"default\",\"pausedRanges\":[]"
			       ",\"processStartupTime\":0,\"processShutdownTime\":null"
			       ",\"registerTime\":0,\"unregisterTime\":null");
	json_bool(out, "showMarkersInTimeline", track->markers.count);
	put_samples(track, context->start_time, sink);
	markers_put(context->markers, &track->markers, context->start_time, sink);
	buffer_put_byte(out, '}');
}
