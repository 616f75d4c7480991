/* The GNU build ID. */
#include "lib/base/build_id.h"

#define PERF_BUILD_ID_SIZE 20

struct build_id build_id_from(struct bytes bytes)
{
	struct build_id id = { .size = (uint8_t)min(bytes.size, BUILD_ID_SIZE_MAX) };

	if (id.size)
		memcpy(id.data, bytes.data, id.size);
	return id;
}

bool build_id_matches(const struct build_id *recorded, const struct build_id *actual)
{
	if (recorded->size == PERF_BUILD_ID_SIZE && actual->size)
		return !memcmp(recorded->data, actual->data, PERF_BUILD_ID_SIZE);
	return bytes_equal(build_id_view(recorded), build_id_view(actual));
}
