/* The values in an expression. */
#include "lib/filter/literal.h"

#include "lib/base/duration.h"
#include "lib/base/text.h"
#include "lib/field/wall_time.h"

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
static bool parse_magnitude(struct bytes text, enum value_form form, uint64_t *value)
{
	if (!parse_integer(text, value))
		return duration_parse(text, form == FORM_TIME ? NSEC_PER_SEC : 0, value);
	if (form == FORM_TIME && *value < NSEC_PER_SEC)
		*value *= NSEC_PER_SEC;
	return true;
}

static bool parse_number(struct bytes text, enum value_form form, struct number *number)
{
	bool minus = take_sign(&text, "-");
	uint64_t bits = form == FORM_FLAGS ? sample_flag_named(text) : 0;

	if (!bits && !parse_magnitude(text, form, &bits))
		return false;
	*number = (struct number){ minus ? -bits : bits, minus && bits };
	return !minus || bits <= BIT(63);
}

static bool parse_range(struct bytes text, enum value_form form, struct literal *literal)
{
	const uint8_t *dash = text.size > 1 ? memchr(text.data + 1, '-', text.size - 1) : NULL;
	struct bytes low = dash ? bytes_of(text.data, (size_t)(dash - text.data)) : text;
	struct bytes high = dash ? bytes_of(dash + 1, text.size - low.size - 1) : text;

	/* With no unit, +5 would be a guess. */
	if (literal->is_relative)
		return duration_parse(low, 0, &literal->low.bits) &&
		       duration_parse(high, 0, &literal->high.bits);
	return parse_number(low, form, &literal->low) && parse_number(high, form, &literal->high);
}

static bool parse_wall_time(struct bytes text, struct literal *literal)
{
	struct typed_time typed = {};
	bool is_valid = wall_time_parse(text, &typed);

	literal->is_daily = !typed.has_date;
	literal->low = literal->high = (struct number){ typed.time };
	return is_valid;
}

/* The words that a field can hold, from 0 until NULL. NULL at once if it can hold any text. */
static const char *word_of(const struct field *field, unsigned int index)
{
	if (field_is(field, "stack_end"))
		return index + 1 < STACK_END_COUNT ? stack_end_name(index + 1) : NULL;
	if (field_is(field, "language"))
		return index <= LANGUAGE_PYTHON ? language_name(index) : NULL;
	return field_is(field, "mode") ? cpu_mode_name(index + 1) : NULL;
}

static struct error *check_word(const struct field *field, const char *text)
{
	AUTO_BUFFER struct buffer words = {};

	for (unsigned int i = 0; word_of(field, i); i++) {
		if (!strcmp(text, word_of(field, i)))
			return NULL;
		buffer_printf(&words, "%s%s", i ? ", " : "", word_of(field, i));
	}
	return words.size ? error_new("%s is never '%s'; it is one of %s", field->name, text,
				      buffer_string(&words)) :
			    NULL;
}

static const char *example_of(enum value_form form)
{
	switch (form) {
	case FORM_TIME: return "a time, such as 1657.25s, or +250ms from the start";
	case FORM_WALL_TIME: return "a time of day, such as 14:30:05 or 2024-05-01T14:30+02:00";
	case FORM_FLAGS: return "a number or a flag, such as call or return";
	default: return "a number, such as 12, 0x1f or 5ms";
	}
}

struct error *literal_parse(const struct field *field, struct bytes text, struct literal *literal)
{
	enum value_form form = field->kind->form;

	*literal = (struct literal){ .text = bytes_to_string(text) };
	if (form_is_text(form))
		return check_word(field, literal->text);
	literal->is_relative = form == FORM_TIME && take_sign(&text, "+");
	literal->is_number = form == FORM_WALL_TIME ?
				     parse_wall_time(text, literal) :
				     parse_range(text, form, literal) &&
					     number_compare(literal->low, literal->high) <= 0;
	if (literal->is_number || field_is_payload(field))
		return NULL;
	return error_new("%s takes %s, not '%s'", field->name, example_of(form), literal->text);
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
