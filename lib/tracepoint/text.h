/* An event's payload as one line of text, the way its format's "print fmt" says. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/model/event.h"

/* What a format can refer to outside the payload. All of it may be zero. */
struct tracepoint_kernel {
	struct bytes strings; /* the text of tracefs's printk_formats */
	uint8_t word_size;

	/* The kernel function at an address, or NULL. The name lasts until the next call. */
	const char *(*find_function)(void *context, struct machine *machine, uint64_t address,
				     uint64_t *start);
	void *context;
};

struct tracepoint_text;

struct tracepoint_text *tracepoint_text_create(const struct event *event,
					       const struct tracepoint_kernel *kernel);

/* Lets NULL pass. */
void tracepoint_text_destroy(struct tracepoint_text *text);

/*
 * Appends escaped text. Where there is no usable format, or it fails on the payload, that
 * is "name=value" for each field that the payload holds.
 */
void tracepoint_text_put(struct tracepoint_text *text, const struct sample *sample,
			 struct buffer *out);

/* Appends one value, escaped: a number, a string, "{1,2}", or bytes in hexadecimal. */
void tracepoint_put_value(const struct event_field *field, const struct field_value *value,
			  struct buffer *out);
