/* What makes a result less than whole. */
#include "lib/model/notice.h"

/* Past this many totals, further subjects share one for each kind, so that memory stays flat. */
#define TOTALS_MAX 16384

void notices_deinit(struct notices *notices)
{
	strings_deinit(&notices->text);
	table_deinit(&notices->totals);
}

static struct notice_total *total_for(struct notices *notices, uint64_t kind, struct bytes subject)
{
	if (notices->totals.count >= TOTALS_MAX && !strings_find(&notices->text, subject))
		subject = bytes_of_string("others");

	struct notice_key key = {
		.kind = (uint32_t)min(kind, NOTICE_KIND_COUNT),
		.subject = strings_intern(&notices->text, subject),
	};
	uint32_t row = table_intern(&notices->totals, &key);

	return &notices->totals.rows[row];
}

void notices_raise(struct notices *notices, enum notice_kind kind, const char *subject,
		   const char *format, ...)
{
	struct notice_total *total = total_for(notices, kind, bytes_of_string(subject));
	va_list arguments;

	if (total->count)
		return;
	va_start(arguments, format);
	AUTO_FREE char *detail = xvasprintf(format, arguments);
	va_end(arguments);

	total->detail = strings_intern(&notices->text, bytes_of_string(detail));
	total->count = 1;
	total->own = total->unsent = true;
}

void notices_count(struct notices *notices, const struct notice *notice, bool own)
{
	struct notice_total *total = total_for(notices, notice->kind, notice->subject);

	if (!total->count)
		total->detail = strings_intern(&notices->text, notice->detail);
	total->count += max(notice->count, 1);
	total->own |= own;
}

void notices_count_lost(struct notices *notices, uint64_t count, bool samples_only, bool own)
{
	if (!count)
		return;

	struct notice_total *total = total_for(notices, NOTICE_LOST_EVENTS, bytes_of("", 0));

	/* perf repeats the ring buffers' losses as lost samples at the end, so take the larger. */
	notices->lost[samples_only] += count;
	total->count = max(notices->lost[0], notices->lost[1]);
	total->own |= own;
}

bool notices_take(struct notices *notices, struct notice *notice)
{
	while (notices_pending(notices)) {
		struct notice_total *total = &notices->totals.rows[++notices->sent];

		if (!total->unsent)
			continue;
		total->unsent = false;
		*notice = (struct notice){
			.kind = total->key.kind,
			.count = 1,
			.subject = strings_get(&notices->text, total->key.subject),
			.detail = strings_get(&notices->text, total->detail),
		};
		return true;
	}
	return false;
}

bool notices_are_serious(const struct notices *notices)
{
	for (uint32_t row = 1; row <= notices->totals.count; row++)
		if (notices->totals.rows[row].key.kind != NOTICE_WARNING)
			return true;
	return false;
}

const char *notice_kind_name(uint64_t kind)
{
	static const char *const names[NOTICE_KIND_COUNT] = {
		[NOTICE_WARNING] = "warning",	      [NOTICE_MISSING_BINARY] = "missing-binary",
		[NOTICE_WRONG_BUILD] = "wrong-build", [NOTICE_DAMAGED_BINARY] = "damaged-binary",
		[NOTICE_LOST_EVENTS] = "lost-events", [NOTICE_DECODE_ERROR] = "decode-error",
		[NOTICE_SALVAGED] = "salvaged",	      [NOTICE_COMMAND_FAILED] = "command-failed",
		[NOTICE_MISSED_CPU] = "missed-cpu",
	};

	return kind < NOTICE_KIND_COUNT ? names[kind] : "unknown";
}
