/* Stretches of time. */
#include "lib/filter/windows.h"

#include "lib/base/cursor.h"
#include "lib/base/duration.h"

/* perf's HEADER_SAMPLE_TIME: the times of the first and last samples. */
#define FEATURE_SAMPLE_TIME 21

static bool parse_instant(const char *text, uint64_t if_empty, struct instant *instant)
{
	*instant = (struct instant){ .base = *text == '+' ? AT_OFFSET : AT_CLOCK,
				     .time = if_empty };
	return !*text ||
	       duration_parse(bytes_of_string(text + (*text == '+')), NSEC_PER_SEC, &instant->time);
}

static bool parse_times(char *text, struct window *window)
{
	const char *from = strsep(&text, ",");

	return text && parse_instant(from, 0, &window->from) &&
	       parse_instant(text, UINT64_MAX, &window->to) &&
	       (window->from.base != window->to.base || window->from.time <= window->to.time);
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

struct error *windows_parse(struct windows *windows, const char *text)
{
	AUTO_FREE char *copy = xstrdup(text);
	bool in_percent = strchr(text, '%'), is_valid = false;

	for (char *rest = copy; rest;) {
		char *item = strsep(&rest, in_percent ? ", " : " ");
		struct window window;

		if (!*item)
			continue;
		is_valid = in_percent ? parse_percentages(item, &window) :
					parse_times(item, &window);
		if (!is_valid)
			break;
		vector_push(windows, window);
	}
	if (is_valid)
		return NULL;
	return error_new(
		"'%s' is not a stretch of time, such as 1657.2,1658.5 or +1s,+2s or 10%%/2", text);
}

static struct error *place_percent(const struct machine *machine, double percent, uint64_t *time)
{
	const struct feature *feature = machine_feature(machine->host ?: machine,
							FEATURE_SAMPLE_TIME);
	struct cursor cursor = cursor_over(feature ? feature->data : (struct bytes){}, 0,
					   machine->big_endian);
	uint64_t first = cursor_u64(&cursor), last = cursor_u64(&cursor);

	if (!last || last < first || last - first > INT64_MAX)
		return error_new(
			"--time: the recording does not say how long it is, so percentages "
			"cannot be used; give times, as in +1s,+2s");
	*time = percent == 100 ? UINT64_MAX :
				 first + (uint64_t)((double)(last - first) * percent / 100 + 0.5);
	return NULL;
}

static struct error *place(const struct instant *instant, const struct record *sample,
			   uint64_t start, uint64_t *time)
{
	*time = instant->time + (instant->base == AT_OFFSET ? start : 0);
	return instant->base == AT_PERCENT ?
		       place_percent(sample->machine, instant->percent, time) :
		       NULL;
}

struct error *windows_test(const struct windows *windows, const struct record *sample,
			   uint64_t start, bool *inside)
{
	*inside = !windows->count;
	if (windows->count && !sample->has_time)
		return error_new("--time: the samples of %s have no times", sample->event->name);
	vector_for_each(window, windows) {
		uint64_t from, to;

		TRY(place(&window->from, sample, start, &from));
		TRY(place(&window->to, sample, start, &to));
		*inside |= from <= sample->time &&
			   sample->time <= to - (window->to.base == AT_PERCENT);
	}
	return NULL;
}
