/*
 * Prints the line of each instruction in Python's line tables. Each line of the input has a
 * function's first line, its size in bytes, and its table in hexadecimal.
 */
#include <stdio.h>

#include "lib/base/buffer.h"
#include "lib/interpreter/python/python.h"

int main(void)
{
	AUTO_FREE char *text = NULL;
	size_t room = 0;

	while (getline(&text, &room, stdin) > 0) {
		AUTO_BUFFER struct buffer table = {};
		char *at;
		uint32_t first_line = (uint32_t)strtoul(text, &at, 10);
		uint64_t size = strtoul(at, &at, 10);

		while (*at == ' ')
			buffer_put_byte(&table, (uint8_t)strtoul(at, &at, 16));
		for (uint64_t position = 0; position < size; position += 2)
			printf("%u\n", python_line_at(buffer_view(&table), first_line, position));
	}
	return EXIT_SUCCESS;
}
