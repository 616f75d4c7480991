/*
 * The lines of perf script. Names may hold blanks, digits and brackets, so a line is taken apart
 * from what cannot be mistaken: the time, the event's colon, and the widths of the columns.
 */
#include "formats/script/lines.h"

#include <ctype.h>

#include "lib/base/text.h"

/* The widths of perf's columns, with the blank before each. */
#define PERIOD_WIDTH 11
#define ADDRESS_WIDTH 17

/* This many digits always fit in 64 bits. */
#define DECIMAL_DIGITS_MAX 19

#define UNKNOWN "[unknown]"
#define OTHER_RECORD "PERF_RECORD_"
#define INLINED " (inlined)"

struct word {
	struct bytes text;
	size_t width; /* with the blanks before it */
};

static struct bytes between(const uint8_t *start, const uint8_t *end)
{
	return bytes_of(start, (size_t)(end - start));
}

static const uint8_t *end_of(struct bytes text)
{
	return text.data + text.size;
}

static bool is_space(uint8_t byte)
{
	return byte <= ' ';
}

static bool is_digit(uint8_t byte)
{
	return byte >= '0' && byte <= '9';
}

/* It is empty when none is left. */
static ALWAYS_INLINE struct word take_first_word(struct bytes *text)
{
	const uint8_t *start = text->data, *end = end_of(*text);

	while (start < end && is_space(*start))
		start++;

	const uint8_t *at = start;

	while (at < end && !is_space(*at))
		at++;

	struct word word = { between(start, at), (size_t)(at - text->data) };

	*text = between(at, end);
	return word;
}

/* Text and what is left of it have no blanks at their ends. */
static ALWAYS_INLINE struct word take_last_word(struct bytes *text)
{
	const uint8_t *end = end_of(*text), *start = end;

	while (start > text->data && !is_space(start[-1]))
		start--;

	const uint8_t *at = start;

	while (at > text->data && is_space(at[-1]))
		at--;
	*text = between(text->data, at);
	return (struct word){ between(start, end), (size_t)(end - at) };
}

static ALWAYS_INLINE bool parse_decimal(struct bytes text, uint64_t *number)
{
	uint64_t value = 0;

	if (!text.size || text.size > DECIMAL_DIGITS_MAX)
		return false;
	for (size_t i = 0; i < text.size; i++) {
		if (!is_digit(text.data[i]))
			return false;
		value = 10 * value + text.data[i] - '0';
	}
	*number = value;
	return true;
}

static bool parse_hex(struct bytes text, uint64_t *number)
{
	return text_take_hex(&text, number) && !text.size;
}

/* A thread's or a CPU's number. perf shows one that it does not know as -1, or "-01". */
static bool parse_id(struct bytes text, int32_t *id)
{
	bool is_negative = text.size && text.data[0] == '-';
	uint64_t number;

	if (!parse_decimal(between(text.data + is_negative, end_of(text)), &number) ||
	    number > (is_negative ? 1 : INT32_MAX))
		return false;
	*id = is_negative ? -1 : (int32_t)number;
	return true;
}

/* "12.345678:" */
static bool parse_time(struct bytes text, uint64_t *time)
{
	const uint8_t *point = memchr(text.data, '.', text.size), *colon = end_of(text) - 1;
	uint64_t fraction;

	if (!point || colon - point > 10 || !parse_decimal(between(text.data, point), time) ||
	    !parse_decimal(between(point + 1, colon), &fraction))
		return false;
	for (ptrdiff_t digits = colon - point - 1; digits < 9; digits++)
		fraction *= 10;
	return !__builtin_mul_overflow(*time, NSEC_PER_SEC, time) &&
	       !__builtin_add_overflow(*time, fraction, time);
}

/* Takes "+0x1a" off the end of a name. */
static bool take_offset(struct bytes *name, uint64_t *offset)
{
	const uint8_t *plus = name->size ? memrchr(name->data, '+', name->size) : NULL;

	if (!plus || !bytes_start_with(between(plus, end_of(*name)), "+0x") ||
	    !parse_hex(between(plus + 1, end_of(*name)), offset)) {
		*offset = 0;
		return false;
	}
	*name = between(name->data, plus);
	return true;
}

/* After a name without an offset, "(int)" or "(native)" is a part of that name. */
static bool starts_object(struct bytes symbol, struct bytes rest)
{
	uint64_t offset;
	const uint8_t *tail = end_of(symbol) - min(symbol.size, strlen("+0x") + 16);

	return bytes_start_with(rest, "(/") || bytes_start_with(rest, "([") ||
	       bytes_start_with(rest, "(inlined)") || bytes_end_with(symbol, UNKNOWN) ||
	       take_offset(&(struct bytes){ tail, (size_t)(end_of(symbol) - tail) }, &offset);
}

/* What is in the parentheses that `text` starts with. A path may have its own, even unpaired. */
static bool find_enclosed(struct bytes text, struct bytes *inside)
{
	size_t depth = 0;

	for (const uint8_t *at = text.data; at < end_of(text); at++) {
		depth += *at == '(';
		depth -= *at == ')' && depth;
		if (*at == ')' && (at + 1 == end_of(text) || (!depth && is_space(at[1])))) {
			*inside = between(text.data + 1, at);
			return true;
		}
	}
	return false;
}

static struct bytes unless_unknown(struct bytes name)
{
	return bytes_equal(name, bytes_of_string(UNKNOWN)) ? (struct bytes){} : name;
}

bool script_parse_frame(struct bytes line, struct script_frame *frame)
{
	*frame = (struct script_frame){};
	if (!parse_hex(take_first_word(&line).text, &frame->address))
		return false;

	struct bytes symbol = line;
	uint64_t unused;

	for (const uint8_t *at = line.data; (at = memmem(at, (size_t)(end_of(line) - at), " (", 2));
	     at++) {
		struct bytes rest = between(at + 1, end_of(line));

		if (starts_object(between(line.data, at), rest)) {
			frame->has_object = find_enclosed(text_trim(rest), &frame->object);
			symbol = frame->has_object ? between(line.data, at) : line;
			break;
		}
	}
	frame->inlined = bytes_equal(frame->object, bytes_of_string("inlined"));
	take_offset(&frame->object, &unused);
	frame->object = frame->inlined ? (struct bytes){} : unless_unknown(frame->object);
	symbol = text_trim(symbol);
	take_offset(&symbol, &frame->offset);
	frame->symbol = unless_unknown(symbol);
	return true;
}

bool script_parse_source(struct bytes line, struct script_frame *frame)
{
	if (!bytes_start_with(line, "  ") || line.size < 3 || is_space(line.data[2]))
		return false;

	struct bytes text = text_trim(line);
	bool inlined = bytes_end_with(text, INLINED);
	uint64_t number = 0;

	text.size -= inlined ? strlen(INLINED) : 0;

	const uint8_t *colon = memrchr(text.data, ':', text.size);
	bool has_line = colon && parse_decimal(between(colon + 1, end_of(text)), &number);

	/* Without line information, it is "OBJECT[ADDRESS]". */
	if (!has_line && !bytes_end_with(text, "]"))
		return false;

	struct script_heading heading;

	/* A thread's name of 14 letters is indented alike. */
	script_parse_heading(line, &heading);
	if (script_heading_is_certain(&heading))
		return false;
	frame->inlined |= inlined;
	if (has_line && number && number <= UINT32_MAX) {
		frame->file = between(text.data, colon);
		frame->line = (uint32_t)number;
	}
	return true;
}

static bool parse_cpu(struct bytes text, struct script_heading *heading)
{
	int32_t cpu;

	if (text.size < 3 || text.data[0] != '[' || !bytes_end_with(text, "]") ||
	    !parse_id(bytes_of(text.data + 1, text.size - 2), &cpu))
		return false;
	heading->has_cpu = cpu >= 0;
	heading->cpu = heading->has_cpu ? (uint32_t)cpu : 0;
	return true;
}

static bool parse_ids(struct bytes text, struct script_heading *heading)
{
	const uint8_t *slash = memchr(text.data, '/', text.size);
	int32_t pid, tid;

	if (!parse_id(slash ? between(text.data, slash) : text, &pid) ||
	    !parse_id(slash ? between(slash + 1, end_of(text)) : text, &tid))
		return false;
	heading->pid = pid;
	heading->tid = tid;
	return true;
}

/* The letters of -F +misc, or the date or the time of -F +tod. */
static bool is_extra(struct bytes text)
{
	bool is_date = text.size == strlen("2024-05-01") && text.data[4] == '-';
	bool is_time = text.size > strlen("12:00:00.") && text.data[2] == ':';

	if (is_date || is_time)
		return is_digit(text.data[0]) && is_digit(text.data[text.size - 1]);
	for (size_t i = 0; i < text.size; i++)
		if (text.data[i] < 'A' || !strchr("KUHGgMESp", text.data[i]))
			return false;
	return text.size && text.size <= 3;
}

/* What comes before the time, read from its end. All that is left over is the thread's name. */
static void parse_thread(struct bytes text, struct script_heading *heading)
{
	while (text.size && is_space(text.data[text.size - 1]))
		text.size--;

	struct bytes rest = text;
	struct word word = take_last_word(&rest);

	if (!heading->has_time && word.width >= PERIOD_WIDTH - !rest.size &&
	    parse_decimal(word.text, &heading->period)) {
		heading->has_period = true;
		text = rest;
		word = take_last_word(&rest);
	}
	while (rest.size && is_extra(word.text))
		word = take_last_word(&rest);
	if (parse_cpu(word.text, heading)) {
		text = rest;
		word = take_last_word(&rest);
	}
	heading->comm = text_trim(parse_ids(word.text, heading) ? rest : text);
}

/* The sample's own address is the last in a wide column: -F +addr puts another before it. */
static const uint8_t *find_address(struct bytes text)
{
	const uint8_t *found = NULL;
	uint64_t unused;

	for (struct word word; (word = take_first_word(&text)).text.size;) {
		if (found && bytes_equal(word.text, bytes_of_string("=>")))
			break;
		if (word.width >= ADDRESS_WIDTH && word.text.size <= 16 &&
		    parse_hex(word.text, &unused))
			found = word.text.data;
	}
	return found;
}

/* A number in a payload may look like an address, but has no object after it. */
static void parse_payload(struct bytes text, struct script_heading *heading)
{
	heading->payload = text_trim(text);
	if (!heading->payload.size)
		return;

	const uint8_t *wide = find_address(text), *start = wide ? wide : heading->payload.data;

	heading->has_frame = script_parse_frame(between(start, end_of(text)), &heading->frame) &&
			     (heading->frame.has_object || wide == heading->payload.data);
	if (heading->has_frame)
		heading->payload = text_trim(between(heading->payload.data, start));
}

static bool ends_with_colon(struct word word)
{
	return word.text.size > 1 && word.text.data[word.text.size - 1] == ':';
}

static void parse_after_time(struct bytes text, struct script_heading *heading)
{
	struct bytes rest = text;
	struct word word = take_first_word(&rest);
	uint64_t period;

	if (bytes_start_with(word.text, OTHER_RECORD)) {
		heading->other_record = text_trim(text);
		return;
	}
	if (parse_decimal(word.text, &period)) {
		struct bytes after = rest;
		struct word next = take_first_word(&rest);

		if (word.width < ADDRESS_WIDTH || ends_with_colon(next)) {
			heading->has_period = true;
			heading->period = period;
			text = after;
			word = next;
		}
	}
	if (ends_with_colon(word)) {
		heading->event = bytes_of(word.text.data, word.text.size - 1);
		text = rest;
	}
	parse_payload(text, heading);
}

void script_parse_heading(struct bytes line, struct script_heading *heading)
{
	struct bytes rest = line;
	struct word event = {};

	*heading = (struct script_heading){ .pid = -1, .tid = -1 };
	for (struct word word; (word = take_first_word(&rest)).text.size;) {
		heading->has_time = ends_with_colon(word) && parse_time(word.text, &heading->time);
		if (heading->has_time || bytes_start_with(word.text, OTHER_RECORD)) {
			parse_thread(between(line.data, word.text.data), heading);
			parse_after_time(heading->has_time ? rest :
							     between(word.text.data, end_of(line)),
					 heading);
			return;
		}
		if (ends_with_colon(word) && !event.text.size)
			event = word;
	}
	heading->time = 0;

	const uint8_t *address = event.text.size ? NULL : find_address(line);
	const uint8_t *split = event.text.size ? event.text.data : address ? address : end_of(line);

	parse_thread(between(line.data, split), heading);
	if (event.text.size) {
		heading->event = bytes_of(event.text.data, event.text.size - 1);
		parse_payload(between(end_of(event.text), end_of(line)), heading);
	} else if (address) {
		heading->has_frame = script_parse_frame(between(address, end_of(line)),
							&heading->frame);
	}
}
