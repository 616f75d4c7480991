/* Numbers as text, against the C library's. */
#include "lib/base/buffer.h"

#include <inttypes.h>

#include "lib/base/text.h"
#include "tests/support/test.h"

static void check_number(uint64_t value, unsigned int width)
{
	AUTO_BUFFER struct buffer ours = {};
	AUTO_FREE char *expected = xasprintf("%*" PRIu64 "%*" PRId64 "%0*" PRIu64 "%*" PRIx64,
					     (int)width, value, (int)width, (int64_t)value,
					     (int)width, value, (int)width, value);
	AUTO_FREE char *hex = xasprintf(width % 2 ? "%" PRIX64 : " %#" PRIx64, value);
	struct bytes text = bytes_of_string(hex);
	uint64_t parsed;

	buffer_put_decimal(&ours, value, width);
	buffer_put_signed(&ours, (int64_t)value, width);
	buffer_put_zero_padded(&ours, value, width);
	buffer_put_hex(&ours, value, width);
	CHECK_TEXT(expected, buffer_string(&ours));
	CHECK(text_take_hex(&text, &parsed) && !text.size);
	CHECK_EQUAL(value, parsed);
}

TEST(numbers_are_written_as_printf_does_and_hexadecimal_ones_read_back)
{
	uint64_t power = 1;

	for (unsigned int digits = 1; digits <= 20; digits++, power *= 10)
		for (uint64_t value = power - 1; value <= power + 1; value++)
			check_number(value, digits % 7);
	for (unsigned int bit = 0; bit < 64; bit++) {
		check_number(BIT(bit), 0);
		check_number(-BIT(bit), 0);
		check_number(test_random() >> bit, bit % 24);
	}
}
