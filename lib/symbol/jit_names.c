/* Gives frames in JIT code their generation and their names. */
#include "lib/symbol/jit_names.h"

#include <elf.h>

#include "lib/binary/demangle.h"
#include "lib/jit/jitdump.h"

void jit_names_deinit(struct jit_names *jit)
{
	memo_deinit(&jit->frames);
	memo_deinit(&jit->stacks);
	vector_deinit(&jit->pending);
	buffer_deinit(&jit->text);
}

static uint64_t process_of(const struct record *record)
{
	return record->thread ? record->thread->leader->serial : 0;
}

static bool holds(const struct dated *dated, const struct record *record)
{
	return dated->id &&
	       (!dated->has_jit || (dated->process == process_of(record) &&
				    record->time >= dated->from && record->time < dated->until));
}

static struct names name_code(struct jit_names *jit, const struct jit_code *code, uint64_t address)
{
	struct model *model = jit->model;
	struct names names = { .level = (uint8_t)jit->level };
	AUTO_FREE char *name = bytes_to_string(code->name);
	struct bytes file;
	uint32_t line;

	jit->text.size = 0;
	demangle(name, &jit->text);
	names.function = model_intern_function(
		model, (struct function){ code->start, code->size,
					  model_intern_string(model, buffer_view(&jit->text)),
					  STB_GLOBAL });
	if (jit->level == NAMES_FULL && jitdump_find_line(code, address, &file, &line))
		names.scope = model_intern_scope(
			model,
			(struct scope){ .file = model_intern_string(model, file), .line = line });
	return names;
}

static frame_id place_in_code(struct jit_names *jit, frame_id id, const struct jit_match *match)
{
	struct model *model = jit->model;
	struct frame frame = *model_frame(model, id);
	struct location_key key = model_location(model, frame.location)->key;
	struct object_identity identity = model_object(model, key.object)->identity;

	if (identity.kind != OBJECT_JIT)
		identity = (struct object_identity){ identity.machine, OBJECT_JIT, identity.path };
	key.offset = frame.address - frame.is_return;
	identity.pid = match->pid;
	key.object = model_intern_object(model, &identity)->id;
	key.generation = match->code->generation;
	frame.location = model_intern_location(model, key);
	if (model_location(model, frame.location)->names.level < jit->level)
		model_location(model, frame.location)->names = name_code(jit, match->code,
									 key.offset);
	return model_intern_frame(model, frame);
}

static struct dated date_frame(struct jit_names *jit, frame_id id, const struct record *record)
{
	const struct model *model = jit->model;
	const struct location *location = model_frame_location(model, id);
	const struct object *object = model_object(model, location->key.object);

	if (!object_may_be_jit(object) || (!object->is_covered && location->names.function &&
					   location->names.level >= jit->level))
		return (struct dated){ .id = id, .until = JIT_FOR_EVER };

	struct dated *dated = memo_at(&jit->frames, model->epoch, id);

	if (holds(dated, record))
		return *dated;

	const struct frame *frame = model_frame(model, id);
	bool has_name = location->names.function || object->is_covered;
	struct jit_match match = jit_find(jit->sources, object, record->thread, record->time,
					  frame->address - frame->is_return);

	if (!match.code && object->is_covered)
		notices_raise(&jit->model->notices, NOTICE_WARNING, object->name,
			      "anonymous memory took the place of its code, and is taken to be a "
			      "copy; if it is JIT code, have the runtime write a perf map");
	*dated = (struct dated){ match.code ? place_in_code(jit, id, &match) : id,
				 true,
				 !match.code && !has_name,
				 process_of(record),
				 match.from,
				 match.until };
	return *dated;
}

static struct dated date_stack(struct jit_names *jit, stack_id id, const struct record *record)
{
	struct model *model = jit->model;
	struct dated caller = { .until = JIT_FOR_EVER };

	for (; id && !holds(memo_at(&jit->stacks, model->epoch, id), record);
	     id = model_stack(model, id)->caller)
		vector_push(&jit->pending, id);
	if (id)
		caller = *memo_at(&jit->stacks, model->epoch, id);
	while (jit->pending.count) {
		id = vector_pop(&jit->pending);

		struct dated frame = date_frame(jit, model_stack(model, id)->frame, record);
		bool has_jit = caller.has_jit || frame.has_jit;

		caller = (struct dated){ has_jit ? model_intern_stack(model, caller.id, frame.id) :
						   id,
					 has_jit,
					 caller.lacks_name || frame.lacks_name,
					 process_of(record),
					 max(caller.from, frame.from),
					 min(caller.until, frame.until) };
		*memo_at(&jit->stacks, model->epoch, id) = caller;
	}
	return caller;
}

void jit_names_apply(struct jit_names *jit, struct record *record)
{
	struct sample *sample = &record->sample;
	struct dated stack = date_stack(jit, sample->stack, record);
	struct dated ip = date_frame(jit, sample->ip, record);

	if (stack.lacks_name || ip.lacks_name)
		jit_count_unnamed(jit->sources);
	sample->stack = stack.id;
	sample->ip = ip.id;
	sample->target = date_frame(jit, sample->target, record).id;
	for (size_t i = 0; i < sample->branch_count; i++) {
		struct branch *branch = &sample->branches[i];

		branch->from = date_frame(jit, branch->from, record).id;
		branch->to = date_frame(jit, branch->to, record).id;
	}
}
