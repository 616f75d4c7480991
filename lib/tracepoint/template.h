/*
 * A "print fmt" whose arguments are plain fields, compiled once. That covers system calls and
 * probes, which are the bulk of most recordings, at a fraction of the cost of interpreting it.
 */
#pragma once

#include "lib/base/buffer.h"
#include "lib/model/event.h"

struct print_template;

/* NULL if the event's format needs more than a template can do. */
struct print_template *print_template_compile(const struct event *event);
void print_template_destroy(struct print_template *template);

/* False, with nothing appended, if the payload lacks a field. */
bool print_template_put(const struct print_template *template, const struct sample *sample,
			struct buffer *out);
