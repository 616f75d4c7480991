/* What a Perfetto trace sends once and then refers to by number. */
#pragma once

#include "lib/profile/archive.h"

struct interned_frame {
	location_id location;
	uint32_t depth; /* of the inlined function, from the innermost */
};

/* Set `archive`, and zero the rest. */
struct interning {
	struct archive *archive;
	struct buffer pending; /* an InternedData for the next packet, which empties it */

	struct strings slice_names, functions, paths;
	TABLE(struct interned_frame) frames;
	MEMO(bool) sent_objects, sent_stacks;
	VECTOR(uint32_t) callstack; /* the leaf first */
};

void interning_deinit(struct interning *interning);

uint32_t intern_slice_name(struct interning *interning, struct bytes name);

/* Takes a stack of the archive. */
uint32_t intern_callstack(struct interning *interning, stack_id stack);
