/* Header features and build IDs. A malformed feature costs only what it would have said. */
#include "formats/perf/features.h"

#include "formats/perf/tracing.h"
#include "lib/base/text.h"

static bool is_module(struct bytes path)
{
	if (bytes_start_with(path, "["))
		return object_classify(path, true, true) == OBJECT_MODULE;
	return memmem(path.data, path.size, ".ko", 3);
}

/* A kernel is listed under its vmlinux or a made-up name, so it is looked up with no path. */
static struct bytes build_id_key(struct buffer *key, bool is_guest, int32_t pid, struct bytes path)
{
	buffer_put_byte(key, is_guest);
	buffer_put_le32(key, is_guest ? (uint32_t)pid : 0);
	buffer_put_bytes(key, path);
	return buffer_view(key);
}

void perf_add_build_id(struct perf_session *session, struct cursor *cursor)
{
	cursor_skip(cursor, 4);

	uint16_t misc = cursor_u16(cursor);
	uint64_t size = cursor_u16(cursor);
	struct cursor body = cursor_over(cursor_bytes(cursor, size - PERF_RECORD_HEADER_SIZE), 0,
					 cursor->big_endian);
	int32_t pid = (int32_t)cursor_u32(&body);
	struct bytes id = cursor_bytes(&body, PERF_BUILD_ID_SIZE);
	uint8_t id_size = cursor_u8(&body);

	cursor_skip(&body, 3);

	struct bytes path = bytes_until_nul(cursor_rest(&body));
	enum cpu_mode mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
	AUTO_BUFFER struct buffer key = {};

	if (body.failed)
		return;
	if (misc & PERF_MISC_BUILD_ID_HAS_SIZE)
		id.size = min(id.size, id_size);
	if (mode_is_kernel(mode) && !is_module(path))
		path.size = 0;

	bool is_guest = mode == MODE_GUEST_KERNEL || mode == MODE_GUEST_USER;
	string_id number = strings_intern(&session->build_id_paths,
					  build_id_key(&key, is_guest, pid, path));

	struct bytes kept = strings_get(&session->build_id_paths, number);
	bool is_new = number > session->build_ids.count;

	if (is_new)
		vector_push(&session->build_ids, (struct listed_build_id){});

	struct listed_build_id *listed = &session->build_ids.items[number - 1];

	if (mode == MODE_USER && bytes_start_with(path, "/")) {
		listed->path = (const char *)kept.data + kept.size - path.size;
		listed->is_repeated = !is_new;
		listed->has_rivals |= !is_new && !bytes_equal(build_id_view(&listed->id), id);
	}
	listed->id = build_id_from(id);
}

struct listed_build_id *perf_listed_build_id(struct perf_session *session,
					     const struct object_identity *identity)
{
	struct bytes path = identity->kind == OBJECT_KERNEL ? bytes_of("", 0) : identity->path;

	session->words.size = 0;
	build_id_key(&session->words, identity->machine->host, identity->machine->pid, path);

	string_id number = strings_find(&session->build_id_paths, buffer_view(&session->words));

	return number ? &session->build_ids.items[number - 1] : NULL;
}

/* What perf reads from /proc has no generation. */
static bool is_file_of(const struct listed_build_id *listed, const struct object_identity *identity)
{
	return !listed->inode || !identity->inode ||
	       (!listed->has_rivals && listed->inode == identity->inode &&
		(!listed->generation || !identity->inode_generation ||
		 listed->generation == identity->inode_generation));
}

void perf_find_build_id(struct perf_session *session, struct object_identity *identity)
{
	const struct listed_build_id *listed = perf_listed_build_id(session, identity);

	if (listed && is_file_of(listed, identity))
		identity->build_id = listed->id;
	else if (listed)
		notices_raise(
			&session->model->notices, NOTICE_WARNING, listed->path,
			"more than one file had this path, and perf has not noted the build ID "
			"of each, so --symfs cannot be checked; record with --buildid-mmap");
}

static void replace_text(char **text, struct bytes with)
{
	free(*text);
	*text = with.size ? bytes_to_string(with) : NULL;
}

void perf_add_feature(struct perf_session *session, const struct feature *feature)
{
	struct machine *machine = session->machine;
	struct cursor cursor = cursor_over(feature->data, 0, machine->big_endian);

	machine_set_feature(machine, feature);
	switch (feature->kind) {
	case PERF_FEATURE_BUILD_ID:
		while (cursor_left(&cursor))
			perf_add_build_id(session, &cursor);
		break;
	case PERF_FEATURE_HOSTNAME:
		replace_text(&machine->hostname, perf_read_string(&cursor));
		break;
	case PERF_FEATURE_OSRELEASE:
		replace_text(&machine->release, perf_read_string(&cursor));
		break;
	case PERF_FEATURE_ARCH: machine_set_arch(machine, perf_read_string(&cursor)); break;
	case PERF_FEATURE_CLOCK_DATA:
		cursor_skip(&cursor, 4); /* version */
		machine->clock_id = cursor_u32(&cursor);
		machine->wall_time = cursor_u64(&cursor);
		machine->clock_time = cursor_u64(&cursor);
		break;
	default: break;
	}
}

/* simpleperf has pairs of strings, one of which lists "NAME,TYPE,CONFIG" for each event. */
static void name_simpleperf_events(struct perf_session *session, const struct feature *feature)
{
	struct cursor cursor = cursor_over(feature->data, 0, false);
	struct bytes list = {}, line;

	while (cursor_left(&cursor) && !list.size) {
		struct bytes key = cursor_string(&cursor), value = cursor_string(&cursor);

		if (bytes_equal(key, bytes_of_string("event_type_info")))
			list = value;
	}
	for (size_t i = 0; i < session->events.count && text_next_line(&list, &line); i++) {
		const uint8_t *comma = memchr(line.data, ',', line.size);

		if (comma && !session->events.items[i]->name[0])
			event_set_name(session->events.items[i],
				       bytes_of(line.data, (size_t)(comma - line.data)));
	}
}

void perf_describe_events(struct perf_session *session)
{
	const struct feature *feature = machine_feature(session->machine, PERF_FEATURE_EVENT_DESC);
	struct cursor cursor = cursor_over(feature ? feature->data : bytes_of("", 0), 0,
					   session->machine->big_endian);
	uint32_t count = cursor_u32(&cursor);
	uint32_t attr_size = cursor_u32(&cursor);

	for (uint32_t i = 0; i < count && !cursor.failed; i++) {
		cursor_skip(&cursor, attr_size);

		uint32_t id_count = cursor_u32(&cursor);
		struct bytes name = perf_read_string(&cursor);
		struct bytes ids = cursor_array(&cursor, id_count, 8);
		struct event *event = NULL;

		if (ids.size)
			event = perf_session_event_by_id(session,
							 load_u64(ids.data, cursor.big_endian));
		if (!event && i < session->events.count)
			event = session->events.items[i];
		if (event && !event->name[0])
			event_set_name(event, name);
	}
	feature = machine_feature(session->machine, SIMPLEPERF_FEATURE_META_INFO);
	if (feature)
		name_simpleperf_events(session, feature);
	vector_for_each(event, &session->events)
		perf_tracing_describe(*event);
	perf_session_name_events(session);
}
