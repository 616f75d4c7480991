/* Lines of an input that is text. */
#pragma once

#include "lib/base/source.h"

#define LINE_SIZE_MAX MIB(64)

/*
 * Widens the window to hold the line that starts `start` bytes into it, and gives that line with
 * its LF. It is empty at the end of the input, and cut short if it is longer than LINE_SIZE_MAX.
 */
MUST_CHECK struct error *line_at(struct source *source, size_t start, struct bytes *line);

static inline bool line_is_too_long(struct bytes line)
{
	return line.size - bytes_end_with(line, "\n") > LINE_SIZE_MAX;
}

/* The words for such a line, which follow "line N". */
#define LINE_TOO_LONG "is longer than the limit of 64 MiB"
