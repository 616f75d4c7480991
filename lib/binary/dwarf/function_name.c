/* The name of a function's entry. */
#include "lib/binary/dwarf/function_name.h"

#define ORIGINS_MAX 16
#define SCOPES_MAX 32

struct naming {
	struct units *units;
	struct loaded_unit *home;
	bool holds_lock;
};

/* What an entry and its origins say. */
struct description {
	const char *name, *linkage_name;
	uint32_t first_line;
	bool is_external;
	uint16_t tag;
	struct loaded_unit *unit; /* of the last origin, whose parents are its scopes; or NULL */
	uint64_t offset;
};

static struct loaded_unit *unit_of(struct naming *naming, struct reference reference)
{
	const struct unit *home = &naming->home->unit;

	if (!reference.is_shared && reference.offset - home->offset < home->bytes.size)
		return naming->home;
	if (!naming->units)
		return NULL;
	if (!naming->holds_lock)
		pthread_mutex_lock(&naming->units->lock);
	naming->holds_lock = true;
	return units_follow(naming->units, reference);
}

static struct description describe(struct naming *naming, struct reference reference)
{
	struct description found = {};
	struct entry entry;

	for (int i = 0; i < ORIGINS_MAX && (found.unit = unit_of(naming, reference)); i++) {
		const struct unit *unit = &found.unit->unit;
		struct cursor cursor = unit_cursor_at(unit, reference.offset - unit->offset);

		entry_begin(unit, &cursor, &entry);
		entry_read(unit, &cursor, &entry);
		found.tag = entry.kind.tag;
		found.offset = entry.offset;
		found.name = found.name ?: entry_text(unit, &entry, ATTRIBUTE_NAME);
		found.linkage_name = found.linkage_name ?:
					     entry_text(unit, &entry, ATTRIBUTE_LINKAGE_NAME);
		found.first_line = found.first_line ?:
					   (uint32_t)entry_number(&entry, ATTRIBUTE_DECL_LINE);
		found.is_external |= entry_has(&entry, ATTRIBUTE_EXTERNAL);
		if ((found.linkage_name && found.first_line && found.name) ||
		    !entry_origin(unit, &entry, found.unit->is_shared, &reference))
			break;
	}
	return found;
}

static bool is_container(uint16_t tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_class_type ||
	       tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_subprogram;
}

static void list_containers(struct loaded_unit *loaded)
{
	const struct unit *unit = &loaded->unit;
	struct cursor cursor = unit_cursor_at(unit, unit->root.offset);
	VECTOR(uint32_t) outer = {}; /* for each open entry, the container that it is in */
	uint32_t current = 0;
	struct entry entry;

	loaded->has_containers = true;
	while (cursor_left(&cursor)) {
		entry_begin(unit, &cursor, &entry);
		entry_skip(unit, &cursor, &entry);
		if (!entry.kind.tag && outer.count) {
			if (current != vector_last(&outer))
				loaded->containers.items[current - 1].end = (uint32_t)entry.offset;
			current = vector_pop(&outer);
		} else if (entry.kind.has_children) {
			vector_push(&outer, current);
			if (!is_container(entry.kind.tag) ||
			    (entry.kind.tag == DW_TAG_subprogram &&
			     entry_has(&entry, ATTRIBUTE_DECLARATION) &&
			     entry_has(&entry, ATTRIBUTE_LINKAGE_NAME)))
				continue;
			vector_push(&loaded->containers,
				    (struct container){ (uint32_t)entry.offset, 0, current });
			current = (uint32_t)loaded->containers.count;
		}
	}
	vector_deinit(&outer);
}

/* Its unit is NULL if the entry has none. */
static struct description describe_parent(struct naming *naming, const struct description *child)
{
	struct loaded_unit *loaded = child->unit;

	if (!loaded || !child->offset)
		return (struct description){};
	if (!loaded->has_containers)
		list_containers(loaded);

	const struct container *all = loaded->containers.items;
	size_t number = vector_count_up_to(&loaded->containers, .start, child->offset - 1);

	while (number && all[number - 1].end <= child->offset)
		number = all[number - 1].parent;
	if (!number)
		return (struct description){};
	return describe(naming, (struct reference){ loaded->unit.offset + all[number - 1].start,
						    loaded->is_shared });
}

/* In the demangler's words, so that a function has one name whether it is inlined or not. */
static void put_scopes(struct naming *naming, const struct description *inner, int depth,
		       struct buffer *out)
{
	struct description scope = describe_parent(naming, inner);

	if (!scope.unit || depth == SCOPES_MAX)
		return;
	/* These are C's: a nested function, and one that is declared extern "C". */
	if (!depth && (scope.tag == DW_TAG_subprogram ||
		       (scope.tag == DW_TAG_namespace && inner->is_external)))
		return;
	put_scopes(naming, &scope, depth + 1, out);
	if (scope.name && scope.name[0] != '<')
		buffer_put_string(out, scope.name);
	else if (scope.tag == DW_TAG_namespace)
		buffer_put_string(out, "(anonymous namespace)");
	else if (bytes_start_with(bytes_of_string(inner->name), "operator()"))
		buffer_put_string(out, "{lambda}");
	else
		buffer_put_string(out, "{unnamed type}");
	buffer_put_string(out, "::");
}

uint32_t function_name_put(struct units *units, struct loaded_unit *home, struct reference entry,
			   struct buffer *name)
{
	struct naming naming = { units, home };
	struct description function = describe(&naming, entry);

	/* gcc gives no mangled name to what is local to a file. */
	if (!function.linkage_name && function.name)
		put_scopes(&naming, &function, 0, name);
	buffer_put_bytes(name, bytes_of_string(function.linkage_name ?: function.name));
	if (naming.holds_lock)
		pthread_mutex_unlock(&units->lock);
	return function.first_line;
}
