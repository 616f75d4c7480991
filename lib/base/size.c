/* Amounts of memory as people type them. */
#include "lib/base/size.h"

#include <ctype.h>

#include "lib/base/text.h"

bool size_parse(const char *text, uint64_t default_unit, uint64_t *bytes)
{
	static const char letters[] = "BKMG";
	uint64_t unit = default_unit;

	text += strspn(text, " ");
	if (!text_scan_integer(&text, bytes))
		return false;
	if (*text) {
		const char *letter = strchr(letters, toupper((uint8_t)*text));

		if (!letter || text[1])
			return false;
		unit = BIT(10 * (letter - letters));
	}
	return !__builtin_mul_overflow(*bytes, unit, bytes);
}
