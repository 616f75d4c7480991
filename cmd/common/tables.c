/* The options of commands that print tables. */
#include "cmd/common/tables.h"

#include <math.h>

static struct error *choose_format(enum sheet_format *format, enum sheet_format wanted)
{
	if (*format != SHEET_TEXT && *format != wanted)
		return error_new("give only one of --csv and --json");
	*format = wanted;
	return NULL;
}

struct error *option_csv(const char *argument, void *target)
{
	return choose_format(target, SHEET_CSV);
}

struct error *option_json(const char *argument, void *target)
{
	return choose_format(target, SHEET_JSON);
}

struct error *option_percent(const char *argument, void *target)
{
	char *end;
	double percent = strtod(argument, &end);

	if (end == argument || end[*end == '%'] || percent < 0 || !isfinite(percent))
		return error_new("'%s' is not a percentage, such as 5 or 2.5", argument);
	*(double *)target = percent;
	return NULL;
}
