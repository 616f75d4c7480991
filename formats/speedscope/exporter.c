/* speedscope's JSON. Neighbouring samples with one stack are joined, which no view can tell. */
#include "formats/speedscope/exporter.h"

#include <inttypes.h>

#include "formats/json/json.h"
#include "lib/profile/weight.h"

#define SCHEMA "https://www.speedscope.app/file-format-schema.json"

struct stretch {
	uint64_t weight;
	stack_id stack;
};

struct lane {
	struct lane_key {
		uint32_t machine;
		int32_t tid;
		string_id comm, event; /* in speedscope.strings */
	} key;
	bool is_time;
	uint64_t weight;
	VECTOR(struct stretch) stretches;
};

struct shared_frame {
	string_id name, file;
};

struct speedscope {
	struct exporter exporter;
	struct archive *archive;
	struct weigher *weigher;
	TABLE(struct lane) lanes;
	TABLE(struct shared_frame) frames;
	struct strings strings;
	MEMO(string_id) by_location; /* its frames' indexes, the outermost first, as JSON */
};

static string_id intern(struct speedscope *speedscope, const char *text)
{
	return strings_intern(&speedscope->strings, bytes_of_string(text));
}

static void speedscope_add(struct exporter *exporter, const struct record *record, uint64_t weight)
{
	struct speedscope *speedscope = container_of(exporter, struct speedscope, exporter);
	const struct thread *thread = record->thread;

	if (record->type != RECORD_SAMPLE)
		return;

	struct lane_key key = { record->machine->id, thread ? thread->tid : -1,
				intern(speedscope, thread ? thread->comm : "[unknown]") };

	key.event = intern(speedscope, record->event->name);

	uint32_t row = table_intern(&speedscope->lanes, &key);
	struct lane *lane = &speedscope->lanes.rows[row];
	stack_id stack = archive_add(speedscope->archive, &record->sample);

	if (!lane->stretches.count)
		lane->is_time = weigher_unit(speedscope->weigher, record->event) ==
				UNIT_NANOSECONDS;
	if (!lane->stretches.count || vector_last(&lane->stretches).stack != stack)
		vector_push(&lane->stretches, (struct stretch){ .stack = stack });
	weight_add(&vector_last(&lane->stretches).weight, weight);
	weight_add(&lane->weight, weight);
}

static string_id list_indexes(struct speedscope *speedscope, const struct location *location)
{
	const struct model *kept = &speedscope->archive->kept;
	VECTOR(uint32_t) rows = {};
	AUTO_BUFFER struct buffer list = {};

	location_for_each_source(source, kept, location) {
		struct shared_frame frame = { strings_intern(&speedscope->strings,
							     archive_name(speedscope->archive,
									  location, &source)) };

		frame.file = intern(speedscope, model_text(kept, source.file));
		vector_push(&rows, table_intern(&speedscope->frames, &frame));
	}
	while (rows.count)
		json_unsigned(&list, NULL, vector_pop(&rows) - 1);
	vector_deinit(&rows);
	return strings_intern(&speedscope->strings, buffer_view(&list));
}

/* A sample without an address still has a frame, or speedscope would drop its weight. */
static void put_stack(struct speedscope *speedscope, stack_id stack, struct buffer *out)
{
	struct archive *archive = speedscope->archive;

	archive_list_frames(archive, stack);
	if (!stack)
		vector_push(&archive->frames, 0);
	json_open(out, NULL, '[');
	vector_for_each(frame, &archive->frames) {
		location_id location = model_frame(&archive->kept, *frame)->location;
		string_id *indexes = memo_at(&speedscope->by_location, 0, location);

		if (!*indexes)
			*indexes = list_indexes(speedscope,
						model_location(&archive->kept, location));
		json_next(out, NULL);
		buffer_put_bytes(out, strings_get(&speedscope->strings, *indexes));
	}
	buffer_put_byte(out, ']');
}

static void put_lane(struct speedscope *speedscope, const struct lane *lane, struct sink *sink)
{
	struct buffer *out = &sink->buffer;
	AUTO_FREE char *name =
		xasprintf("%s %" PRId32 " (%s)", strings_text(&speedscope->strings, lane->key.comm),
			  lane->key.tid, strings_text(&speedscope->strings, lane->key.event));

	json_open(out, NULL, '{');
	json_string(out, "type", "sampled");
	json_string(out, "name", name);
	json_string(out, "unit", lane->is_time ? "nanoseconds" : "none");
	json_unsigned(out, "startValue", 0);
	json_unsigned(out, "endValue", lane->weight);
	json_open(out, "weights", '[');
	vector_for_each(stretch, &lane->stretches)
		json_unsigned(out, NULL, stretch->weight);
	buffer_put_byte(out, ']');
	json_open(out, "samples", '[');
	vector_for_each(stretch, &lane->stretches) {
		/* The sink may be emptied only where no comma is due. */
		buffer_put_string(out, stretch == lane->stretches.items ? "\n" : ",\n");
		sink_poll(sink);
		put_stack(speedscope, stretch->stack, out);
	}
	buffer_put_string(out, "]}");
}

static struct error *speedscope_finish(struct exporter *exporter, struct sink *sink)
{
	struct speedscope *speedscope = container_of(exporter, struct speedscope, exporter);
	const struct lane *lanes = speedscope->lanes.rows;
	struct buffer *out = &sink->buffer;
	uint32_t heaviest = 1;

	json_open(out, NULL, '{');
	json_string(out, "$schema", SCHEMA);
	json_string(out, "exporter", "tracepipe");
	json_open(out, "profiles", '[');
	for (uint32_t row = 1; row <= speedscope->lanes.count; row++) {
		put_lane(speedscope, &lanes[row], sink);
		heaviest = lanes[row].weight > lanes[heaviest].weight ? row : heaviest;
	}
	buffer_put_byte(out, ']');
	json_unsigned(out, "activeProfileIndex", heaviest - 1);
	json_open(out, "shared", '{');
	json_open(out, "frames", '[');
	for (uint32_t row = 1; row <= speedscope->frames.count; row++) {
		const struct shared_frame *frame = &speedscope->frames.rows[row];

		json_open(out, NULL, '{');
		json_bytes(out, "name", strings_get(&speedscope->strings, frame->name));
		if (frame->file)
			json_bytes(out, "file", strings_get(&speedscope->strings, frame->file));
		buffer_put_byte(out, '}');
	}
	buffer_put_string(out, "]}}\n");
	return NULL;
}

static void speedscope_destroy(struct exporter *exporter)
{
	struct speedscope *speedscope = container_of(exporter, struct speedscope, exporter);

	for (uint32_t row = 1; row <= speedscope->lanes.count; row++)
		vector_deinit(&speedscope->lanes.rows[row].stretches);
	table_deinit(&speedscope->lanes);
	table_deinit(&speedscope->frames);
	strings_deinit(&speedscope->strings);
	memo_deinit(&speedscope->by_location);
	free(speedscope);
}

struct error *speedscope_exporter_create(const struct export_setup *setup,
					 struct exporter **exporter)
{
	struct speedscope *speedscope = xnew(struct speedscope);

	speedscope->exporter = (struct exporter){ speedscope_add, speedscope_finish,
						  speedscope_destroy };
	speedscope->archive = setup->archive;
	speedscope->weigher = setup->weigher;
	*exporter = &speedscope->exporter;
	return NULL;
}
