/* Gives locations their names, each once. */
#pragma once

#include "lib/object/binaries.h"

struct symbolizer;

/* `level` is NAMES_SYMBOLS, which reads no DWARF, or NAMES_FULL. The binaries stay the caller's. */
struct symbolizer *symbolizer_create(struct binaries *binaries, enum name_level level);
void symbolizer_destroy(struct symbolizer *symbolizer);

/*
 * Starts to read the running kernel's symbols in the background, before any input has come. That
 * stops if the first event that is passed on here leaves the kernel out.
 */
void symbolizer_prefetch(struct symbolizer *symbolizer);
void symbolizer_see_event(struct symbolizer *symbolizer, const struct event *event);

/*
 * Before much DWARF is read for one address, `preview` may call symbolizer_expect() with the
 * offsets in that object that are soon to come, so that threads can share the work.
 */
struct previewer {
	void (*preview)(void *context, const struct object *object, struct symbolizer *symbolizer);
	void *context;
};

void symbolizer_set_previewer(struct symbolizer *symbolizer, struct previewer previewer);
void symbolizer_expect(void *context, uint64_t offset); /* the context is the symbolizer */

/*
 * Has it look again at what an earlier stage left without a name or a line, and cure the notices
 * that the caller holds: see notices_hold().
 */
void symbolizer_look_again(struct symbolizer *symbolizer);

/* Has a function that only .eh_frame knows be named by its address, as "[postgres+0x1a2b0]". */
void symbolizer_name_by_address(struct symbolizer *symbolizer);

/* Between records, closes binaries that are idle. Nobody else may be holding any of them. */
void symbolizer_let_go(struct symbolizer *symbolizer);

/* Otherwise this does nothing if the location has been named at this level already. */
void symbolize_location(struct symbolizer *symbolizer, location_id id);

/*
 * Names all that a sample refers to. Call it before the sample is written anywhere. Only this names
 * JIT code, for which it gives the sample other frames and another stack.
 */
void symbolize_sample(struct symbolizer *symbolizer, struct record *record);
