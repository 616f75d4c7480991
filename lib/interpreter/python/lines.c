/*
 * Reads co_linetable, which has had one format since 3.11. An entry starts with a byte that has its
 * top bit set, then a form in four bits and a count of instructions in three. No other byte has it.
 */
#include "lib/base/cursor.h"
#include "lib/interpreter/python/python.h"

#define ENTRY_START 0x80
#define INSTRUCTION_SIZE 2

/* The forms before these stay on the line. */
enum {
	FORM_SAME_LINE = 10,
	FORM_TWO_LINES_ON = 12,
	FORM_NO_COLUMNS,
	FORM_LONG,
	FORM_NO_LINE,
};

/* Six bits in each byte, the lowest first. The lowest of all is the sign. */
static uint32_t read_delta(struct cursor *cursor)
{
	uint32_t value = 0;

	for (unsigned int shift = 0; shift < 32; shift += 6) {
		uint8_t byte = cursor_u8(cursor);

		value |= (byte & 0x3fU) << shift;
		if (!(byte & 0x40))
			break;
	}
	return value & 1 ? -(value >> 1) : value >> 1;
}

uint32_t python_line_at(struct bytes lines, uint32_t first_line, uint64_t position)
{
	struct cursor cursor = cursor_over(lines, 0, false);
	uint32_t line = first_line;
	uint64_t end = 0;

	/* Before 3.13, a frame that has not started points before its first instruction. */
	if (position == (uint64_t)-INSTRUCTION_SIZE)
		return first_line;
	while (cursor_left(&cursor)) {
		uint8_t byte = cursor_u8(&cursor), form = byte >> 3 & 15;

		if (!(byte & ENTRY_START))
			continue;
		if (form == FORM_NO_COLUMNS || form == FORM_LONG)
			line += read_delta(&cursor);
		else if (form >= FORM_SAME_LINE && form <= FORM_TWO_LINES_ON)
			line += form - FORM_SAME_LINE;
		end += (byte % 8U + 1) * INSTRUCTION_SIZE;
		if (position < end)
			return form == FORM_NO_LINE || cursor.failed ? 0 : line;
	}
	return 0;
}
