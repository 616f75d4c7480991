/* What makes a result less than whole. */
#include "lib/model/notice.h"

/* Past this many totals, further subjects share one for each kind, so that memory stays flat. */
#define TOTALS_MAX 16384

void notices_deinit(struct notices *notices)
{
	for (struct notice_source *source = TAKE(notices->sources); source; source = source->next)
		source->notices = NULL;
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

static void send(struct notices *notices, struct notice_total *total)
{
	notices->held -= total->is_held;
	notices->sent = min(notices->sent, (uint32_t)(total - notices->totals.rows) - 1);
	total->is_held = false;
	total->unsent = true;
}

void notices_raise(struct notices *notices, enum notice_kind kind, const char *subject,
		   const char *format, ...)
{
	struct notice_total *total = total_for(notices, kind, bytes_of_string(subject));
	va_list arguments;

	if (total->count && !total->is_held)
		return;
	va_start(arguments, format);
	AUTO_FREE char *detail = xvasprintf(format, arguments);
	va_end(arguments);

	total->detail = strings_intern(&notices->text, bytes_of_string(detail));
	total->own |= !total->is_held;
	total->was_raised = !total->is_held;
	total->count = 1;
	send(notices, total);
}

void notices_count(struct notices *notices, const struct notice *notice, bool own)
{
	struct notice_total *total = total_for(notices, notice->kind, notice->subject);

	if (!total->count)
		total->detail = strings_intern(&notices->text, notice->detail);
	/* An earlier stage of this pipeline warns of it too, and once is enough. */
	total->own &= own || !total->was_raised;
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

void notices_add_source(struct notices *notices, struct notice_source *source)
{
	source->notices = notices;
	source->next = notices->sources;
	notices->sources = source;
}

void notices_remove_source(struct notice_source *source)
{
	if (!source->notices)
		return;
	source->collect(source);

	struct notice_source **link = &TAKE(source->notices)->sources;

	while (*link != source)
		link = &(*link)->next;
	*link = source->next;
}

bool notices_hold(struct notices *notices, const struct notice *notice)
{
	/* Names that came from a file while it was being overwritten stay in doubt. */
	if (notice->kind < NOTICE_MISSING_BINARY || notice->kind > NOTICE_DAMAGED_BINARY ||
	    bytes_start_with(notice->detail, "overwritten"))
		return false;

	struct notice_total *total = total_for(notices, notice->kind, notice->subject);

	if (total->count == 1 && !total->is_held) {
		total->is_held = true;
		notices->held++;
	}
	return total->is_held;
}

static struct notice_total *held_total(struct notices *notices, uint32_t kind, const char *subject)
{
	if (!notices->held)
		return NULL;

	struct notice_key key = { kind, strings_find(&notices->text, bytes_of_string(subject)) };
	struct notice_total *total = &notices->totals.rows[table_find(&notices->totals, &key)];

	return key.subject && total->is_held ? total : NULL;
}

#define for_each_held(total, notices, subject)                                                \
	for (uint32_t kind_ = NOTICE_MISSING_BINARY; kind_ <= NOTICE_DAMAGED_BINARY; kind_++) \
		for (struct notice_total *total = held_total(notices, kind_, subject); total; \
		     total = NULL)

bool notices_are_held_for(struct notices *notices, const char *subject)
{
	for_each_held(total, notices, subject)
		return true;
	return false;
}

void notices_cure(struct notices *notices, const char *subject)
{
	for_each_held(total, notices, subject)
		total->is_cured = true;
}

void notices_blame_for_cut(struct notices *notices, const char *subject)
{
	for_each_held(total, notices, subject)
		total->has_cut_stacks = true;
}

static void settle_held(struct notices *notices)
{
	const struct bytes cut = bytes_of_string(
		"named now, but stacks were cut for lack of it; run trace-unwind on the recording "
		"again, with these options");
	typeof(notices->totals) all = notices->totals;

	notices->totals = (typeof(all)){};
	notices->sent = notices->held = 0;
	for (uint32_t row = 1; row <= all.count; row++) {
		struct notice_total total = all.rows[row];

		if (total.is_held && total.is_cured && !total.has_cut_stacks)
			continue;
		if (total.is_held && total.is_cured) {
			total.detail = strings_intern(&notices->text, cut);
			total.own = true;
		}
		total.unsent |= total.is_held;
		total.is_held = false;

		uint32_t kept = table_intern(&notices->totals, &total.key);

		notices->totals.rows[kept] = total;
	}
	table_deinit(&all);
}

void notices_collect(struct notices *notices)
{
	for (struct notice_source *source = notices->sources; source; source = source->next)
		source->collect(source);
	if (notices->held)
		settle_held(notices);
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
		[NOTICE_MISSED_CPU] = "missed-cpu",   [NOTICE_MISSED_PROCESS] = "missed-process",
	};

	return kind < NOTICE_KIND_COUNT ? names[kind] : "unknown";
}
