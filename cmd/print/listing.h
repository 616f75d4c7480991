/* The instructions between a sample's last branches, and the source line of each. */
#pragma once

#include "cmd/print/instructions.h"
#include "cmd/print/sources.h"
#include "formats/fields.h"
#include "lib/symbol/symbolizer.h"

/* Set `fields` and `instructions`, and zero the rest. */
struct listing {
	print_fields fields;
	struct instructions *instructions;
	struct symbolizer *symbolizer; /* the recording names only the ends of each block */
	struct sources sources;
	struct buffer blocks, source_line;
};

void listing_deinit(struct listing *listing);

/* Each gives whole lines, which last until the next call. */
struct bytes listing_blocks(struct listing *listing, const struct record *record);
struct bytes listing_source_line(struct listing *listing, const struct record *record);
