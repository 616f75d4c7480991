/*
 * Our DEFLATE decoder against zlib. The input is first a stream, which we must read if zlib does,
 * and then data, which must come back from zlib's compression at any offset.
 */
#include <assert.h>
#include <zlib.h>

#include "lib/binary/inflate/seekable.h"
#include "tests/fuzz/fuzz.h"

#define SIZE_LIMIT MIB(1)

static void check(struct bytes packed, struct bytes expected, bool is_sound)
{
	struct restart_points points = {};
	struct inflater inflater;
	size_t half = expected.size / 2;

	inflater_init(&inflater, packed, expected.size, &points);

	bool is_same = bytes_equal(inflater_read(&inflater, 0, expected.size), expected);

	assert((inflater_finish(&inflater) && is_same) || !is_sound);
	inflater_deinit(&inflater);
	inflater_init_at(&inflater, packed, expected.size, &points, half);
	is_same = bytes_equal(inflater_read(&inflater, half, half),
			      bytes_of(expected.data + half, half));
	assert(is_same || !is_sound);
	inflater_deinit(&inflater);
	vector_deinit(&points);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static uint8_t out[SIZE_LIMIT];
	uLongf given = sizeof(out);
	bool is_sound = uncompress(out, &given, data, size) == Z_OK;

	check(bytes_of(data, size), bytes_of(out, is_sound ? given : sizeof(out)), is_sound);
	given = sizeof(out);
	if (compress2(out, &given, data, size, (int)(size % 10)) == Z_OK)
		check(bytes_of(out, given), bytes_of(data, size), true);
	return 0;
}
