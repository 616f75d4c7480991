/* How a store is laid out. */
#include "lib/query/store.h"

#include <time.h>

#define DAY 86400 /* seconds */

bool store_is_remote(const char *store)
{
	return store_is_url(store) && !bytes_start_with(bytes_of_string(store), "file:");
}

static void format_day(char day[static 11], time_t time)
{
	struct tm parts;

	strftime(day, 11, "%F", gmtime_r(&time, &parts));
}

/* A file is in the folder of the day on which it starts, or of one next to it, by local time. */
struct day_range store_days_of(struct period period)
{
	struct day_range range = { "0000-00-00", "9999-99-99" };

	if (period.since)
		format_day(range.first, (time_t)(period.since / NSEC_PER_SEC) - DAY);
	if (period.until)
		format_day(range.last, (time_t)((period.until - 1) / NSEC_PER_SEC) + DAY);
	return range;
}
