/*
 * Brings definitions into the model from tables with another numbering, each once and only when
 * asked for. Those are a stream's, or the model's own from before a reset.
 */
#pragma once

#include "lib/model/model.h"

/* Set `model` and `from`, and zero the rest. A row of `from` refers only to earlier rows. */
struct importer {
	struct model *model;
	const struct tables *from;

	MEMO(uint32_t) strings, objects, functions, scopes, locations, frames, stacks;
	VECTOR(uint32_t) pending_scopes, pending_stacks;
	frame_id newest_frame; /* both in `from` */
	stack_id newest_stack;
};

/* Also forgets every number, so the importer can go on once `from` has been emptied. */
void importer_deinit(struct importer *importer);

/* For when only the stacks of `from` have been emptied. */
void importer_forget_stacks(struct importer *importer);

/* Each takes a number in `from` and gives the model's. 0 stays 0. */
object_id import_object(struct importer *importer, object_id id);
frame_id import_frame(struct importer *importer, frame_id id);
stack_id import_new_stack(struct importer *importer, stack_id id); /* import_stack()'s slow path */

static inline stack_id import_stack(struct importer *importer, stack_id id)
{
	stack_id known = *memo_at(&importer->stacks, importer->model->epoch, id);

	return likely(known) ? known : import_new_stack(importer, id);
}
