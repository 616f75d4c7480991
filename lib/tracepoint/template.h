/* A "print fmt", compiled once to literal texts and conversions. */
#pragma once

#include "lib/tracepoint/text.h"

struct print_template;

/* NULL if the event has no "print fmt", or one that only the kernel could follow. */
struct print_template *print_template_compile(const struct event *event,
					      const struct tracepoint_kernel *kernel);
void print_template_destroy(struct print_template *template);

/* Appends escaped text. False, with nothing appended, if the format fails on the payload. */
bool print_template_put(struct print_template *template, const struct sample *sample,
			struct buffer *out);
