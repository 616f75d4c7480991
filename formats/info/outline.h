/* Nested facts, written once and shown as indented text or as one JSON object. */
#pragma once

#include "lib/base/buffer.h"

/*
 * Set `out` and `json`, and zero the rest. A label is ours, and in JSON its spaces become
 * underscores. Inside a list it is NULL.
 */
struct outline {
	struct buffer *out;
	bool json;
	unsigned int depth;
	bool item_starts; /* the next line is the first of a list's item */
};

void outline_begin(struct outline *outline);
void outline_end(struct outline *outline);

void outline_open_group(struct outline *outline, const char *label);
void outline_close_group(struct outline *outline);
void outline_open_list(struct outline *outline, const char *label);
void outline_close_list(struct outline *outline);

/* Empty text is left out. */
void outline_bytes(struct outline *outline, const char *label, struct bytes text);
void outline_text(struct outline *outline, const char *label, const char *text);
void outline_printf(struct outline *outline, const char *label, const char *format, ...)
	PRINTF_LIKE(3, 4);

void outline_number(struct outline *outline, const char *label, int64_t value);
void outline_count(struct outline *outline, const char *label, uint64_t value);
void outline_flag(struct outline *outline, const char *label, bool value);

/* Text shows the unit after the number. */
void outline_amount(struct outline *outline, const char *label, uint64_t value, const char *unit);

/* Nanoseconds, which text shows as seconds. */
void outline_time(struct outline *outline, const char *label, uint64_t nanoseconds);

/* Words that each end with a NUL: an array in JSON, and a line for the shell in text. */
void outline_words(struct outline *outline, const char *label, struct bytes words);
