/* Prints the function at addresses of a binary. usage: name-addresses FILE HEX-ADDRESS... */
#include <stdio.h>

#include "lib/model/stack.h"
#include "lib/symbol/symbolizer.h"

int main(int argc, char **argv)
{
	const struct search_paths paths = { .symfs = "." };
	AUTO_FREE char *path = xasprintf("/%s", argc > 1 ? argv[1] : "");
	struct binaries binaries;
	struct model model;

	model_init(&model);
	binaries_init(&binaries, &model, &paths);

	struct symbolizer *symbolizer = symbolizer_create(&binaries, NAMES_SYMBOLS);
	struct object_identity identity = { model_add_machine(&model), OBJECT_FILE,
					    bytes_of_string(path) };
	const struct object *object = model_intern_object(&model, &identity);

	for (int i = 2; i < argc; i++) {
		struct location_key key = { .object = object->id };

		binary_offset(binaries_get(&binaries, object), strtoull(argv[i], NULL, 16),
			      &key.offset);

		location_id id = model_intern_location(&model, key);

		symbolize_location(symbolizer, id);
		printf("%s %s\n", argv[i],
		       model_text(&model, location_symbol(&model, model_location(&model, id))));
	}
	symbolizer_destroy(symbolizer);
	binaries_deinit(&binaries);
	model_deinit(&model);
	return EXIT_SUCCESS;
}
