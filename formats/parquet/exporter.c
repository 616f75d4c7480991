/* Adds samples up into rows, and writes those whenever they fill a row group. */
#include "formats/parquet/exporter.h"

#include "formats/parquet/notes.h"
#include "formats/parquet/rows.h"
#include "lib/base/text.h"
#include "lib/field/wall_time.h"

/* A group ends between two intervals once it has the first count, and anywhere at a limit. */
#define ROWS_WANTED 100000
#define ROWS_MAX 500000
#define NODES_MAX 1000000
#define TEXT_SIZE_MAX MIB(16)

/* The columns that are fields of a sample, and so are spelled as in a report. */
static const char *const field_names[DICTIONARY_COUNT] = {
	[DICTIONARY_SYM] = "sym",
	[DICTIONARY_BUILD_ID] = "build_id",
	[DICTIONARY_EXE_BUILD_ID] = "exe_build_id",
};

struct known_thread {
	uint32_t process;
	uint64_t comm_stamp;
	struct build_id exe_build_id;
};

/* The numbers that things of the model have in the open row group. */
struct known {
	MEMO(uint32_t) sources; /* by event */
	MEMO(struct known_thread) threads;
	MEMO(uint32_t) places; /* by location */
	MEMO(string_id) functions;
	MEMO(struct row_place) objects; /* each has the `sym` that was seen last */
	string_id stack_ends[STACK_END_COUNT + 1];
};

struct parquet_exporter {
	struct exporter base;
	struct export_setup setup;
	struct parquet_file file;
	struct rows rows;
	struct known known;
	size_t text_size; /* of the dictionaries */
	struct time_span span;
	uint64_t interval_start; /* of the last sample, in nanoseconds */
	MEMO(struct clock_origin {
		bool is_known;
		uint64_t time;
	}) origins; /* by machine: its first sample, which was at setup.start */
	bool lacks_times;
	struct field fields[DICTIONARY_COUNT];
	struct buffer escaped;
};

/* Readers refuse a string that is not UTF-8, so each is escaped as for a terminal. */
static string_id intern(struct parquet_exporter *self, enum dictionary column, struct bytes text)
{
	struct strings *dictionary = &self->rows.dictionaries[column];
	size_t before = dictionary->size;

	self->escaped.size = 0;
	text_escape(&self->escaped, text, NULL);

	string_id id = strings_intern(dictionary, buffer_view(&self->escaped));

	self->text_size += dictionary->size - before;
	return id;
}

static string_id intern_string(struct parquet_exporter *self, enum dictionary column,
			       const char *text)
{
	return intern(self, column, bytes_of_string(text));
}

static string_id intern_field(struct parquet_exporter *self, enum dictionary column,
			      const struct record *record)
{
	struct value value = {};

	field_read(&self->fields[column], self->setup.model, record, &value);
	return intern(self, column, value.text);
}

static string_id intern_labels(struct parquet_exporter *self, const struct labels *labels)
{
	string_id ids[2 * LABELS_MAX];

	for (size_t i = 0; i < labels->count; i++) {
		ids[i] = intern_string(self, DICTIONARY_LABEL_KEY, labels->items[i].key);
		ids[labels->count + i] = intern_string(self, DICTIONARY_LABEL_VALUE,
						       labels->items[i].value);
	}
	return strings_intern(&self->rows.label_sets,
			      bytes_of(ids, 2 * labels->count * sizeof(*ids)));
}

/* Other weights than the period get another name, so that no query adds them to periods. */
static string_id intern_event(struct parquet_exporter *self, const struct event *event)
{
	if (self->setup.weigher->by == WEIGH_PERIOD)
		return intern_string(self, DICTIONARY_EVENT, event->name);

	AUTO_FREE char *name = xasprintf("%s by %s", event->name,
					 weigher_name(self->setup.weigher));

	return intern_string(self, DICTIONARY_EVENT, name);
}

static uint32_t source_of(struct parquet_exporter *self, const struct record *record)
{
	uint32_t *known = memo_at(&self->known.sources, 0, record->event->id);

	if (unlikely(!*known)) {
		const struct machine *host = machine_host(record->event->machine);
		struct row_source source = { .event = intern_event(self, record->event) };

		source.host = intern_string(self, DICTIONARY_HOST, host->hostname);
		source.labels = intern_labels(self, &host->labels);
		*known = table_intern(&self->rows.sources, &source);
	}
	return *known;
}

static uint32_t intern_process(struct parquet_exporter *self, const struct record *record)
{
	const struct thread *thread = record->thread;
	struct row_process process = { thread ? thread->pid : ROW_NO_PID };

	if (thread || !event_is_folded(record->event))
		process.comm = intern_string(self, DICTIONARY_COMM,
					     thread && *thread->comm ? thread->comm : UNKNOWN_NAME);
	process.exe_build_id = intern_field(self, DICTIONARY_EXE_BUILD_ID, record);
	return table_intern(&self->rows.processes, &process);
}

static uint32_t process_of(struct parquet_exporter *self, const struct record *record)
{
	const struct thread *thread = record->thread;

	if (!thread)
		return intern_process(self, record);

	const struct build_id *build = &thread->leader->exe_build_id;
	struct known_thread *known = memo_at(&self->known.threads, self->setup.model->epoch,
					     thread->id);

	if (unlikely(!known->process || known->comm_stamp != thread->comm_stamp ||
		     memcmp(&known->exe_build_id, build, sizeof(*build)) != 0))
		*known = (struct known_thread){ intern_process(self, record), thread->comm_stamp,
						*build };
	return known->process;
}

static uint32_t intern_place(struct parquet_exporter *self, const struct record *record,
			     const struct location *location)
{
	const struct model *model = self->setup.model;
	const struct object *object = model_object(model, location->key.object);
	struct row_place *place = memo_at(&self->known.objects, model->epoch, location->key.object);
	string_id *sym = memo_at(&self->known.functions, model->epoch, location->names.function);

	if (!place->dso) {
		place->dso = intern_string(self, DICTIONARY_DSO,
					   object ? object_basename(object) : UNKNOWN_NAME);
		place->build_id = intern_field(self, DICTIONARY_BUILD_ID, record);
	}
	if (!*sym || !location_symbol(model, location))
		*sym = intern_field(self, DICTIONARY_SYM, record);
	place->sym = *sym;
	return table_intern(&self->rows.places, place);
}

static uint32_t place_of(struct parquet_exporter *self, const struct record *record)
{
	const struct model *model = self->setup.model;
	location_id location = model_frame(model, sample_frame(model, &record->sample))->location;
	uint32_t *known = memo_at(&self->known.places, model->epoch, location);

	if (unlikely(!*known))
		*known = intern_place(self, record, model_location(model, location));
	return *known;
}

static string_id stack_end_of(struct parquet_exporter *self, enum stack_end end)
{
	string_id *known = &self->known.stack_ends[min(end, STACK_END_COUNT)];

	if (unlikely(end && !*known))
		*known = intern_string(self, DICTIONARY_STACK_END, stack_end_name(end));
	return *known;
}

/* The start of the sample's interval. */
static int64_t time_of(struct parquet_exporter *self, const struct record *record)
{
	uint64_t time, interval = self->setup.interval;

	if (unlikely(!wall_time_of(record, &time))) {
		struct clock_origin *origin = memo_at(&self->origins, 0,
						      machine_host(record->machine)->id);

		if (!self->setup.start) {
			self->lacks_times = true;
			return PARQUET_NULL;
		}
		if (record->has_time && !origin->is_known)
			*origin = (struct clock_origin){ true, record->time };
		time = self->setup.start + (record->has_time ? record->time - origin->time : 0);
	}
	if (unlikely(time - self->interval_start >= interval))
		self->interval_start = interval ? time - time % interval : time;

	int64_t microseconds = (int64_t)(self->interval_start / 1000);

	self->span.earliest = min(self->span.earliest, microseconds);
	self->span.latest = max(self->span.latest, microseconds);
	return microseconds;
}

static void clear_group(struct parquet_exporter *self)
{
	rows_deinit(&self->rows);
	memo_deinit(&self->known.sources);
	memo_deinit(&self->known.threads);
	memo_deinit(&self->known.places);
	memo_deinit(&self->known.functions);
	memo_deinit(&self->known.objects);
	self->rows = (struct rows){};
	self->known = (struct known){};
	self->text_size = 0;
}

static bool group_ends_before(const struct parquet_exporter *self, int64_t time)
{
	const struct rows *rows = &self->rows;
	uint32_t count = rows->keys.count;

	return (count >= ROWS_WANTED && time != rows_context(rows, count)->time) ||
	       count >= ROWS_MAX || rows->stacks.nodes.count >= NODES_MAX ||
	       self->text_size + rows->label_sets.size + rows->stacks.names.size >= TEXT_SIZE_MAX;
}

static void add(struct exporter *exporter, const struct record *record, uint64_t weight)
{
	struct parquet_exporter *self = container_of(exporter, struct parquet_exporter, base);
	struct rows *rows = &self->rows;

	if (record->type != RECORD_SAMPLE)
		return;
	if (record->has_time) {
		self->span.first_sample = self->span.first_sample ? self->span.first_sample :
								    record->time;
		self->span.last_sample = record->time;
	}

	struct row_context context = { time_of(self, record) };
	struct row_key key = {};

	if (unlikely(group_ends_before(self, context.time))) {
		rows_write(rows, &self->file);
		clear_group(self);
	}
	context.source = source_of(self, record);
	context.process = process_of(self, record);
	key.place = place_of(self, record);
	key.stack = calltree_find_stack(&rows->stacks, self->setup.model, &record->sample);
	key.stack_end = stack_end_of(self, record->sample.stack_end);
	rows_add(rows, context, key, weight, !self->setup.interval);
}

static struct error *finish(struct exporter *exporter, struct sink *sink)
{
	struct parquet_exporter *self = container_of(exporter, struct parquet_exporter, base);
	struct notices *notices = &self->setup.model->notices;

	if (self->rows.keys.count)
		rows_write(&self->rows, &self->file);
	parquet_add_notes(&self->file, notices, self->setup.interval, self->span);
	parquet_file_finish(&self->file);
	if (self->lacks_times)
		notices_raise(notices, NOTICE_WARNING, "time",
			      "null where a recording has no wall clock; give --start TIME, or "
			      "record with trace-record or perf record -k mono");
	return NULL;
}

static void destroy(struct exporter *exporter)
{
	struct parquet_exporter *self = container_of(exporter, struct parquet_exporter, base);

	clear_group(self);
	parquet_file_deinit(&self->file);
	memo_deinit(&self->origins);
	for (enum dictionary column = 0; column < DICTIONARY_COUNT; column++)
		field_deinit(&self->fields[column]);
	buffer_deinit(&self->escaped);
	free(self);
}

struct error *parquet_exporter_create(const struct export_setup *setup, struct exporter **exporter)
{
	struct parquet_exporter *self = xnew(struct parquet_exporter);

	self->base = (struct exporter){ add, finish, destroy };
	self->setup = *setup;
	self->span = (struct time_span){ INT64_MAX, 0 };
	parquet_file_init(&self->file, setup->sink, rows_schema);
	for (enum dictionary column = 0; column < DICTIONARY_COUNT; column++) {
		const char *name = field_names[column];
		struct error *error =
			name ? field_parse(&self->fields[column], bytes_of_string(name)) : NULL;

		assert(!error);
		error_free(error);
	}
	*exporter = &self->base;
	return NULL;
}
