/* Address spaces, against an array with one entry for each page. */
#include "lib/model/model.h"
#include "tests/support/test.h"

#define PAGES 64
#define SPACES 4

struct page {
	struct object *object;
	uint64_t offset;
};

static struct object *object_named(struct model *model, const char *path)
{
	struct machine *machine = model->machines.count ? model->machines.items[0] :
							  model_add_machine(model);

	return model_intern_object(model,
				   &(struct object_identity){ .machine = machine,
							      .path = bytes_of_string(path) });
}

static void check_space(const struct space *space, const struct page *pages)
{
	for (uint64_t page = 0; page < PAGES; page++) {
		const struct mapping *mapping = space_find(space, page);

		CHECK(pages[page].object == (mapping ? mapping->object : NULL));
		if (mapping)
			CHECK_EQUAL(pages[page].offset, mapping_offset(mapping, page));
	}
}

TEST(overlapping_mappings_and_forks_match_a_page_table)
{
	struct model model;
	struct space spaces[SPACES] = {};
	struct page pages[SPACES][PAGES] = {};

	model_init(&model);

	struct object *objects[] = { object_named(&model, "/a"), object_named(&model, "/b"), NULL };

	for (int step = 0; step < 20000; step++) {
		size_t which = test_random_below(SPACES), other = test_random_below(SPACES);
		struct mapping mapping = { .start = test_random_below(PAGES),
					   .offset = test_random() };

		mapping.end = mapping.start +
			      test_random_below(PAGES - mapping.start + 1) / (1 + step % 8);
		mapping.object = objects[test_random_below(ARRAY_SIZE(objects))];
		if (mapping.object)
			space_map(&spaces[which], &mapping);
		else
			space_unmap(&spaces[which], mapping.start, mapping.end);
		for (uint64_t page = mapping.start; page < mapping.end; page++)
			pages[which][page] = (struct page){ mapping.object,
							    mapping.offset + page - mapping.start };
		if (step % 16 == 0) {
			space_copy(&spaces[other], &spaces[which]);
			memmove(pages[other], pages[which], sizeof(pages[other]));
		}
		for (size_t i = 0; i < SPACES; i++)
			check_space(&spaces[i], pages[i]);
	}
	for (size_t i = 0; i < SPACES; i++)
		space_deinit(&spaces[i]);
	CHECK_EQUAL(0, objects[0]->mappings + objects[1]->mappings);
	model_deinit(&model);
}

TEST(the_old_image_answers_only_until_an_exec_has_ended)
{
	struct model model;
	struct space space = {};

	model_init(&model);

	struct object *old = object_named(&model, "/old"), *new = object_named(&model, "/new");

	space_map(&space, &(struct mapping){ .start = 0, .end = 20, .object = old });
	space_exec(&space);
	space_map(&space, &(struct mapping){ .start = 10, .end = 30, .object = new });
	CHECK(space_find(&space, 5)->object == old);
	CHECK(space_find(&space, 15)->object == new);
	space_end_exec(&space);
	CHECK(!space_find(&space, 5));
	space_deinit(&space);
	model_deinit(&model);
}
