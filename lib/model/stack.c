/* Building stacks from frames, and walking stacks and the names in them. */
#include "lib/model/stack.h"

void stack_builder_deinit(struct stack_builder *builder)
{
	vector_deinit(&builder->frames);
	vector_deinit(&builder->previous);
}

/* Levels that arrived together are neighbours, and a look there spares a cache miss. */
static ALWAYS_INLINE stack_id intern_callee(struct model *model, stack_id caller, frame_id frame)
{
	if (caller < model->tables.stacks.count) {
		const struct stack *next = model_stack(model, caller + 1);

		if (next->caller == caller && next->frame == frame)
			return caller + 1;
	}
	return model_intern_stack(model, caller, frame);
}

/* All levels under a new one are new too, so their numbers and hash slots are known ahead. */
static ALWAYS_INLINE void prefetch_new(const struct model *model, stack_id stack,
				       const frame_id *frames, size_t count)
{
	const struct hash_index *index = &model->tables.stacks.table.index;

	while (count--) {
		struct stack key = { stack++, frames[count] };

		__builtin_prefetch(&index->slots[hash_bytes(&key, sizeof(key)) & index->mask]);
	}
}

stack_id stack_builder_finish(struct stack_builder *builder, struct model *model)
{
	size_t depth = builder->frames.count;

	if (!depth)
		return 0;
	if (epoch_has_changed(&builder->epoch, model->epoch))
		builder->previous.count = 0;
	vector_reserve(&builder->previous, depth);

	size_t known = min(builder->previous.count, depth);
	const frame_id *frames = builder->frames.items;
	struct stack_level *levels = builder->previous.items;
	size_t level = 0;

	while (level < known && levels[level].frame == frames[depth - 1 - level])
		level++;

	stack_id stack = level ? levels[level - 1].stack : 0;

	for (stack_id newest = model->tables.stacks.count; level < depth; level++) {
		frame_id frame = frames[depth - 1 - level];

		stack = intern_callee(model, stack, frame);
		levels[level] = (struct stack_level){ frame, stack };
		if (stack == newest + 1)
			prefetch_new(model, stack, frames, depth - 1 - level);
	}
	builder->previous.count = depth;
	builder->frames.count = 0;
	return stack;
}

size_t stack_depth(const struct model *model, stack_id stack)
{
	size_t depth = 0;

	stack_for_each(id, model, stack)
		depth++;
	return depth;
}

static struct source_frame source_of(const struct model *model, const struct location *location,
				     scope_id id)
{
	const struct scope *scope = model_scope(model, id);

	return (struct source_frame){
		.name = scope->caller ? scope->name : location_symbol(model, location),
		.file = scope->file,
		.line = scope->line,
		.inlined = scope->caller != 0,
		.next = scope->caller,
	};
}

struct source_frame location_innermost(const struct model *model, const struct location *location)
{
	return source_of(model, location, location->names.scope);
}

bool location_next_source(const struct model *model, const struct location *location,
			  struct source_frame *source)
{
	if (!source->inlined)
		return false;
	*source = source_of(model, location, source->next);
	return true;
}

uint64_t frame_symbol_offset(const struct model *model, frame_id id)
{
	const struct location *location = model_frame_location(model, id);

	return location->key.offset + model_frame(model, id)->is_return -
	       model_function(model, location->names.function)->start;
}

void location_put_placeholder(const struct model *model, const struct location *location,
			      struct buffer *out)
{
	const struct object *object = model_object(model, location->key.object);
	const char *name = object ? object_basename(object) : "unknown";

	if (name[0] == '[')
		buffer_put_string(out, name);
	else
		buffer_printf(out, "[%s]", name);
}
