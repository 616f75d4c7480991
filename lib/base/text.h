/* Untrusted text: UTF-8, escaping for lines and terminals, and reading files line by line. */
#pragma once

#include "lib/base/buffer.h"

/* The length of the valid UTF-8 sequence at the start of non-empty text, or 0. */
size_t text_utf8_length(struct bytes text);

/*
 * Appends text so that it stays on one line and cannot drive a terminal: control characters and
 * invalid UTF-8 become \n, \t, \r or \xNN, and so does each byte in `also`, which may be NULL.
 */
void text_escape(struct buffer *out, struct bytes text, const char *also);

/* The same, but tabs stay, since they break no line. */
void text_escape_with_tabs(struct buffer *out, struct bytes text);

/* Appends a word so that a shell reads it back as it is. */
void text_quote_for_shell(struct buffer *out, struct bytes word);

/* Without a byte-order mark at its start. */
struct bytes text_skip_bom(struct bytes text);

/* Without white space at either end. */
struct bytes text_trim(struct bytes text);

/* Takes the next line off `text`, less its LF or CRLF. False when none is left. */
bool text_next_line(struct bytes *text, struct bytes *line);

/* Takes blanks and a hexadecimal number, with or without 0x, off the start of `text`. */
bool text_take_hex(struct bytes *text, uint64_t *value);

/*
 * Moves `*at` past a decimal number, or a hexadecimal one after 0x. False, and unmoved, if there is
 * none or it is too large. A leading zero is not octal: perf pads CPU numbers with it.
 */
bool text_scan_integer(const char **at, uint64_t *value);

/* The candidate that a typo most likely meant, or NULL if none is close. */
const char *text_nearest(const char *typed, const char *const *candidates, size_t count);
