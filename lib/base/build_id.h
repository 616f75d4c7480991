/* The GNU build ID, by which one build of a binary is told from another. */
#pragma once

#include "lib/base/bytes.h"

#define BUILD_ID_SIZE_MAX 32

struct build_id {
	uint8_t size; /* 0 if unknown */
	uint8_t data[BUILD_ID_SIZE_MAX];
};

/* Longer IDs are cut to BUILD_ID_SIZE_MAX. */
struct build_id build_id_from(struct bytes bytes);

static inline struct bytes build_id_view(const struct build_id *id)
{
	return bytes_of(id->data, id->size);
}

/* Allows for perf, which pads shorter IDs with zeroes to 20 bytes and cuts longer ones there. */
bool build_id_matches(const struct build_id *recorded, const struct build_id *actual);
