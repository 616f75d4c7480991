/* What a profile adds up, and how people read it. */
#include "lib/profile/weight.h"

#include <linux/perf_event.h>
#include <math.h>
#include <stdio.h>

#include "lib/span/event.h"

enum weight_unit weight_unit_of(const struct event *event)
{
	bool is_clock = event->attr.type == PERF_TYPE_SOFTWARE &&
			(event->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
			 event->attr.config == PERF_COUNT_SW_TASK_CLOCK);

	return is_clock || event_is_span(event) ? UNIT_NANOSECONDS : UNIT_EVENTS;
}

void weight_put_fixed(struct buffer *out, double number, unsigned int decimals)
{
	uint64_t scale = 1;

	for (unsigned int i = 0; i < decimals; i++)
		scale *= 10;

	uint64_t scaled = (uint64_t)llrint(number * (double)scale);

	buffer_put_decimal(out, scaled / scale, 0);
	if (!decimals)
		return;
	buffer_put_byte(out, '.');
	buffer_put_zero_padded(out, scaled % scale, decimals);
}

static void put_time(struct buffer *out, double time)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	size_t unit = 0;

	for (; time >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		time /= 1000;
	weight_put_fixed(out, time, unit ? (time < 9.995) + (time < 99.95) : 0);
	buffer_put_byte(out, ' ');
	buffer_put_string(out, units[unit]);
}

static void put_grouped(struct buffer *out, double number)
{
	char digits[32];

	snprintf(digits, sizeof(digits), "%.0f", number);
	for (const char *digit = digits; *digit; digit++) {
		if (digit > digits && strlen(digit) % 3 == 0)
			buffer_put_byte(out, ',');
		buffer_put_byte(out, (uint8_t)*digit);
	}
}

void weight_put(struct buffer *out, double weight, enum weight_unit unit)
{
	if (weight < 0)
		buffer_put_byte(out, '-');
	if (unit == UNIT_NANOSECONDS)
		put_time(out, fabs(weight));
	else
		put_grouped(out, fabs(weight));
}
