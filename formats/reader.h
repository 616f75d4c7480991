/* What every format that enters a command offers. */
#pragma once

#include "lib/base/source.h"
#include "lib/model/model.h"

typedef void offset_visitor(void *context, uint64_t offset);

struct reader {
	/*
	 * Fills in the next record, or RECORD_END. The caller has applied all earlier ones to the
	 * model, and may have reset it. After an error or the end, only `destroy` is called.
	 */
	struct error *(*next)(struct reader *reader, struct record *record);
	void (*destroy)(struct reader *reader);
	/* See input_preview(). May be NULL. */
	void (*preview)(struct reader *reader, const struct object *object, offset_visitor *visit,
			void *context);
};
