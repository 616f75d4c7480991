/* The header of a perf.data in file mode, and the sections that it points to. */
#include "formats/perf/header.h"

#include "formats/perf/features.h"

#define SALVAGE_HINT "(trace-cat --salvage keeps what is whole)"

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
		data->damage = error_damaged(
			file.size,
			"perf record was killed before it finished the file " SALVAGE_HINT);
	} else if (size > file.size - start) {
		data->damage = error_damaged(file.size, "the file is cut short " SALVAGE_HINT);
	} else {
		data->end = start + size;
		if (!read_features(session, file, data->end, bitmap))
			data->damage = error_damaged(
				file.size,
				"the file is cut short in its header features " SALVAGE_HINT);
	}
	return NULL;
}
