/* The payloads of samples as text, with each event's format compiled once. */
#pragma once

#include "formats/printer.h"

/* Zeroed, it is empty. */
struct payload_texts {
	MEMO(struct tracepoint_text *) by_event;
};

void payload_texts_deinit(struct payload_texts *texts);
void payload_texts_put(struct payload_texts *texts, const struct print_options *options,
		       const struct record *record, struct buffer *out);
