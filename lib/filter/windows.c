/* Stretches of time. */
#include "lib/filter/windows.h"

#include "lib/base/cursor.h"
#include "lib/base/duration.h"
#include "lib/field/wall_time.h"

/* perf's HEADER_SAMPLE_TIME: the times of the first and last samples. */
#define FEATURE_SAMPLE_TIME 21

void windows_deinit(struct windows *windows)
{
	vector_deinit(&windows->all);
	memo_deinit(&windows->extents);
}

static bool parse_instant(const char *text, uint64_t if_empty, struct instant *instant)
{
	struct typed_time typed;

	if (wall_time_parse(bytes_of_string(text), &typed)) {
		*instant = (struct instant){ typed.has_date ? AT_DATE : AT_TIME_OF_DAY,
					     typed.time };
		return true;
	}
	*instant = (struct instant){ .base = *text == '+' ? AT_OFFSET : AT_CLOCK,
				     .time = if_empty };
	return !*text ||
	       duration_parse(bytes_of_string(text + (*text == '+')), NSEC_PER_SEC, &instant->time);
}

static bool parse_times(char *text, struct window *window)
{
	const char *from = strsep(&text, ",");

	if (!text || !parse_instant(from, 0, &window->from) ||
	    !parse_instant(text, UINT64_MAX, &window->to))
		return false;
	if (window->from.base != window->to.base || window->from.time <= window->to.time)
		return true;
	/* A stretch may go across midnight, but 14:05,14:00 is a mistake. */
	return window->from.base == AT_TIME_OF_DAY &&
	       window->from.time - window->to.time >= NSEC_PER_DAY / 2;
}

static bool take_percent(char **text, double *percent)
{
	const char *start = *text;

	*percent = strtod(start, text);
	return *text != start && *(*text)++ == '%';
}

static bool parse_percentages(char *text, struct window *window)
{
	double from = 0, to;

	if (!take_percent(&text, &to))
		return false;
	if (*text == '/') {
		double slice = (double)strtoul(text + 1, &text, 10);

		from = to * (slice - 1);
		to *= slice;
	} else if (*text == '-') {
		text++;
		from = to;
		if (!take_percent(&text, &to))
			return false;
	}
	*window = (struct window){ { AT_PERCENT, .percent = from }, { AT_PERCENT, .percent = to } };
	return !*text && from >= 0 && from < to && to <= 100;
}

/* A blank parts two stretches, unless it is the one in "2024-05-01 14:30". */
static void join_dates(char *text)
{
	for (char *blank = text; (blank = strchr(blank, ' ')); blank++)
		if (blank - text >= (ptrdiff_t)strlen("2024-05-01") && blank[-3] == '-' &&
		    blank[-6] == '-' && blank[1 + strspn(blank + 1, "0123456789")] == ':')
			*blank = 'T';
}

struct error *windows_parse(struct windows *windows, const char *text)
{
	AUTO_FREE char *copy = xstrdup(text);
	bool in_percent = strchr(text, '%'), is_valid = false;

	join_dates(copy);
	for (char *rest = copy; rest;) {
		char *item = strsep(&rest, in_percent ? ", " : " ");
		struct window window;

		if (!*item)
			continue;
		is_valid = in_percent ? parse_percentages(item, &window) :
					parse_times(item, &window);
		if (!is_valid)
			break;
		vector_push(&windows->all, window);
		windows->has_percent |= in_percent;
		windows->has_wall_time |= window.from.base >= AT_DATE || window.to.base >= AT_DATE;
	}
	if (is_valid)
		return NULL;
	return error_new("'%s' is not a stretch of time, such as 1657.2,1658.5 or +1s,+2s or "
			 "14:30,14:35 or 10%%/2",
			 text);
}

static void extend(struct extent *extent, uint64_t time)
{
	*extent = (struct extent){ extent->is_known ? min(extent->first, time) : time,
				   max(extent->last, time), true };
}

struct extent extent_in_header(const struct machine *machine)
{
	const struct machine *host = machine_host(machine);
	const struct feature *feature = machine_feature(host, FEATURE_SAMPLE_TIME);
	struct cursor cursor = cursor_over(feature ? feature->data : (struct bytes){}, 0,
					   host->big_endian);
	uint64_t first = cursor_u64(&cursor), last = cursor_u64(&cursor);

	return (struct extent){ first, last, last && first <= last && last - first <= INT64_MAX };
}

static struct extent extent_of(struct windows *windows, const struct machine *machine)
{
	struct extent extent = extent_in_header(machine);

	return extent.is_known ? extent : *memo_at(&windows->extents, 0, machine_host(machine)->id);
}

void windows_extend(struct windows *windows, uint32_t host, uint64_t time)
{
	extend(memo_at(&windows->extents, 0, host), time);
}

/* What the ends of a stretch are measured from. */
struct bearings {
	uint64_t time, wall_time; /* of the sample */
	uint64_t start;
	struct extent extent;
};

/* Negative if the sample comes before the instant. */
static int compare_with(const struct bearings *at, const struct instant *instant)
{
	double length = (double)min(at->extent.last - at->extent.first, (uint64_t)INT64_MAX);

	switch (instant->base) {
	case AT_OFFSET: return compare(at->time, at->start + instant->time);
	case AT_PERCENT:
		if (instant->percent == 100)
			return -1;
		return compare(at->time, at->extent.first +
						 (uint64_t)(length * instant->percent / 100 + 0.5));
	case AT_DATE: return compare(at->wall_time, instant->time);
	case AT_TIME_OF_DAY:
		return compare(at->wall_time, wall_time_settle((struct typed_time){ instant->time },
							       at->wall_time));
	default: return compare(at->time, instant->time);
	}
}

static uint64_t time_of_day_since(uint64_t time, uint64_t from)
{
	return (time % NSEC_PER_DAY + NSEC_PER_DAY - from) % NSEC_PER_DAY;
}

static bool holds(const struct window *window, const struct bearings *at)
{
	const struct instant *from = &window->from, *to = &window->to;

	if (from->base == AT_TIME_OF_DAY && to->base == AT_TIME_OF_DAY)
		return time_of_day_since(at->wall_time, from->time) <=
		       time_of_day_since(to->time, from->time);
	/* In "2024-05-01T14:30,14:35", the date is that of both. */
	if (from->base == AT_DATE && to->base == AT_TIME_OF_DAY)
		return at->wall_time >= from->time &&
		       at->wall_time - from->time <=
			       time_of_day_since(to->time, from->time % NSEC_PER_DAY);
	return compare_with(at, from) >= 0 && compare_with(at, to) < (to->base != AT_PERCENT);
}

struct error *windows_test(struct windows *windows, const struct record *sample, uint64_t start,
			   bool *inside)
{
	struct bearings at = { sample->time, .start = start };

	*inside = !windows->all.count;
	if (windows->all.count && !sample->has_time)
		return error_new("--time: the samples of %s have no times", sample->event->name);
	if (windows->has_wall_time && !wall_time_of(sample, &at.wall_time))
		return error_new("--time: the recording does not say what time of day it was; give "
				 "times as in +1s,+2s, or record with perf record -k mono");
	if (windows->has_percent && !(at.extent = extent_of(windows, sample->machine)).is_known)
		return error_new(
			"--time: the recording does not say how long it is, so percentages "
			"cannot be used; give times, as in +1s,+2s");
	vector_for_each(window, &windows->all)
		*inside |= holds(window, &at);
	windows->has_held_any |= *inside;
	if (windows->has_wall_time)
		extend(&windows->seen, at.wall_time);
	return NULL;
}

void windows_finish(const struct windows *windows, struct notices *notices)
{
	AUTO_BUFFER struct buffer text = {};

	if (windows->has_held_any || !windows->seen.is_known)
		return;
	wall_time_put(&text, windows->seen.first, 3);
	buffer_put_string(&text, " to ");
	wall_time_put(&text, windows->seen.last, 3);
	notices_raise(notices, NOTICE_WARNING, "--time",
		      "holds no sample; they run from %s UTC, and another zone is written as in "
		      "14:30+02:00",
		      buffer_string(&text));
}
