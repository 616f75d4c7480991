/* The header of a perf.data in file mode, and the sections that it points to. */
#include "formats/perf/header.h"

#include "formats/perf/features.h"
#include "formats/perf/part.h"

/* Reads an offset and a size, and fails the cursor unless the file has those bytes. */
static struct bytes read_section(struct cursor *cursor, struct bytes file)
{
	struct cursor whole = cursor_over(file, 0, false);
	uint64_t offset = cursor_u64(cursor), size = cursor_u64(cursor);

	cursor_skip(&whole, size ? offset : 0);

	struct bytes section = cursor_bytes(&whole, size);

	if (whole.failed)
		cursor_fail(cursor);
	return section;
}

static struct error *read_events(struct perf_session *session, struct bytes file,
				 struct bytes attrs, uint64_t entry_size)
{
	struct cursor cursor = cursor_over(attrs, (uint64_t)(attrs.data - file.data),
					   session->machine->big_endian);
	size_t id_bytes = 0;

	if (entry_size < PERF_ATTR_SIZE_VER0 + PERF_SECTION_SIZE)
		cursor_fail(&cursor);
	while (cursor_left(&cursor)) {
		struct bytes attr = cursor_bytes(&cursor, entry_size - PERF_SECTION_SIZE);
		struct bytes ids = read_section(&cursor, file);

		/* Sections that overlap could make a small file ask for any amount of memory. */
		id_bytes += ids.size;
		if (id_bytes > file.size)
			cursor_fail(&cursor);
		if (!cursor.failed)
			perf_session_add_event(session, attr, ids);
	}
	return cursor_check(&cursor, "event table");
}

/* Whether all were there. Their table follows the data, with one section for each bit. */
static bool read_features(struct perf_session *session, struct bytes file, uint64_t table_offset,
			  struct bytes bitmap)
{
	bool big_endian = session->machine->big_endian;
	struct cursor table = cursor_over(file, 0, big_endian);
	/* The words are the writer's longs. The host name, always there, tells how wide. */
	bool narrow = big_endian && bitmap.size &&
		      !(load_u64(bitmap.data, true) & BIT(PERF_FEATURE_HOSTNAME));

	cursor_skip(&table, table_offset);
	for (size_t kind = 0; kind < bitmap.size * 8 && !table.failed; kind++) {
		uint64_t bits = narrow ? load_u32(bitmap.data + kind / 32 * 4, true) >> kind % 32 :
					 load_u64(bitmap.data + kind / 64 * 8, big_endian) >>
						 kind % 64;

		if (!(bits & 1))
			continue;

		struct feature feature = { kind, read_section(&table, file) };

		if (!table.failed)
			perf_add_feature(session, &feature);
	}
	return !table.failed;
}

struct error *perf_read_file_header(struct perf_session *session, struct bytes file,
				    struct perf_data_section *data)
{
	struct cursor header = cursor_over(file, 0, session->machine->big_endian);

	cursor_skip(&header, PERF_MAGIC_SIZE);

	uint64_t header_size = cursor_u64(&header);
	uint64_t entry_size = cursor_u64(&header);
	struct bytes attrs = read_section(&header, file);
	uint64_t start = cursor_u64(&header);
	uint64_t size = cursor_u64(&header);

	cursor_skip(&header, PERF_SECTION_SIZE); /* event types, long unused */

	struct bytes bitmap = cursor_bytes(&header, header_size >= PERF_FILE_HEADER_SIZE ?
							    PERF_FEATURE_BITS / 8 :
							    0);

	if (header.failed || start > file.size)
		return error_damaged(file.size, "the file ends before its header's sections do");
	TRY(read_events(session, file, attrs, entry_size));

	*data = (struct perf_data_section){ .start = start, .end = file.size };
	if (!size) {
		data->damage = error_cut(file.size,
					 "perf record was killed before it finished the file");
	} else if (size > file.size - start) {
		data->damage = error_cut(file.size, "the file is cut short");
	} else {
		data->end = start + size;
		if (!read_features(session, file, data->end, bitmap))
			data->damage = error_cut(file.size,
						 "the file is cut short in its header features");
	}
	return NULL;
}

static bool share_feature(const struct machine *a, const struct machine *b, enum perf_feature kind)
{
	const struct feature *ours = machine_feature(a, kind), *theirs = machine_feature(b, kind);

	return ours && theirs && bytes_equal(ours->data, theirs->data);
}

/* The index of the earlier session's first event, or else that of this session's. */
static size_t find_series(const struct perf_session *session)
{
	struct event *const *events = session->model->events.items;
	size_t count = session->events.count, own = session->model->events.count - count;

	if (!count || !session->machine->is_series)
		return own;
	/* The descriptions hold the kernel's IDs, which no other session has. */
	for (size_t first = 0; first + count <= own; first++)
		if (events[first]->machine == events[first + count - 1]->machine &&
		    events[first]->machine->state == MACHINE_OPEN &&
		    share_feature(events[first]->machine, session->machine,
				  PERF_FEATURE_HOSTNAME) &&
		    share_feature(events[first]->machine, session->machine, PERF_FEATURE_CMDLINE) &&
		    share_feature(events[first]->machine, session->machine,
				  PERF_FEATURE_EVENT_DESC) &&
		    events[first]->machine->big_endian == session->machine->big_endian)
			return first;
	return own;
}

bool perf_continue_series(struct perf_session *session)
{
	struct model *model = session->model;
	size_t own = model->events.count - session->events.count, first = find_series(session);

	if (first == own)
		return false;
	for (uint32_t row = 1; row <= session->ids.count; row++) {
		struct event **event = &session->ids.rows[row].event;

		*event = model->events.items[first + (*event)->id - session->events.items[0]->id];
	}
	for (size_t i = session->events.count; i--;) {
		event_destroy(vector_pop(&model->events));
		session->events.items[i] = model->events.items[first + i];
	}
	machine_destroy(vector_pop(&model->machines));
	model->last_event_id -= (uint32_t)session->events.count;
	model->last_machine_id--;
	session->machine = session->origin = session->events.items[0]->machine;
	return true;
}
