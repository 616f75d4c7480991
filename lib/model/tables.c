/* The numbered definitions that samples refer to. */
#include "lib/model/tables.h"

void tables_init(struct tables *tables)
{
	*tables = (struct tables){};
	vector_push(&tables->objects, NULL);
	table_init(&tables->functions);
	table_init(&tables->scopes);
	table_init(&tables->locations);
	table_init(&tables->frames);
	table_init(&tables->stacks);
}

void tables_deinit(struct tables *tables)
{
	strings_deinit(&tables->strings);
	vector_for_each(object, &tables->objects)
		if (*object)
			object_destroy(*object);
	vector_deinit(&tables->objects);
	table_deinit(&tables->functions);
	table_deinit(&tables->scopes);
	table_deinit(&tables->locations);
	table_deinit(&tables->frames);
	table_deinit(&tables->stacks);
}

object_id tables_add_object(struct tables *tables, struct object *object)
{
	object->id = (object_id)tables->objects.count;
	vector_push(&tables->objects, object);
	return object->id;
}

const char *frame_origin_name(enum frame_origin origin)
{
	static const char *const names[] = {
		[FRAME_RECORDED] = "recorded", [FRAME_REGISTERS] = "registers",
		[FRAME_CFI] = "cfi",	       [FRAME_POINTER] = "frame-pointer",
		[FRAME_STITCHED] = "stitched", [FRAME_LBR] = "lbr",
		[FRAME_DECODED] = "decoded",   [FRAME_INSTRUCTIONS] = "instructions",
		[FRAME_IN_KERNEL] = "bpf",     [FRAME_INTERPRETER] = "interpreter",
	};

	return origin < ARRAY_SIZE(names) ? names[origin] : "unknown";
}

const char *language_name(enum language language)
{
	static const char *const names[] = {
		[LANGUAGE_NATIVE] = "native",
		[LANGUAGE_PYTHON] = "python",
	};

	return language < ARRAY_SIZE(names) ? names[language] : "unknown";
}
