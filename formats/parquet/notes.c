/* What a file of ours says about itself. The short notes are last, so no parser is needed. */
#include "formats/parquet/notes.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/json/json.h"
#include "lib/base/file.h"
#include "lib/field/wall_time.h"
#include "lib/query/store.h"

#define DAY_IN_MICROSECONDS (24LL * 60 * 60 * 1000000)
#define TAIL_SIZE 256 /* holds the last two notes */
#define WHOLE_KEY "tracepipe.whole"

/* The key, the header of a KeyValue's second field, the value's length, and the value. */
static const char not_whole[] = WHOLE_KEY "\x18\x02no";

static void put_problems(struct buffer *out, const struct notices *notices)
{
	buffer_put_byte(out, '[');
	for (uint32_t row = 1; row <= notices->totals.count; row++) {
		const struct notice_total *total = &notices->totals.rows[row];

		if (total->key.kind == NOTICE_WARNING)
			continue;
		json_open(out, NULL, '{');
		json_string(out, "kind", notice_kind_name(total->key.kind));
		json_bytes(out, "subject", strings_get(&notices->text, total->key.subject));
		json_unsigned(out, "count", total->count);
		json_bytes(out, "detail", strings_get(&notices->text, total->detail));
		buffer_put_byte(out, '}');
	}
	buffer_put_byte(out, ']');
}

static void put_folder(struct buffer *out, struct time_span span)
{
	buffer_put_string(out, "day=");
	if (span.earliest > span.latest || span.latest - span.earliest > DAY_IN_MICROSECONDS) {
		buffer_put_string(out, STORE_ANY_DAY);
		return;
	}
	wall_time_put(out, (uint64_t)span.earliest * 1000, 1);
	out->size -= strlen(" 00:00:00.0");
}

static void add_note(struct parquet_file *file, const char *key, struct buffer *value)
{
	parquet_add_note(file, key, buffer_view(value));
	value->size = 0;
}

void parquet_add_notes(struct parquet_file *file, const struct notices *notices, uint64_t interval,
		       struct time_span span)
{
	AUTO_BUFFER struct buffer value = {};

	buffer_put_decimal(&value, interval, 0);
	add_note(file, "tracepipe.interval_ns", &value);
	buffer_printf(&value, "%" PRIu64 ",%" PRIu64, span.first_sample, span.last_sample);
	add_note(file, "tracepipe.sample_times_ns", &value);
	buffer_put_decimal(&value, max(notices->lost[0], notices->lost[1]), 0);
	add_note(file, "tracepipe.lost_events", &value);
	put_problems(&value, notices);
	add_note(file, "tracepipe.problems", &value);
	buffer_put_string(&value, notices_are_serious(notices) ? "no" : "yes");
	add_note(file, WHOLE_KEY, &value);
	put_folder(&value, span);
	add_note(file, "tracepipe.folder", &value);
}

struct error *parquet_check(const char *path, bool *has_problems)
{
	AUTO_CLOSE int fd = file_open_regular(path);
	uint8_t head[4], tail[TAIL_SIZE];
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		return error_errno("cannot open");

	off_t start = max(status.st_size - TAIL_SIZE, 0);
	ssize_t size = pread(fd, tail, sizeof(tail), start);

	if (size < 0 || pread(fd, head, sizeof(head), 0) < 0)
		return error_errno("cannot read");
	if (size < 12 || memcmp(tail + size - 4, PARQUET_MAGIC, 4) != 0 ||
	    load_le32(tail + size - 8) > status.st_size - 12)
		return error_damaged((uint64_t)status.st_size, "it has no Parquet footer");
	if (memcmp(head, PARQUET_MAGIC, 4) != 0)
		return error_damaged(0, "it does not start as Parquet does");
	*has_problems = memmem(tail, (size_t)size, not_whole, strlen(not_whole));
	return NULL;
}
