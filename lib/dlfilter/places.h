/*
 * Answers a plugin's questions about addresses, whether or not the input has names. It leaves the
 * model's names as they were, so a plugin cannot change what the command writes.
 */
#pragma once

#include "filters/perf_dlfilter.h"
#include "lib/binary/find/search.h"
#include "lib/model/model.h"

struct places;

struct places *places_create(struct model *model, const struct search_paths *paths);
void places_destroy(struct places *places);

/* A copy that lasts as long as `places`. Under perf, plugins keep pointers to names for good. */
const char *places_keep(struct places *places, struct bytes text);

/* The frame of an address in a sample's thread: in the sample's mode, or else in the other. */
frame_id places_frame(struct places *places, const struct record *sample, uint64_t address);

/* All but `filtered` and `comm`. */
void places_describe(struct places *places, const struct record *sample, frame_id id,
		     struct perf_dlfilter_al *description);

/* The innermost source file at a frame, or NULL. */
const char *places_source(struct places *places, const struct record *sample, frame_id frame,
			  uint32_t *line);

/* The code from a frame's address to the end of its mapping. It is empty if there is no file. */
struct bytes places_code(struct places *places, const struct record *sample, frame_id id);

/* The one instruction there. It is empty except on x86. */
struct bytes places_instruction(struct places *places, const struct record *sample, frame_id frame);
