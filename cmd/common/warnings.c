/* Sums up a model's notices on standard error. */
#include "cmd/common/warnings.h"

#include <inttypes.h>

#include "cmd/common/message.h"
#include "lib/base/buffer.h"

#define LINES_MAX 20 /* for each kind */

static const struct {
	const char *one, *many;
} nouns[NOTICE_KIND_COUNT + 1] = {
	[NOTICE_WARNING] = { "warning", "warnings" },
	[NOTICE_MISSING_BINARY] = { "missing binary", "missing binaries" },
	[NOTICE_WRONG_BUILD] = { "binary of the wrong build", "binaries of the wrong build" },
	[NOTICE_DAMAGED_BINARY] = { "damaged file", "damaged files" },
	[NOTICE_LOST_EVENTS] = { "lost event", "lost events" },
	[NOTICE_DECODE_ERROR] = { "decode error", "decode errors" },
	[NOTICE_SALVAGED] = { "salvaged input", "salvaged inputs" },
	[NOTICE_COMMAND_FAILED] = { "traced command that failed", "traced commands that failed" },
	[NOTICE_MISSED_CPU] = { "CPU that was not traced", "CPUs that were not traced" },
	[NOTICE_MISSED_PROCESS] = { "process that was not traced",
				    "processes that were not traced" },
	[NOTICE_KIND_COUNT] = { "other problem", "other problems" },
};

static const char *noun(uint32_t kind, uint64_t count)
{
	return count == 1 ? nouns[kind].one : nouns[kind].many;
}

static void print_total(const struct notices *notices, const struct notice_total *total)
{
	const char *subject = strings_text(&notices->text, total->key.subject);
	const char *detail = strings_text(&notices->text, total->detail);
	const char *colon = *subject ? ": " : "";

	if (total->key.kind == NOTICE_LOST_EVENTS)
		message("warning: %" PRIu64
			" %s while recording; use larger buffers (--mmap-pages) or a lower rate",
			total->count, noun(NOTICE_LOST_EVENTS, total->count));
	else if (total->count > 1 && total->key.kind == NOTICE_DECODE_ERROR)
		message("warning: %s%s%s (%" PRIu64 " times)", subject, colon, detail,
			total->count);
	else
		message("warning: %s%s%s", subject, colon, detail);
}

void warnings_print(const struct notices *notices, bool inherited)
{
	uint64_t own[NOTICE_KIND_COUNT + 1] = {}, others[NOTICE_KIND_COUNT + 1] = {};
	AUTO_BUFFER struct buffer list = {};

	for (uint32_t row = 1; row <= notices->totals.count; row++) {
		const struct notice_total *total = &notices->totals.rows[row];
		uint32_t kind = total->key.kind;

		if (!total->own)
			others[kind] += kind == NOTICE_LOST_EVENTS || kind == NOTICE_DECODE_ERROR ?
						total->count :
						1;
		else if (++own[kind] <= LINES_MAX)
			print_total(notices, total);
	}
	for (uint32_t kind = 0; kind <= NOTICE_KIND_COUNT; kind++) {
		if (own[kind] > LINES_MAX)
			message("warning: and %" PRIu64 " more %s; trace-info lists them",
				own[kind] - LINES_MAX, noun(kind, own[kind] - LINES_MAX));
		if (others[kind] && kind != NOTICE_WARNING)
			buffer_printf(&list, "%s%" PRIu64 " %s", list.size ? ", " : "",
				      others[kind], noun(kind, others[kind]));
	}
	if (inherited && list.size)
		message("warning: the input tells of %s; trace-info has the details",
			buffer_string(&list));
}
