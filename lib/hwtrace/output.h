/* Where decoded records go. */
#pragma once

#include "lib/model/model.h"

struct hwtrace_output {
	struct model *model;
	void *context;
	void (*write)(void *context, const struct record *record);

	/* For plain branches, as stream_encode_sample() and stream_write_codes(). */
	bool (*encode)(void *context, const struct sample *sample, struct sample_code *code);
	void (*write_codes)(void *context, const struct record *record,
			    const struct sample_code *codes, size_t count);
};
