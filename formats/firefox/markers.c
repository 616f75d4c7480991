/*
 * The markers of a Firefox profile. The profiler gives some keys and types a meaning of its own, so
 * ours are numbered, and a name from the recording is only ever a label.
 */
#include "formats/firefox/markers.h"

#include <inttypes.h>

#include "formats/firefox/columns.h"
#include "formats/json/json.h"
#include "lib/base/text.h"

void markers_deinit(struct markers *markers)
{
	strings_deinit(&markers->schemas);
	buffer_deinit(&markers->values);
	buffer_deinit(&markers->names);
}

void markers_annotate(struct markers *markers, const char *name, struct bytes text)
{
	buffer_put(&markers->names, name, strlen(name) + 1);
	buffer_put_string(&markers->values, ",\"v");
	buffer_put_decimal(&markers->values, markers->count++, 0);
	buffer_put_string(&markers->values, "\":");
	json_put_string(&markers->values, text);
}

void markers_add(struct markers *markers, struct marker_list *list, struct marker marker)
{
	marker.schema = strings_intern(&markers->schemas, buffer_view(&markers->names));
	marker.values_start = markers->start;
	marker.values_size = markers->values.size - markers->start;
	vector_push(list, marker);
	markers->start = markers->values.size;
	markers->names.size = 0;
	markers->count = 0;
}

static void put_data(const struct markers *markers, const struct marker *marker, struct buffer *out)
{
	buffer_put_string(out, "{\"type\":\"tracepipe");
	buffer_put_decimal(out, marker->schema, 0);
	buffer_put_byte(out, '"');
	if (marker->values_size)
		buffer_put(out, markers->values.data + marker->values_start, marker->values_size);
	if (marker->stack) {
		json_open(out, "cause", '{');
		json_unsigned(out, "stack", marker->stack - 1);
		buffer_put_byte(out, '}');
	}
	buffer_put_byte(out, '}');
}

void markers_put(const struct markers *markers, const struct marker_list *list, uint64_t start,
		 struct sink *sink)
{
	static const struct column columns[] = {
		COLUMN("name", COLUMN_NUMBER, struct marker, name),
		COLUMN("category", COLUMN_NUMBER, struct marker, category),
		COLUMN("phase", COLUMN_NUMBER, struct marker, is_interval),
		{},
	};
	const struct marker *items = list->items;

	columns_open(sink, "markers", ROWS_OF_VECTOR(list), columns);
	buffer_put_string(&sink->buffer, ",\"startTime\":[");
	for (size_t i = 0; i < list->count; i++)
		put_milliseconds(column_next(sink, i), items[i].time - start);
	buffer_put_string(&sink->buffer, "],\"endTime\":[");
	for (size_t i = 0; i < list->count; i++)
		put_milliseconds(column_next(sink, i), items[i].time - start + items[i].duration);
	buffer_put_string(&sink->buffer, "],\"data\":[");
	for (size_t i = 0; i < list->count; i++)
		put_data(markers, &items[i], column_next(sink, i));
	buffer_put_string(&sink->buffer, "]}");
}

/* In a label, braces would ask for a value. */
static void put_schema(struct buffer *out, string_id id, struct bytes names)
{
	AUTO_FREE char *type = xasprintf("tracepipe%" PRIu32, id);
	AUTO_BUFFER struct buffer label = {};
	uint32_t count = 0;

	json_open(out, NULL, '{');
	json_string(out, "name", type);
	buffer_put_string(out, ",\"display\":[\"marker-chart\",\"marker-table\"]");
	json_open(out, "fields", '[');
	for (size_t at = 0; at < names.size; at += strlen((const char *)names.data + at) + 1) {
		struct bytes name = bytes_of_string((const char *)names.data + at);
		AUTO_FREE char *key = xasprintf("v%" PRIu32, count++);

		json_open(out, NULL, '{');
		json_string(out, "key", key);
		json_bytes(out, "label", name);
		json_string(out, "format", "string");
		buffer_put_byte(out, '}');
		buffer_put_string(&label, at ? " " : "");
		text_escape(&label, name, "{}");
		buffer_printf(&label, "={marker.data.%s}", key);
	}
	buffer_put_byte(out, ']');
	if (label.size) {
		json_bytes(out, "tableLabel", buffer_view(&label));
		json_bytes(out, "chartLabel", buffer_view(&label));
	}
	buffer_put_byte(out, '}');
}

void markers_put_schemas(const struct markers *markers, struct buffer *out)
{
	json_open(out, "markerSchema", '[');
	for (string_id id = 0; id <= strings_count(&markers->schemas); id++)
		put_schema(out, id, strings_get(&markers->schemas, id));
	buffer_put_byte(out, ']');
}
