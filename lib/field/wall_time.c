/* The time of day. */
#include "lib/field/wall_time.h"

#include <ctype.h>
#include <time.h>

#include "lib/base/duration.h"

#define LAST_YEAR 2261 /* whose nanoseconds fit 63 bits */

void wall_time_put(struct buffer *out, uint64_t time, unsigned int decimals)
{
	time_t seconds = (time_t)(time / NSEC_PER_SEC);
	struct tm parts;
	char date[32];

	assert(decimals >= 1 && decimals <= 9);
	buffer_put(out, date, strftime(date, sizeof(date), "%F %T.", gmtime_r(&seconds, &parts)));
	buffer_put_zero_padded(out, time % NSEC_PER_SEC, 9);
	out->size -= 9 - decimals;
}

/* Moves `*at` past a date, if one is there. False for one that no calendar has. */
static bool take_date(const char **at, int64_t *seconds, bool *has_date)
{
	struct tm parts = {};
	const char *end = strptime(*at, "%Y-%m-%d", &parts);
	int day = parts.tm_mday;

	*has_date = end;
	if (!end)
		return true;
	*at = end;
	*seconds = timegm(&parts);
	return parts.tm_mday == day && parts.tm_year + 1900 <= LAST_YEAR;
}

static bool take_clock(const char **at, int64_t *seconds, uint64_t *fraction)
{
	struct tm parts = {};
	const char *end = strptime(*at, "%H:%M", &parts);

	if (end && *end == ':') {
		end = strptime(end, ":%S", &parts);

		size_t size = end && *end == '.' ? 1 + strspn(end + 1, "0123456789") : 0;

		if (size && !duration_parse(bytes_of(end, size), NSEC_PER_SEC, fraction))
			return false;
		end = end ? end + size : NULL;
	}
	if (!end)
		return false;
	*at = end;
	*seconds += (parts.tm_hour * 60 + parts.tm_min) * 60 + parts.tm_sec;
	return true;
}

bool wall_time_parse(struct bytes text, struct typed_time *typed)
{
	AUTO_FREE char *copy = bytes_to_string(text);
	const char *at = copy;
	int64_t seconds = 0;
	uint64_t fraction = 0;
	struct tm zone = {};

	if (!isdigit((unsigned char)*at) || !take_date(&at, &seconds, &typed->has_date))
		return false;
	if (*at) {
		at += typed->has_date && *at == 'T';
		if (!take_clock(&at, &seconds, &fraction))
			return false;
	}
	if (*at && strcmp(at, " UTC") != 0 && (!(at = strptime(at, "%z", &zone)) || *at))
		return false;
	seconds -= zone.tm_gmtoff;
	if (!typed->has_date)
		seconds += 2 * NSEC_PER_DAY / NSEC_PER_SEC;
	typed->time = (uint64_t)seconds * NSEC_PER_SEC + fraction;
	if (!typed->has_date)
		typed->time %= NSEC_PER_DAY;
	return seconds >= 0;
}

uint64_t wall_time_settle(struct typed_time typed, uint64_t near)
{
	if (typed.has_date)
		return typed.time;

	uint64_t ahead = (typed.time + NSEC_PER_DAY - near % NSEC_PER_DAY) % NSEC_PER_DAY;

	return ahead <= NSEC_PER_DAY / 2 || near + ahead < NSEC_PER_DAY ?
		       near + ahead :
		       near + ahead - NSEC_PER_DAY;
}
