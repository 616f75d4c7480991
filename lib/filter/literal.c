/* The values in an expression. */
#include "lib/filter/literal.h"

#include "lib/base/duration.h"
#include "lib/base/text.h"

static bool parse_integer(struct bytes text, uint64_t *value)
{
	AUTO_FREE char *digits = bytes_to_string(text);
	const char *at = digits;

	return text_scan_integer(&at, value) && !*at;
}

static bool take_sign(struct bytes *text, const char *sign)
{
	if (!bytes_start_with(*text, sign))
		return false;
	*text = bytes_of(text->data + 1, text->size - 1);
	return true;
}

/*
 * Times are typed from perf script, in seconds, and from JSON, where they have ten digits or more.
 */
static bool parse_magnitude(struct bytes text, enum number_style style, uint64_t *value)
{
	if (!parse_integer(text, value))
		return duration_parse(text, style == NUMBER_TIME ? NSEC_PER_SEC : 0, value);
	if (style == NUMBER_TIME && *value < NSEC_PER_SEC)
		*value *= NSEC_PER_SEC;
	return true;
}

static bool parse_number(struct bytes text, enum number_style style, struct number *number)
{
	bool minus = take_sign(&text, "-");
	uint64_t bits = style == NUMBER_FLAGS ? filter_flag_named(text) : 0;

	if (!bits && !parse_magnitude(text, style, &bits))
		return false;
	*number = (struct number){ minus ? -bits : bits, minus && bits };
	return !minus || bits <= BIT(63);
}

static bool parse_range(struct bytes text, enum number_style style, struct literal *literal)
{
	const uint8_t *dash = text.size > 1 ? memchr(text.data + 1, '-', text.size - 1) : NULL;
	struct bytes low = dash ? bytes_of(text.data, (size_t)(dash - text.data)) : text;
	struct bytes high = dash ? bytes_of(dash + 1, text.size - low.size - 1) : text;

	/* With no unit, +5 would be a guess. */
	if (literal->is_relative)
		return duration_parse(low, 0, &literal->low.bits) &&
		       duration_parse(high, 0, &literal->high.bits);
	return parse_number(low, style, &literal->low) && parse_number(high, style, &literal->high);
}

static struct error *check_stack_end(const char *name)
{
	AUTO_BUFFER struct buffer names = {};

	for (enum stack_end end = STACK_END_RECORDED; end < STACK_END_COUNT; end++) {
		if (!strcmp(name, stack_end_name(end)))
			return NULL;
		buffer_printf(&names, "%s%s", names.size ? ", " : "", stack_end_name(end));
	}
	return error_new("stack_end is never '%s'; it is one of %s", name, buffer_string(&names));
}

struct error *literal_parse(const struct filter_field *field, struct bytes text,
			    struct literal *literal)
{
	static const char *const examples[] = {
		[NUMBER_PLAIN] = "a number, such as 12, 0x1f or 5ms",
		[NUMBER_TIME] = "a time, such as 1657.25s, or +250ms from the start",
		[NUMBER_FLAGS] = "a number or a flag, such as call or return",
	};

	*literal = (struct literal){ .text = bytes_to_string(text) };
	if (field->source == FROM_STACK_END)
		return check_stack_end(literal->text);
	if (filter_field_is_text(field))
		return NULL;
	literal->is_relative = field->style == NUMBER_TIME && take_sign(&text, "+");
	literal->is_number = parse_range(text, field->style, literal) &&
			     number_compare(literal->low, literal->high) <= 0;
	if (literal->is_number || field->source == FROM_PAYLOAD)
		return NULL;
	return error_new("%s takes %s, not '%s'", field->name, examples[field->style],
			 literal->text);
}

struct error *pattern_compile(const char *text, regex_t **pattern)
{
	AUTO_FREE regex_t *compiled = xnew(regex_t);
	int failure = regcomp(compiled, text, REG_EXTENDED | REG_NOSUB);
	char reason[128];

	if (failure) {
		regerror(failure, compiled, reason, sizeof(reason));
		return error_new("'%s' is not a regular expression: %s", text, reason);
	}
	*pattern = TAKE(compiled);
	return NULL;
}

void pattern_destroy(regex_t *pattern)
{
	if (pattern)
		regfree(pattern);
	free(pattern);
}
