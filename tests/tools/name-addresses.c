/*
 * Prints the function at addresses of a binary; or with --frames, for each function there from the
 * innermost, its mangled name, first line, line and discriminator.
 * usage: name-addresses [--frames] FILE HEX-ADDRESS...
 */
#include <stdio.h>

#include "lib/model/stack.h"
#include "lib/symbol/symbolizer.h"

static void print_frames(const struct model *model, const struct location *location)
{
	for (scope_id id = location->names.scope; id; id = model_scope(model, id)->caller) {
		const struct scope *scope = model_scope(model, id);

		printf("%s %u %u %u\n",
		       model_text(model, scope->linkage	     ?:
						 scope->name ?:
							       location_symbol(model, location)),
		       scope->first_line, scope->line, scope->discriminator);
	}
}

int main(int argc, char **argv)
{
	bool with_frames = argc > 1 && !strcmp(argv[1], "--frames");

	argc -= with_frames;
	argv += with_frames;

	const struct search_paths paths = { .symfs = "." };
	AUTO_FREE char *path = xasprintf("/%s", argc > 1 ? argv[1] : "");
	struct binaries binaries;
	struct model model;

	model_init(&model);
	binaries_init(&binaries, &model, &paths);

	struct symbolizer *symbolizer = symbolizer_create(&binaries,
							  with_frames ? NAMES_FULL : NAMES_SYMBOLS);
	struct object_identity identity = { model_add_machine(&model), OBJECT_FILE,
					    bytes_of_string(path) };
	const struct object *object = model_intern_object(&model, &identity);

	for (int i = 2; i < argc; i++) {
		struct location_key key = { .object = object->id };

		binary_offset(binaries_get(&binaries, object), strtoull(argv[i], NULL, 16),
			      &key.offset);

		location_id id = model_intern_location(&model, key);

		symbolize_location(symbolizer, id);
		if (with_frames)
			print_frames(&model, model_location(&model, id));
		else
			printf("%s %s\n", argv[i],
			       model_text(&model,
					  location_symbol(&model, model_location(&model, id))));
	}
	symbolizer_destroy(symbolizer);
	binaries_deinit(&binaries);
	model_deinit(&model);
	return EXIT_SUCCESS;
}
