/* Taking words and numbers off the front of what a user typed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/base/strings.h"
#include "lib/base/text.h"

/* Each of these moves `*at` past what it took, and leaves it alone if it gives false or NULL. */

bool scan_literal(const char **at, const char *literal);

/* As text_scan_integer(), with an optional sign. */
bool scan_signed(const char **at, int64_t *value);

/* Letters, digits and underscores, and whatever is in `also`. `arena` keeps the copy. */
const char *scan_name(const char **at, const char *also, struct strings *arena);

/* A copy that lasts as long as `arena`. */
static inline const char *keep_text(struct strings *arena, struct bytes text)
{
	return strings_text(arena, strings_intern(arena, text));
}

const char *keep_printf(struct strings *arena, const char *format, ...) PRINTF_LIKE(2, 3);
