/* What describes the records of a perf.data that we write: events, build IDs and features. */
#include "formats/perf/kinds.h"
#include "formats/perf/tracing.h"
#include "formats/perf/write/state.h"

#define ATTR_SIZE PERF_ATTR_SIZE_VER7 /* the largest that perf 6.1 accepts */
#define ATTR_AT(attr, member) ((attr)->data + offsetof(struct perf_event_attr, member))
#define EXCLUDES_USER_CHAIN BIT(22)
#define DEFER_FLAGS (3 * PERF_ATTR_DEFERS_CHAINS)
#define DUMP_FIELDS ((uint64_t)(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER))
#define FRESH_IDS BIT(48)

static void claim_id(struct perf_writer *writer, struct written_event *written, uint64_t id)
{
	if (!id || table_find(&writer->ids, &id))
		return;

	uint32_t row = table_intern(&writer->ids, &id);

	writer->ids.rows[row].event = (struct event *)written->event;
	vector_push(&written->ids, id);
}

/* Each record names its event first or last. Counter values have become periods. */
static uint64_t initial_sample_type(const struct event *event)
{
	uint64_t type = event->attr.sample_type | PERF_SAMPLE_IDENTIFIER;

	if (!(event->attr.flags & EVENT_FREQ) || (type & PERF_SAMPLE_READ))
		type |= PERF_SAMPLE_PERIOD;
	if (event_is_off_cpu(event) && (type & PERF_SAMPLE_RAW))
		type ^= (~type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_CGROUP)) | PERF_SAMPLE_RAW;
	return type & ~(uint64_t)(PERF_SAMPLE_ID | PERF_SAMPLE_READ);
}

void perf_add_new_events(struct perf_writer *writer)
{
	while (writer->events.count < writer->model->events.count) {
		const struct event *event = writer->model->events.items[writer->events.count];
		struct written_event written = { event, .sample_type = initial_sample_type(event) };

		vector_for_each(id, &event->ids)
			claim_id(writer, &written, *id);
		for (uint64_t id = FRESH_IDS + event->id; !written.ids.count; id += FRESH_IDS)
			claim_id(writer, &written, id);
		vector_push(&writer->events, written);
	}
}

void perf_settle_event(struct perf_writer *writer, struct written_event *written,
		       const struct sample *first)
{
	static const struct {
		enum sample_field field;
		uint64_t type;
	} added[] = {
		{ SAMPLE_IP, PERF_SAMPLE_IP },
		{ SAMPLE_ADDR, PERF_SAMPLE_ADDR },
		{ SAMPLE_PERIOD, PERF_SAMPLE_PERIOD },
		{ SAMPLE_STACK, PERF_SAMPLE_CALLCHAIN },
		{ SAMPLE_BRANCHES, PERF_SAMPLE_BRANCH_STACK },
	};
	bool has_dumps = written->sample_type & PERF_SAMPLE_STACK_USER;

	if (written->settled)
		return;
	written->settled = true;
	for (size_t i = 0; first && i < ARRAY_SIZE(added); i++)
		written->sample_type |= sample_has(first, added[i].field) ? added[i].type : 0;
	if (has_dumps && first)
		writer->is_unwound = first->stack_end > STACK_END_RECORDED ||
				     !sample_has(first, SAMPLE_DUMP);
	if (has_dumps && writer->is_unwound)
		written->sample_type = (written->sample_type & ~DUMP_FIELDS) |
				       PERF_SAMPLE_CALLCHAIN;
}

/* More than ATTR_SIZE only if the rest says something. */
static size_t attr_size(const struct event *event)
{
	size_t size = min(event->attr_bytes.size, KIB(4));

	while (size > ATTR_SIZE && !event->attr_bytes.data[size - 1])
		size--;
	return max((size + 7) / 8 * 8, ATTR_SIZE);
}

static void put_attr(struct perf_encoder to, const struct written_event *written, size_t size)
{
	const struct event *event = written->event;
	uint64_t flags = (event->attr.flags | EVENT_SAMPLE_ID_ALL) &
			 ~(EVENT_WRITE_BACKWARD | DEFER_FLAGS);
	AUTO_BUFFER struct buffer attr = {};

	buffer_put(&attr, event->attr_bytes.data, min(event->attr_bytes.size, size));
	buffer_fill(&attr, 0, size - attr.size);
	if (event->attr.sample_type & ~written->sample_type & PERF_SAMPLE_STACK_USER) {
		flags &= ~EXCLUDES_USER_CHAIN;
		store_le64(ATTR_AT(&attr, sample_regs_user), 0);
		store_le32(ATTR_AT(&attr, sample_stack_user), 0);
	}
	store_le32(ATTR_AT(&attr, size), (uint32_t)size);
	store_le64(ATTR_AT(&attr, sample_type), written->sample_type);
	store_le64(ATTR_AT(&attr, read_format) + 8, flags);
	/* The hardware's call stack is in the chain now. */
	store_le64(ATTR_AT(&attr, branch_sample_type),
		   event->attr.branch_sample_type & ~(uint64_t)PERF_SAMPLE_BRANCH_CALL_STACK);
	if (to.big_endian)
		perf_swap_attr(&attr, true);
	buffer_put_bytes(to.out, buffer_view(&attr));
}

static void put_ids(struct perf_encoder to, const struct written_event *written)
{
	vector_for_each(id, &written->ids)
		perf_put_u64(to, *id);
}

void perf_note_build_id(struct perf_writer *writer, const struct record *mmap)
{
	const struct object *object = mmap->mmap.object;
	const struct object_identity *identity = &object->identity;
	struct perf_encoder to = { writer->seeks ? &writer->build_ids : writer->to.out,
				   writer->to.big_endian };
	size_t size = min(identity->build_id.size, PERF_BUILD_ID_SIZE);
	uint32_t known = strings_count(&writer->build_id_keys);
	struct bytes name = identity->kind == OBJECT_KERNEL ? bytes_of_string(object->name) :
							      identity->path;

	writer->words.size = 0;
	buffer_put_blob(&writer->words, build_id_view(&identity->build_id));
	buffer_put_bytes(&writer->words, name);
	if (!size || strings_intern(&writer->build_id_keys, buffer_view(&writer->words)) <= known)
		return;

	size_t start = perf_begin_record(to, PERF_TOOL_BUILD_ID,
					 record_mode(mmap) | PERF_MISC_BUILD_ID_HAS_SIZE);

	perf_put_u32(to, identity->machine->host ? (uint32_t)identity->machine->pid : UINT32_MAX);
	buffer_put(to.out, identity->build_id.data, size);
	buffer_fill(to.out, 0, PERF_BUILD_ID_SIZE - size);
	buffer_put_le32(to.out, (uint32_t)size);
	perf_put_name(to, name);
	perf_end_record(to, start);
}

static size_t largest_attr_size(const struct perf_writer *writer)
{
	size_t size = ATTR_SIZE;

	vector_for_each(written, &writer->events)
		size = max(size, attr_size(written->event));
	return size;
}

static void put_event_descriptions(const struct perf_writer *writer, struct perf_encoder to)
{
	size_t size = largest_attr_size(writer);

	perf_put_u32(to, (uint32_t)writer->events.count);
	perf_put_u32(to, (uint32_t)size);
	vector_for_each(written, &writer->events) {
		struct bytes name = bytes_of_string(written->event->name);

		put_attr(to, written, size);
		perf_put_u32(to, (uint32_t)written->ids.count);
		perf_put_u32(to, (uint32_t)(name.size / 8 * 8 + 8));
		perf_put_name(to, name);
		put_ids(to, written);
	}
}

/* Appends a feature's data, and says whether the file has that feature. */
static bool put_feature(const struct perf_writer *writer, enum perf_feature kind,
			struct buffer *out)
{
	const struct machine *machine = writer->machine;
	const struct feature *recorded = machine_feature(machine, kind);
	struct perf_encoder to = { out, writer->to.big_endian };

	switch (kind) {
	case PERF_FEATURE_TRACING_DATA: perf_tracing_put(writer->model, machine, out); break;
	case PERF_FEATURE_BUILD_ID: buffer_put_bytes(out, buffer_view(&writer->build_ids)); break;
	case PERF_FEATURE_EVENT_DESC: put_event_descriptions(writer, to); break;
	case PERF_FEATURE_CLOCK_DATA:
		perf_put_u32(to, 1); /* version */
		perf_put_u32(to, machine->clock_id);
		perf_put_u64(to, machine->wall_time);
		perf_put_u64(to, machine->clock_time);
		return machine->wall_time;
	/* These were true of the recorded file only. */
	case PERF_FEATURE_AUXTRACE:
	case PERF_FEATURE_SAMPLE_TIME:
	case PERF_FEATURE_DIR_FORMAT:
	case PERF_FEATURE_COMPRESSED: break;
	default:
		if (recorded)
			buffer_put_bytes(out, recorded->data);
		return recorded;
	}
	return out->size;
}

static void put_piped_event(struct perf_encoder to, const struct written_event *written)
{
	size_t start = perf_begin_record(to, PERF_TOOL_ATTR, 0);

	put_attr(to, written, attr_size(written->event));
	put_ids(to, written);
	perf_end_record(to, start);

	start = perf_begin_record(to, PERF_TOOL_EVENT_UPDATE, 0);
	perf_put_u64(to, PERF_EVENT_UPDATE_NAME);
	perf_put_u64(to, written->ids.items[0]);
	perf_put_name(to, bytes_of_string(written->event->name));
	perf_end_record(to, start);
}

static void put_piped_feature(const struct perf_writer *writer, enum perf_feature kind)
{
	struct perf_encoder to = writer->to;
	AUTO_BUFFER struct buffer data = {};
	bool follows = kind == PERF_FEATURE_TRACING_DATA; /* its record, as it can be long */

	if (!put_feature(writer, kind, &data))
		return;

	size_t start = perf_begin_record(to, follows ? PERF_TOOL_TRACING_DATA : PERF_TOOL_FEATURE,
					 0);

	if (follows) {
		buffer_fill(&data, 0, -data.size % 8);
		perf_put_u32(to, (uint32_t)data.size);
		perf_end_record(to, start);
		buffer_put_bytes(to.out, buffer_view(&data));
	} else {
		perf_put_u64(to, kind);
		buffer_put_bytes(to.out, buffer_view(&data));
		/* perf would take padding for the later parts of an old feature. */
		perf_end_unpadded_record(to, start);
	}
}

void perf_put_pipe_header(struct perf_writer *writer)
{
	bool is_first = !writer->events_sent, has_formats = false;

	for (; writer->events_sent < writer->events.count; writer->events_sent++) {
		struct written_event *written = &writer->events.items[writer->events_sent];

		perf_settle_event(writer, written, NULL);
		put_piped_event(writer->to, written);
		has_formats |= written->event->format != NULL;
	}
	for (enum perf_feature kind = PERF_FEATURE_BUILD_ID;
	     is_first && kind <= PERF_FEATURE_PMU_CAPS; kind++)
		put_piped_feature(writer, kind);
	if (has_formats)
		put_piped_feature(writer, PERF_FEATURE_TRACING_DATA);
}

static void put_section(struct perf_encoder to, uint64_t offset, uint64_t size)
{
	perf_put_u64(to, offset);
	perf_put_u64(to, size);
}

/* A table of sections, and what they point to. Returns a bit for each feature. */
static uint64_t put_features(struct perf_writer *writer)
{
	struct buffer features[PERF_FEATURE_PMU_CAPS + 1] = {};
	uint64_t present = 0;

	for (enum perf_feature kind = PERF_FEATURE_TRACING_DATA; kind < ARRAY_SIZE(features);
	     kind++)
		present |= put_feature(writer, kind, &features[kind]) ? BIT(kind) : 0;

	uint64_t offset = sink_offset(writer->sink) +
			  PERF_SECTION_SIZE * (uint64_t)__builtin_popcountll(present);

	for (size_t kind = 0; kind < ARRAY_SIZE(features); kind++) {
		features[kind].size = present & BIT(kind) ? features[kind].size : 0;
		if (present & BIT(kind))
			put_section(writer->to, offset, features[kind].size);
		offset += features[kind].size;
	}
	for (size_t kind = 0; kind < ARRAY_SIZE(features); kind++) {
		buffer_put_bytes(writer->to.out, buffer_view(&features[kind]));
		buffer_deinit(&features[kind]);
	}
	buffer_fill(writer->to.out, 0, -offset % 8);
	return present;
}

void perf_put_file_trailer(struct perf_writer *writer, struct buffer *header)
{
	struct perf_encoder to = { header, writer->to.big_endian };
	uint64_t data_size = sink_offset(writer->sink) - PERF_FILE_HEADER_SIZE;
	size_t size = largest_attr_size(writer);

	vector_for_each(written, &writer->events)
		perf_settle_event(writer, written, NULL);

	uint64_t features = put_features(writer), ids_at = sink_offset(writer->sink);

	vector_for_each(written, &writer->events)
		put_ids(writer->to, written);
	perf_put_u64(to, size + PERF_SECTION_SIZE);
	put_section(to, sink_offset(writer->sink),
		    writer->events.count * (size + PERF_SECTION_SIZE));
	put_section(to, PERF_FILE_HEADER_SIZE, data_size);
	put_section(to, 0, 0); /* event types */
	perf_put_u64(to, features);
	vector_for_each(written, &writer->events) {
		put_attr(writer->to, written, size);
		put_section(writer->to, ids_at, 8 * written->ids.count);
		ids_at += 8 * written->ids.count;
	}
}
