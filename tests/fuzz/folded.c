/* Folded text is read, drawn and compared; and what is written of it reads back. */
#include <assert.h>

#include "formats/folded/reader.h"
#include "formats/folded/writer.h"
#include "formats/svg/flame.h"
#include "lib/profile/comparison.h"
#include "tests/fuzz/fuzz.h"

static bool read_text(struct calltree *tree, struct bytes text)
{
	struct source source;
	struct notices notices = {};

	source_init_memory(&source, text);

	struct error *error = folded_read(tree, &source, &notices, "");
	bool is_whole = !error;

	error_free(error);
	notices_deinit(&notices);
	source_deinit(&source);
	return is_whole;
}

static void write_and_read_back(const struct calltree *tree)
{
	struct calltree again = {};
	struct sink sink;

	sink_init(&sink, -1);
	folded_write(tree, &sink);
	buffer_reserve(&sink.buffer, 1);

	bool is_whole = read_text(&again, buffer_view(&sink.buffer));

	assert(is_whole);
	calltree_deinit(&again);
	sink_deinit(&sink);
}

static void draw(struct calltree *tree, bool reverse)
{
	struct flame flame = { tree, reverse };
	AUTO_BUFFER struct buffer out = {};

	flame_lay_out(&flame);
	svg_put_flame(&out, &flame, &(struct svg_options){ .title = "", .width = SVG_WIDTH_MIN });
	flame_deinit(&flame);
}

static void compare_with_itself(const struct calltree *tree)
{
	struct comparison comparison = {};

	for (enum side side = 0; side < SIDE_COUNT; side++)
		comparison_add_run(&comparison, side, tree, comparison_guess_period(tree));
	comparison_finish(&comparison);
	assert(!comparison_grew(&comparison.total));
	comparison_deinit(&comparison);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct calltree tree = {};

	if (size && read_text(&tree, bytes_of(data, size))) {
		write_and_read_back(&tree);
		draw(&tree, size & 1);
		if (comparison_weigh(&tree) > 0)
			compare_with_itself(&tree);
	}
	calltree_deinit(&tree);
	return 0;
}
