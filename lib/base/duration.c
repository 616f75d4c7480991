/* Lengths of time as people type them. */
#include "lib/base/duration.h"

#include <ctype.h>
#include <time.h>

#include "lib/base/text.h"

static uint64_t unit_size(struct bytes name)
{
	static const struct {
		const char *name;
		uint64_t size;
	} units[] = {
		{ "ns", 1 },
		{ "us", 1000 },
		{ "\xc2\xb5s", 1000 },
		{ "ms", 1000000 },
		{ "s", NSEC_PER_SEC },
		{ "m", 60 * NSEC_PER_SEC },
		{ "min", 60 * NSEC_PER_SEC },
		{ "h", 3600 * NSEC_PER_SEC },
		{ "d", 86400 * NSEC_PER_SEC },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (bytes_equal(name, bytes_of_string(units[i].name)))
			return units[i].size;
	return 0;
}

bool duration_parse(struct bytes text, uint64_t default_unit, uint64_t *nanoseconds)
{
	size_t length = 0, digits = 0, at = 0;

	text = text_trim(text);
	for (; length < text.size && (isdigit(text.data[length]) || text.data[length] == '.');
	     length++)
		digits += text.data[length] != '.';
	if (!digits || length - digits > 1)
		return false;

	struct bytes name = text_trim(bytes_of(text.data + length, text.size - length));
	uint64_t unit = name.size ? unit_size(name) : default_unit;
	uint64_t total = 0, fraction = 0;

	for (; at < length && text.data[at] != '.'; at++)
		if (__builtin_mul_overflow(total, 10, &total) ||
		    __builtin_add_overflow(total, text.data[at] - '0', &total))
			return false;
	for (size_t i = length - 1; i > at; i--)
		fraction = (fraction + unit * (uint64_t)(text.data[i] - '0')) / 10;
	return unit && !__builtin_mul_overflow(total, unit, &total) &&
	       !__builtin_add_overflow(total, fraction, nanoseconds);
}

uint64_t duration_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NSEC_PER_SEC + (uint64_t)now.tv_nsec;
}
