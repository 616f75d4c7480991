/* What a Perfetto trace sends once. Its numbers start at 1, so ours are sent plus 1. */
#include "formats/perfetto/interning.h"

#include "formats/perfetto/schema.h"
#include "formats/protobuf.h"

void interning_deinit(struct interning *interning)
{
	buffer_deinit(&interning->pending);
	strings_deinit(&interning->slice_names);
	strings_deinit(&interning->functions);
	strings_deinit(&interning->paths);
	table_deinit(&interning->frames);
	memo_deinit(&interning->sent_objects);
	memo_deinit(&interning->sent_stacks);
	vector_deinit(&interning->callstack);
}

static size_t begin_entry(struct buffer *out, uint32_t field, uint32_t id)
{
	size_t start = protobuf_begin(out, field);

	protobuf_number(out, INTERNED_ID, id);
	return start;
}

static uint32_t intern_text(struct buffer *out, struct strings *table, uint32_t field,
			    struct bytes text)
{
	text = text.size ? text : bytes_of_string("[unknown]");

	uint32_t known = strings_count(table), id = strings_intern(table, text);

	if (id > known) {
		size_t start = begin_entry(out, field, id);

		protobuf_text(out, INTERNED_TEXT, text);
		buffer_end_blob(out, start);
	}
	return id;
}

uint32_t intern_slice_name(struct interning *interning, struct bytes name)
{
	return intern_text(&interning->pending, &interning->slice_names, INTERNED_SLICE_NAME, name);
}

static uint32_t intern_mapping(struct interning *interning, object_id id)
{
	const struct object *object = model_object(&interning->archive->kept, id);
	bool *sent = memo_at(&interning->sent_objects, 0, id);
	struct buffer *out = &interning->pending;

	if (*sent)
		return id + 1;
	*sent = true;

	/* Perfetto puts a slash before each part of a path. */
	const char *name = object ? object->name + (object->name[0] == '/') : "";
	uint32_t path = intern_text(out, &interning->paths, INTERNED_PATH, bytes_of_string(name));
	size_t start = begin_entry(out, INTERNED_BUILD_ID, id + 1);

	protobuf_bytes(out, INTERNED_TEXT,
		       object ? build_id_view(&object->identity.build_id) : bytes_of("", 0));
	buffer_end_blob(out, start);
	start = begin_entry(out, INTERNED_MAPPING, id + 1);
	protobuf_number(out, INTERNED_MAPPING_BUILD_ID, id + 1);
	protobuf_number(out, INTERNED_MAPPING_PATH, path);
	buffer_end_blob(out, start);
	return id + 1;
}

static uint32_t intern_frame(struct interning *interning, struct interned_frame key,
			     const struct source_frame *source)
{
	const struct location *location = model_location(&interning->archive->kept, key.location);
	uint32_t known = interning->frames.count, id = table_intern(&interning->frames, &key);
	struct buffer *out = &interning->pending;

	if (id <= known)
		return id;

	uint32_t mapping = intern_mapping(interning, location->key.object);
	uint32_t function = intern_text(out, &interning->functions, INTERNED_FUNCTION,
					archive_name(interning->archive, location, source));
	size_t start = begin_entry(out, INTERNED_FRAME, id);

	protobuf_number(out, INTERNED_FRAME_FUNCTION, function);
	protobuf_number(out, INTERNED_FRAME_MAPPING, mapping);
	protobuf_number(out, INTERNED_FRAME_OFFSET,
			location->names.has_vaddr ? location->names.vaddr : location->key.offset);
	buffer_end_blob(out, start);
	return id;
}

uint32_t intern_callstack(struct interning *interning, stack_id stack)
{
	const struct model *kept = &interning->archive->kept;
	bool *sent = memo_at(&interning->sent_stacks, 0, stack);
	stack_id id = stack;

	if (*sent)
		return stack + 1;
	*sent = true;
	do {
		struct interned_frame key = {
			model_frame(kept, model_stack(kept, id)->frame)->location
		};

		location_for_each_source(source, kept, model_location(kept, key.location)) {
			vector_push(&interning->callstack, intern_frame(interning, key, &source));
			key.depth++;
		}
		id = model_stack(kept, id)->caller;
	} while (id);

	size_t start = begin_entry(&interning->pending, INTERNED_CALLSTACK, stack + 1);

	while (interning->callstack.count)
		protobuf_number(&interning->pending, INTERNED_CALLSTACK_FRAME,
				vector_pop(&interning->callstack));
	buffer_end_blob(&interning->pending, start);
	return stack + 1;
}
