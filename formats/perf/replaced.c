/* Paths that had more than one file during a recording. */
#include "formats/perf/replaced.h"

#include <fcntl.h>

#include "formats/perf/features.h"
#include "lib/base/file.h"
#include "lib/object/host.h"

static uint64_t nanoseconds(struct statx_timestamp time)
{
	return (uint64_t)time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/* Where the recording was made, a file that came to its path while that was being written shows. */
static void compare_times(struct perf_session *session, const char *path)
{
	struct statx recording, status;

	if (!host_origin(session->machine).is_here ||
	    statx(AT_FDCWD, path, 0, STATX_BTIME | STATX_MTIME, &recording) ||
	    !(recording.stx_mask & STATX_BTIME))
		return;
	vector_for_each(listed, &session->build_ids) {
		if (!listed->path ||
		    statx(AT_FDCWD, listed->path, 0, STATX_CTIME | STATX_INO, &status) ||
		    nanoseconds(status.stx_ctime) < nanoseconds(recording.stx_btime) ||
		    nanoseconds(status.stx_ctime) >= nanoseconds(recording.stx_mtime))
			continue;
		listed->inode = status.stx_ino;
		listed->generation = file_generation(listed->path);
		listed->is_repeated = listed->has_rivals = false;
	}
}

static void note_mapping(struct perf_session *session, struct perf_raw raw)
{
	struct cursor body = perf_record_body(session, raw);
	struct object_identity identity = { session->machine, OBJECT_FILE };

	cursor_skip(&body, 2 * 4 + 3 * 8 + 2 * 4); /* the thread, the addresses and the device */
	identity.inode = cursor_u64(&body);
	identity.inode_generation = cursor_u64(&body);
	cursor_skip(&body, 2 * 4); /* the protection and the flags */
	identity.path = bytes_until_nul(cursor_rest(&body));

	struct listed_build_id *listed = perf_listed_build_id(session, &identity);
	uint64_t time = perf_record_time(session, raw.bytes);

	if (listed && listed->is_repeated && time >= listed->last_mapped) {
		listed->inode = identity.inode;
		listed->generation = identity.inode_generation;
		listed->last_mapped = time;
	}
}

/* Damage only ends this pass. The real one tells of it. */
static void find_last_mappings(struct perf_session *session, const struct perf_part *real)
{
	struct source source = *real->source;
	struct perf_part part = { session, &source, real->end };
	struct error *error;
	struct perf_raw raw;
	bool lasts;

	while (!(error = perf_part_next(&part, &raw, &lasts)) && raw.bytes.size) {
		uint32_t type = perf_record_type(session, raw.bytes);
		struct cursor body = perf_record_body(session, raw);

		if (type == PERF_RECORD_MMAP2 &&
		    !(perf_record_misc(session, raw.bytes) & PERF_RECORD_MISC_MMAP_BUILD_ID))
			note_mapping(session, raw);
		else if (type == PERF_TOOL_AUXTRACE &&
			 (error = perf_part_take(&part, cursor_u64(&body), &raw.bytes)))
			break;
	}
	error_free(error);
	perf_part_deinit(&part);
	source_release(&source);
}

void perf_find_replaced(struct perf_session *session, const struct perf_part *part,
			const char *path)
{
	bool any_is_repeated = false;

	compare_times(session, path);
	vector_for_each(listed, &session->build_ids)
		any_is_repeated |= listed->is_repeated;
	if (any_is_repeated)
		find_last_mappings(session, part);
}
