/* Any "print fmt", with its flags, symbols and expressions, through libtraceevent. */
#pragma once

#include "lib/tracepoint/text.h"

struct print_interpreter;

/* NULL if the library is not there, or cannot print this first payload by the format. */
struct print_interpreter *print_interpreter_create(const struct event *event,
						   const struct tracepoint_kernel *kernel,
						   struct bytes payload);
void print_interpreter_destroy(struct print_interpreter *interpreter);

/* Appends escaped text. The payload must hold all of the event's fields. */
void print_interpreter_put(struct print_interpreter *interpreter, struct bytes payload,
			   struct buffer *out);
