/* Building stacks from frames, and walking stacks and the names in them. */
#pragma once

#include "lib/model/model.h"

/* `id` is the stack at each level in turn, from the leaf to the root. */
#define stack_for_each(id, model, leaf) \
	for (stack_id id = (leaf); id; id = model_stack(model, id)->caller)

struct stack_level {
	frame_id frame;
	stack_id stack;
};

/*
 * Collects frames from the leaf to the root, and interns them. It remembers the stack before,
 * since neighbouring samples share most of theirs. Zeroed, it is ready.
 */
struct stack_builder {
	VECTOR(frame_id) frames;
	VECTOR(struct stack_level) previous; /* root first */
	uint32_t epoch;
};

void stack_builder_deinit(struct stack_builder *builder);

static inline void stack_builder_add(struct stack_builder *builder, frame_id frame)
{
	vector_push(&builder->frames, frame);
}

/* The stack of the frames that were added; the builder is empty again. */
stack_id stack_builder_finish(struct stack_builder *builder, struct model *model);

/* What a profile shows for a sample: its stack, or else its address as a stack of one. */
static inline stack_id sample_stack(struct model *model, const struct sample *sample)
{
	return sample->stack || !sample->ip ? sample->stack :
					      model_intern_stack(model, 0, sample->ip);
}

/* The frame in which a profile puts a sample's own weight. */
static inline frame_id sample_leaf(const struct model *model, const struct sample *sample)
{
	return sample->stack ? model_stack(model, sample->stack)->frame : sample->ip;
}

size_t stack_depth(const struct model *model, stack_id stack);

/* One function at a location. There is always a last one, the only one that is not inlined. */
struct source_frame {
	string_id name, file; /* 0 if unknown */
	uint32_t line;
	bool inlined;
	scope_id next;
};

/* `source` is each function at a location in turn, from the innermost to the real one. */
#define location_for_each_source(source, model, location)                                        \
	for (struct source_frame source = location_innermost(model, location), *more_ = &source; \
	     more_; more_ = location_next_source(model, location, &source) ? more_ : NULL)

struct source_frame location_innermost(const struct model *model, const struct location *location);
bool location_next_source(const struct model *model, const struct location *location,
			  struct source_frame *source);

/* The real function's name, or 0. */
static inline string_id location_symbol(const struct model *model, const struct location *location)
{
	return model_function(model, location->names.function)->name;
}

/* How far the frame's run-time address lies into its function. */
uint64_t frame_symbol_offset(const struct model *model, frame_id id);

/* Appends what stands for a name that is unknown: "[basename of the object]" or "[unknown]". */
void location_put_placeholder(const struct model *model, const struct location *location,
			      struct buffer *out);
