/* Trims stacks by the names of their functions. */
#include "lib/filter/trimmer.h"

/* Sets the generations of trimmed locations apart from those of code. */
#define GENERATION_TRIMMED 0x80000000U

enum match {
	MATCH_KNOWN = 1 << 0,
	MATCH_SHOW_FROM = 1 << 1,
	MATCH_PRUNE_FROM = 1 << 2,
	MATCH_HIDE = 1 << 3,
};

/* One function of the stack in hand. A frame has several where calls were inlined. */
struct call {
	frame_id frame;
	struct source_frame source;
	uint8_t matches; /* enum match */
	bool dropped;
};

struct trimmed {
	bool is_known;
	stack_id stack;
};

struct trimmer {
	struct model *model;
	const struct trim_plan *plan;
	MEMO(struct trimmed) by_stack;
	MEMO(uint8_t) by_name, by_object; /* enum match */
	VECTOR(struct call) calls; /* leaf first */
	struct stack_builder builder;
};

struct trimmer *trimmer_create(struct model *model, const struct trim_plan *plan)
{
	struct trimmer *trimmer = xnew(struct trimmer);

	trimmer->model = model;
	trimmer->plan = plan;
	return trimmer;
}

void trimmer_destroy(struct trimmer *trimmer)
{
	if (!trimmer)
		return;
	memo_deinit(&trimmer->by_stack);
	memo_deinit(&trimmer->by_name);
	memo_deinit(&trimmer->by_object);
	vector_deinit(&trimmer->calls);
	stack_builder_deinit(&trimmer->builder);
	free(trimmer);
}

static uint8_t match_text(const struct trim_plan *plan, const char *name)
{
	return MATCH_KNOWN |
	       (plan->show_from && pattern_matches(plan->show_from, name) ? MATCH_SHOW_FROM : 0) |
	       (plan->prune_from && pattern_matches(plan->prune_from, name) ? MATCH_PRUNE_FROM :
									      0) |
	       (plan->hide && pattern_matches(plan->hide, name) ? MATCH_HIDE : 0);
}

/* A function with no name goes by what a profile shows for it, such as [libc.so.6]. */
static uint8_t match_function(struct trimmer *trimmer, const struct location *location,
			      string_id name)
{
	const struct model *model = trimmer->model;
	uint8_t *known = name ? memo_at(&trimmer->by_name, model->epoch, name) :
				memo_at(&trimmer->by_object, model->epoch, location->key.object);

	if (unlikely(!*known)) {
		AUTO_BUFFER struct buffer placeholder = {};

		location_put_placeholder(model, location, &placeholder);
		*known = match_text(trimmer->plan,
				    name ? model_text(model, name) : buffer_string(&placeholder));
	}
	return *known;
}

static struct error *list_calls(struct trimmer *trimmer, stack_id stack)
{
	const struct model *model = trimmer->model;

	trimmer->calls.count = 0;
	stack_for_each(id, model, stack) {
		frame_id frame = model_stack(model, id)->frame;
		const struct location *location = model_frame_location(model, frame);

		if (unlikely(location->names.level == NAMES_NONE))
			TRY(names_required(model, model_frame(model, frame)->location,
					   NAMES_SYMBOLS, "trimming stacks"));
		location_for_each_source(source, model, location) {
			struct call call = { frame, source,
					     match_function(trimmer, location, source.name) };
			bool is_kept = true;

			if (trimmer->plan->keep)
				TRY(expression_test_function(
					trimmer->plan->keep,
					&(struct frame_function){ frame, source }, &is_kept));
			call.matches |= is_kept ? 0 : MATCH_HIDE;
			vector_push(&trimmer->calls, call);
		}
	}
	return NULL;
}

static bool is_same_function(const struct model *model, const struct call *a, const struct call *b)
{
	return a->source.name && a->source.name == b->source.name &&
	       model_frame_object(model, a->frame) == model_frame_object(model, b->frame);
}

static void drop_calls(struct trimmer *trimmer)
{
	struct call *calls = trimmer->calls.items;
	const struct call *callee = NULL;
	size_t end = trimmer->calls.count, first = 0;

	while (trimmer->plan->show_from && end && !(calls[end - 1].matches & MATCH_SHOW_FROM))
		end--;
	for (size_t i = end; i--;)
		if (calls[i].matches & MATCH_PRUNE_FROM)
			first = i;
	for (size_t i = 0; i < trimmer->calls.count; i++) {
		calls[i].dropped = i < first || i >= end || (calls[i].matches & MATCH_HIDE) ||
				   (trimmer->plan->collapse_recursion && callee &&
				    is_same_function(trimmer->model, callee, &calls[i]));
		if (!calls[i].dropped)
			callee = &calls[i];
	}
}

/*
 * A frame like that of `calls`, whose location has only the functions that are left. Names belong
 * to locations, so it is another location: the same address in a generation of its own.
 */
static frame_id split_frame(struct model *model, const struct call *calls, size_t count)
{
	struct frame frame = *model_frame(model, calls->frame);
	struct location location = *model_location(model, frame.location);
	struct function function = *model_function(model, location.names.function);
	uint64_t generation = hash_mix(count, location.key.generation);
	scope_id scope = 0;

	for (size_t i = count; i--;) {
		const struct source_frame *source = &calls[i].source;

		if (calls[i].dropped)
			continue;
		if (!scope)
			function.name = source->name;
		scope = model_intern_scope(model, (struct scope){ scope, scope ? source->name : 0,
								  source->file, source->line });
		generation = hash_mix(generation, i + 1);
	}
	location.names.scope = scope;
	location.names.function = function.name ? model_intern_function(model, function) : 0;
	location.key.generation = (uint32_t)generation | GENERATION_TRIMMED;
	frame.location = model_intern_location(model, location.key);
	model_location(model, frame.location)->names = location.names;
	return model_intern_frame(model, frame);
}

static stack_id join_calls(struct trimmer *trimmer)
{
	const struct call *calls = trimmer->calls.items;
	size_t first = 0, kept = 0;

	for (size_t i = 0; i < trimmer->calls.count; i++) {
		size_t count = i + 1 - first;

		kept += !calls[i].dropped;
		if (calls[i].source.inlined)
			continue;
		if (kept)
			stack_builder_add(&trimmer->builder,
					  kept == count ? calls[i].frame :
							  split_frame(trimmer->model, &calls[first],
								      count));
		first = i + 1;
		kept = 0;
	}
	return stack_builder_finish(&trimmer->builder, trimmer->model);
}

struct error *trimmer_apply(struct trimmer *trimmer, struct sample *sample, bool *remains)
{
	struct model *model = trimmer->model;
	stack_id stack = sample_stack(model, sample);
	struct trimmed *trimmed = memo_at(&trimmer->by_stack, model->epoch, stack);

	if (unlikely(!trimmed->is_known)) {
		TRY(list_calls(trimmer, stack));
		drop_calls(trimmer);
		*trimmed = (struct trimmed){ .is_known = true, .stack = join_calls(trimmer) };
	}
	*remains = trimmed->stack || (!stack && !trimmer->plan->show_from);
	if (!trimmed->stack)
		return NULL;

	frame_id leaf = model_stack(model, trimmed->stack)->frame;

	/* What was spent in the frames that went now counts for their caller. */
	if (sample->ip && leaf != model_stack(model, stack)->frame)
		sample->ip = leaf;
	if (sample->stack && sample->stack != trimmed->stack) {
		sample->stack = trimmed->stack;
		sample_drop(sample, SAMPLE_CHAIN);
	}
	/* The match is the root now, so what was lost above it no longer matters. */
	if (trimmer->plan->show_from && stack_end_is_cut(sample->stack_end))
		sample->stack_end = STACK_END_ROOT;
	return NULL;
}
