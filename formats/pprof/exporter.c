/* A profile for pprof. A location is a frame of the archive, and each event has two values. */
#include "formats/pprof/exporter.h"

#include <inttypes.h>
#define ZLIB_CONST
#include <zlib.h>

#include "formats/protobuf.h"
#include "lib/field/wall_time.h"
#include "lib/profile/tally.h"

#define GZIP_WINDOW_BITS (15 + 16)
#define GZIP_LEVEL 3
#define GZIP_MEMORY_LEVEL 8
#define GZIP_CHUNK KIB(64)

/* The field numbers of profile.proto. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_TIME = 9,
	PROFILE_DURATION,
	PROFILE_PERIOD_TYPE,
	PROFILE_PERIOD,
	PROFILE_COMMENT,
	PROFILE_DEFAULT_TYPE,
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { STACK_LOCATIONS = 1, STACK_VALUES, STACK_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT, LABEL_NUMBER };
enum {
	MAPPING_ID = 1,
	MAPPING_START,
	MAPPING_LIMIT,
	MAPPING_OFFSET,
	MAPPING_FILE,
	MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS,
	MAPPING_HAS_FILES,
	MAPPING_HAS_LINES,
	MAPPING_HAS_INLINES,
};
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4, FUNCTION_FIRST_LINE };

struct pprof_mapping {
	struct mapping_key {
		uint64_t start, end, offset;
		uint64_t object;
	} key;
	bool has_functions, has_lines;
};

struct label_numbers {
	string_id comm;
	int32_t pid, tid;
	string_id given; /* the user's labels, in pprof.given_labels */
};

struct pprof_function {
	string_id name, file;
	uint32_t first_line;
	uint32_t zero;
};

struct pprof {
	struct exporter exporter;
	struct archive *archive;
	struct weigher *weigher;
	struct tally tally; /* of the archive's stacks; a context is a number of `labels` */
	TABLE(struct label_numbers) labels;
	struct strings given_labels; /* each the encoded labels of some machine */
	MEMO(string_id) by_machine; /* its number there, plus 1 */
	TABLE(struct pprof_mapping) mappings;
	VECTOR(uint32_t) frame_mappings; /* by frame - 1 */
	TABLE(struct pprof_function) functions;
	struct strings strings;
	uint64_t first_time, last_time, wall_time;
	struct buffer out;
};

static string_id intern(struct pprof *pprof, const char *text)
{
	return strings_intern(&pprof->strings, bytes_of_string(text));
}

/* The mapping that holds a frame now. If it is gone, as after a long span, one is made up. */
static uint32_t find_mapping(struct pprof *pprof, const struct record *record, frame_id id)
{
	const struct frame *frame = model_frame(&pprof->archive->kept, id);
	const struct location *location = model_frame_location(&pprof->archive->kept, id);
	uint64_t address = frame->address - frame->is_return;
	const struct mapping *mapping = space_find(
		model_space(pprof->archive->live, record->machine, record->thread, frame->mode),
		address);
	struct mapping_key key = { address, address + 1, location->key.offset,
				   location->key.object };

	if (!key.object)
		return 0;
	if (mapping && mapping_offset(mapping, address) == key.offset)
		key = (struct mapping_key){ mapping->start, mapping->end, mapping->offset,
					    key.object };

	uint32_t row = table_intern(&pprof->mappings, &key);

	pprof->mappings.rows[row].has_functions |= location->names.level != NAMES_NONE;
	pprof->mappings.rows[row].has_lines |= location->names.scope != 0;
	return row;
}

static void note_time(struct pprof *pprof, const struct record *record)
{
	if (!record->has_time)
		return;
	if (!pprof->last_time || record->time < pprof->first_time) {
		pprof->first_time = record->time;
		if (!wall_time_of(record, &pprof->wall_time))
			pprof->wall_time = 0;
	}
	pprof->last_time = max(pprof->last_time, record->time);
}

static void put_label(struct pprof *pprof, struct buffer *out, const char *key, uint32_t field,
		      int64_t value)
{
	size_t start = protobuf_begin(out, STACK_LABEL);

	protobuf_number(out, LABEL_KEY, intern(pprof, key));
	protobuf_number(out, field, (uint64_t)value);
	buffer_end_blob(out, start);
}

/* A key that pprof would mix up with one of ours is spelled as its field is. */
static string_id given_labels_of(struct pprof *pprof, const struct machine *host)
{
	string_id *known = memo_at(&pprof->by_machine, 0, host->id);
	AUTO_BUFFER struct buffer encoded = {};

	if (*known)
		return *known - 1;
	vector_for_each(label, &host->labels) {
		bool is_ours = !strcmp(label->key, "comm") || !strcmp(label->key, "pid") ||
			       !strcmp(label->key, "tid");
		AUTO_FREE char *key = xasprintf("%s%s", is_ours ? "labels." : "", label->key);

		put_label(pprof, &encoded, key, LABEL_TEXT, intern(pprof, label->value));
	}
	*known = strings_intern(&pprof->given_labels, buffer_view(&encoded)) + 1;
	return *known - 1;
}

static void pprof_add(struct exporter *exporter, const struct record *record, uint64_t weight)
{
	struct pprof *pprof = container_of(exporter, struct pprof, exporter);
	const struct thread *thread = record->thread;
	struct label_numbers labels = {};

	if (record->type != RECORD_SAMPLE)
		return;
	if (thread)
		labels = (struct label_numbers){ intern(pprof, thread->comm), thread->pid,
						 thread->tid };
	labels.given = given_labels_of(pprof, machine_host(record->machine));
	tally_add(&pprof->tally, record,
		  (struct tally_key){ .context = table_intern(&pprof->labels, &labels),
				      .stack = archive_add(pprof->archive, &record->sample) },
		  weight);
	while (pprof->frame_mappings.count < pprof->archive->kept.tables.frames.count)
		vector_push(&pprof->frame_mappings,
			    find_mapping(pprof, record, (frame_id)pprof->frame_mappings.count + 1));
	note_time(pprof, record);
}

static void put_type(struct pprof *pprof, uint32_t field, const char *name, const char *unit)
{
	size_t start = protobuf_begin(&pprof->out, field);

	protobuf_number(&pprof->out, TYPE_NAME, intern(pprof, name));
	protobuf_number(&pprof->out, TYPE_UNIT, intern(pprof, unit));
	buffer_end_blob(&pprof->out, start);
}

static const char *unit_name(struct pprof *pprof, const struct event *event)
{
	return weigher_unit(pprof->weigher, event) == UNIT_NANOSECONDS ? "nanoseconds" : "count";
}

/* go build -pgo looks for the type "samples", so with several events that is the first one's. */
static void put_types(struct pprof *pprof)
{
	size_t count = pprof->tally.events.count;

	vector_for_each(sampled, &pprof->tally.events) {
		const char *event = sampled->first->name, *unit = unit_name(pprof, sampled->first);
		AUTO_FREE char *counted = xasprintf("%s_samples", event);
		AUTO_FREE char *name = pprof->weigher->by == WEIGH_FIELD ?
					       xasprintf("%s_%s", event,
							 weigher_name(pprof->weigher)) :
					       xstrdup(strcmp(event, "samples") ? event : "weight");

		put_type(pprof, PROFILE_SAMPLE_TYPE, count > 1 ? counted : "samples", "count");
		put_type(pprof, PROFILE_SAMPLE_TYPE, name, unit);
		if (sampled != pprof->tally.events.items)
			continue;
		put_type(pprof, PROFILE_PERIOD_TYPE, name, unit);
		protobuf_number(&pprof->out, PROFILE_PERIOD, sampled->weight / sampled->samples);
		protobuf_number(&pprof->out, PROFILE_DEFAULT_TYPE, intern(pprof, name));
	}
	if (count != 1)
		put_type(pprof, PROFILE_SAMPLE_TYPE, "samples", "count");
}

static void put_sample(struct pprof *pprof, const struct tally_entry *entry)
{
	const struct model *kept = &pprof->archive->kept;
	const struct label_numbers *labels = &pprof->labels.rows[entry->key.context];
	struct buffer *out = &pprof->out;
	size_t sample = protobuf_begin(out, PROFILE_SAMPLE);
	size_t list = protobuf_begin(out, STACK_LOCATIONS);

	stack_for_each(id, kept, entry->key.stack)
		buffer_put_varint(out, model_stack(kept, id)->frame);
	buffer_end_blob(out, list);
	list = protobuf_begin(out, STACK_VALUES);
	for (uint32_t event = 1; event <= pprof->tally.events.count; event++) {
		buffer_put_varint(out, event == entry->key.event ? entry->samples : 0);
		buffer_put_varint(out,
				  event == entry->key.event ? min(entry->weight, INT64_MAX) : 0);
	}
	if (pprof->tally.events.count > 1)
		buffer_put_varint(out, entry->key.event == 1 ? entry->samples : 0);
	buffer_end_blob(out, list);
	if (labels->comm) {
		put_label(pprof, out, "comm", LABEL_TEXT, labels->comm);
		put_label(pprof, out, "pid", LABEL_NUMBER, labels->pid);
		put_label(pprof, out, "tid", LABEL_NUMBER, labels->tid);
	}
	buffer_put_bytes(out, strings_get(&pprof->given_labels, labels->given));
	buffer_end_blob(out, sample);
}

static const struct object *object_of(const struct pprof *pprof, uint32_t mapping)
{
	return model_object(&pprof->archive->kept,
			    (object_id)pprof->mappings.rows[mapping].key.object);
}

static void put_mapping(struct pprof *pprof, uint32_t id)
{
	const struct pprof_mapping *mapping = &pprof->mappings.rows[id];
	const struct object *object = object_of(pprof, id);
	AUTO_BUFFER struct buffer build_id = {};
	struct buffer *out = &pprof->out;
	size_t start = protobuf_begin(out, PROFILE_MAPPING);

	buffer_put_hex_bytes(&build_id, build_id_view(&object->identity.build_id));
	protobuf_number(out, MAPPING_ID, id);
	protobuf_number(out, MAPPING_START, mapping->key.start);
	protobuf_number(out, MAPPING_LIMIT, mapping->key.end);
	protobuf_number(out, MAPPING_OFFSET, mapping->key.offset);
	protobuf_number(out, MAPPING_FILE, intern(pprof, object->name));
	protobuf_number(out, MAPPING_BUILD_ID, intern(pprof, buffer_string(&build_id)));
	protobuf_number(out, MAPPING_HAS_FUNCTIONS, mapping->has_functions);
	protobuf_number(out, MAPPING_HAS_FILES, mapping->has_lines);
	protobuf_number(out, MAPPING_HAS_LINES, mapping->has_lines);
	protobuf_number(out, MAPPING_HAS_INLINES, mapping->has_lines);
	buffer_end_blob(out, start);
}

/* pprof takes the first mapping for the program's, so libraries come last. */
static void put_mappings(struct pprof *pprof)
{
	for (uint32_t id = 1; id <= pprof->mappings.count; id++)
		if (object_is_program(object_of(pprof, id)))
			put_mapping(pprof, id);
	for (uint32_t id = 1; id <= pprof->mappings.count; id++)
		if (!object_is_program(object_of(pprof, id)))
			put_mapping(pprof, id);
}

static void put_line(struct pprof *pprof, const struct location *location,
		     const struct source_frame *source, scope_id scope)
{
	struct pprof_function function = {
		.first_line = model_scope(&pprof->archive->kept, scope)->first_line,
	};
	size_t start = protobuf_begin(&pprof->out, LOCATION_LINE);

	function.name = strings_intern(&pprof->strings,
				       archive_name(pprof->archive, location, source));
	function.file = intern(pprof, model_text(&pprof->archive->kept, source->file));
	protobuf_number(&pprof->out, LINE_FUNCTION, table_intern(&pprof->functions, &function));
	protobuf_number(&pprof->out, LINE_NUMBER, source->line);
	buffer_end_blob(&pprof->out, start);
}

/* A location that was never looked up gets no lines, so that pprof names it by itself. */
static void put_location(struct pprof *pprof, frame_id id)
{
	const struct model *kept = &pprof->archive->kept;
	const struct frame *frame = model_frame(kept, id);
	const struct location *location = model_frame_location(kept, id);
	size_t start = protobuf_begin(&pprof->out, PROFILE_LOCATION);

	protobuf_number(&pprof->out, LOCATION_ID, id);
	protobuf_number(&pprof->out, LOCATION_MAPPING, pprof->frame_mappings.items[id - 1]);
	protobuf_number(&pprof->out, LOCATION_ADDRESS, frame->address - frame->is_return);
	if (location->names.level != NAMES_NONE) {
		scope_id scope = location->names.scope;

		location_for_each_source(source, kept, location) {
			put_line(pprof, location, &source, scope);
			scope = source.next;
		}
	}
	buffer_end_blob(&pprof->out, start);
}

/* With a system name equal to its name, pprof would cut a C++ function's template arguments. */
static void put_function(struct pprof *pprof, uint32_t id)
{
	size_t start = protobuf_begin(&pprof->out, PROFILE_FUNCTION);

	protobuf_number(&pprof->out, FUNCTION_ID, id);
	protobuf_number(&pprof->out, FUNCTION_NAME, pprof->functions.rows[id].name);
	protobuf_number(&pprof->out, FUNCTION_FILE, pprof->functions.rows[id].file);
	protobuf_number(&pprof->out, FUNCTION_FIRST_LINE, pprof->functions.rows[id].first_line);
	buffer_end_blob(&pprof->out, start);
}

static void put_comments(struct pprof *pprof)
{
	const struct notices *notices = &pprof->archive->live->notices;

	for (uint32_t row = 1; row <= notices->totals.count; row++) {
		const struct notice_total *total = &notices->totals.rows[row];
		AUTO_FREE char *comment =
			total->key.kind == NOTICE_LOST_EVENTS ?
				xasprintf("lost events: %" PRIu64, total->count) :
				xasprintf("%s: %s",
					  strings_text(&notices->text, total->key.subject),
					  strings_text(&notices->text, total->detail));

		protobuf_number(&pprof->out, PROFILE_COMMENT, intern(pprof, comment));
	}
}

static void put_gzipped(struct sink *sink, struct bytes data)
{
	z_stream stream = { .next_in = data.data };

	if (deflateInit2(&stream, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, GZIP_MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		memory_exhausted();
	for (int status = Z_OK; status == Z_OK; sink_poll(sink)) {
		size_t left = data.size - (size_t)(stream.next_in - data.data);

		stream.avail_in = (uInt)min(left, GZIP_CHUNK);
		stream.next_out = buffer_reserve(&sink->buffer, GZIP_CHUNK);
		stream.avail_out = GZIP_CHUNK;
		status = deflate(&stream, left <= GZIP_CHUNK ? Z_FINISH : Z_NO_FLUSH);
		sink->buffer.size += GZIP_CHUNK - stream.avail_out;
	}
	deflateEnd(&stream);
}

static struct error *pprof_finish(struct exporter *exporter, struct sink *sink)
{
	struct pprof *pprof = container_of(exporter, struct pprof, exporter);

	put_types(pprof);
	for (uint32_t row = 1; row <= pprof->tally.entries.count; row++)
		put_sample(pprof, &pprof->tally.entries.rows[row]);
	put_mappings(pprof);
	for (frame_id id = 1; id <= pprof->frame_mappings.count; id++)
		put_location(pprof, id);
	for (uint32_t id = 1; id <= pprof->functions.count; id++)
		put_function(pprof, id);
	put_comments(pprof);
	protobuf_number(&pprof->out, PROFILE_TIME, pprof->wall_time);
	protobuf_number(&pprof->out, PROFILE_DURATION, pprof->last_time - pprof->first_time);
	for (string_id id = 0; id <= strings_count(&pprof->strings); id++)
		protobuf_text(&pprof->out, PROFILE_STRING, strings_get(&pprof->strings, id));
	put_gzipped(sink, buffer_view(&pprof->out));
	return NULL;
}

static void pprof_destroy(struct exporter *exporter)
{
	struct pprof *pprof = container_of(exporter, struct pprof, exporter);

	tally_deinit(&pprof->tally);
	table_deinit(&pprof->labels);
	strings_deinit(&pprof->given_labels);
	memo_deinit(&pprof->by_machine);
	table_deinit(&pprof->mappings);
	vector_deinit(&pprof->frame_mappings);
	table_deinit(&pprof->functions);
	strings_deinit(&pprof->strings);
	buffer_deinit(&pprof->out);
	free(pprof);
}

struct error *pprof_exporter_create(const struct export_setup *setup, struct exporter **exporter)
{
	struct pprof *pprof = xnew(struct pprof);

	pprof->exporter = (struct exporter){ pprof_add, pprof_finish, pprof_destroy };
	pprof->archive = setup->archive;
	pprof->weigher = setup->weigher;
	*exporter = &pprof->exporter;
	return NULL;
}
