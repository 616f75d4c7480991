/* Probes as tracefs defines them: their lines, and the names of their events. */
#include <inttypes.h>

#include "lib/probe/probe.h"
#include "lib/probe/scan.h"

static bool types_are_equal(const struct value_type *a, const struct value_type *b)
{
	return a->kind == b->kind && a->size == b->size && a->items == b->items &&
	       a->bit_width == b->bit_width && a->bit_offset == b->bit_offset &&
	       a->implied == b->implied;
}

bool probes_are_alike(const struct probe *a, const struct probe *b)
{
	if (a->event != b->event || a->group != b->group || a->is_return != b->is_return ||
	    a->values.count != b->values.count ||
	    (a->image->kind == IMAGE_USER) != (b->image->kind == IMAGE_USER))
		return false;
	for (size_t i = 0; i < a->values.count; i++) {
		const struct probe_value *left = &a->values.items[i], *right = &b->values.items[i];

		if (left->name != right->name ||
		    !types_are_equal(&left->fetch.type, &right->fetch.type))
			return false;
	}
	return true;
}

const char *probe_full_name(struct probes *probes, const struct probe *probe)
{
	return keep_printf(&probes->arena, "%s:%s", probe->group, probe->event);
}

void probes_rename(struct probes *probes, size_t first, const struct strings *taken)
{
	const struct probe before = probes->items[first];
	struct probe after = before;

	for (int i = 1; strings_find(taken, bytes_of_string(probe_full_name(probes, &after))); i++)
		after.event = keep_printf(&probes->arena, "%s_%d", before.event, i);
	for (size_t i = first; after.event != before.event && i < probes->count; i++)
		if (probes_are_alike(&before, &probes->items[i]))
			probes->items[i].event = after.event;
}

void probes_separate(struct probes *probes)
{
	VECTOR(size_t) owners = {}; /* by the number of a name, the first probe to have it */
	struct strings taken = {};

	for (size_t i = 0; i < probes->count; i++) {
		const struct probe *probe = &probes->items[i];
		string_id name = strings_find(&taken,
					      bytes_of_string(probe_full_name(probes, probe)));

		if (name && name <= owners.count &&
		    probes_are_alike(probe, &probes->items[owners.items[name - 1]]))
			continue;
		probes_rename(probes, i, &taken);
		keep_printf(&taken, "%s", probe_full_name(probes, probe));
		vector_push(&owners, i);
	}
	strings_deinit(&taken);
	vector_deinit(&owners);
}

static void print_place(const struct probe *probe, struct buffer *out)
{
	const struct image *image = probe->image;

	if (image->kind == IMAGE_USER || (image->kind == IMAGE_MODULE && probe->symbol))
		buffer_printf(out, "%s:", image->name);
	if (probe->symbol)
		buffer_printf(out, "%s+%" PRIu64, probe->symbol, probe->offset);
	else
		buffer_printf(out, "0x%" PRIx64, probe->offset);
	if (probe->semaphore)
		buffer_printf(out, "(0x%" PRIx64 ")", probe->semaphore);
}

void probe_print(const struct probe *probe, struct buffer *out)
{
	buffer_printf(out, "%c:%s/%s ", probe->is_return ? 'r' : 'p', probe->group, probe->event);
	print_place(probe, out);
	vector_for_each(value, &probe->values) {
		buffer_printf(out, " %s%s", value->is_named ? value->name : "",
			      value->is_named ? "=" : "");
		fetch_print(&value->fetch, out);
		/* A bare $retval stays bare, as in perf. */
		if (value->is_named || !value->fetch.type.implied)
			value_type_print(&value->fetch.type, out);
	}
}
