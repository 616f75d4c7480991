/* A copy of the stacks that samples had. */
#include "lib/profile/archive.h"

#include "lib/profile/calltree.h"

void archive_init(struct archive *archive, struct model *live)
{
	struct model *kept = &archive->kept;

	*archive = (struct archive){ .live = live,
				     .importer = { .model = kept, .from = &live->tables } };
	model_init(kept);

	string_id name = model_intern_string(kept, bytes_of_string(CALLTREE_TRUNCATED));
	location_id location =
		model_intern_location(kept, (struct location_key){ .generation = UINT32_MAX });

	model_location(kept, location)->names = (struct names){
		.function = model_intern_function(kept, (struct function){ .name = name }),
		.level = NAMES_FULL,
	};
	archive->truncated = model_intern_frame(kept, (struct frame){ .location = location });
}

void archive_deinit(struct archive *archive)
{
	importer_deinit(&archive->importer);
	model_deinit(&archive->kept);
	memo_deinit(&archive->cut_stacks);
	vector_deinit(&archive->frames);
	buffer_deinit(&archive->text);
}

void archive_list_frames(struct archive *archive, stack_id stack)
{
	size_t depth = stack_depth(&archive->kept, stack);

	vector_reserve(&archive->frames, depth);
	archive->frames.count = depth;
	stack_for_each(id, &archive->kept, stack)
		archive->frames.items[--depth] = model_stack(&archive->kept, id)->frame;
}

static struct importer *current_importer(struct archive *archive)
{
	if (epoch_has_changed(&archive->epoch, archive->live->epoch))
		importer_deinit(&archive->importer);
	return &archive->importer;
}

frame_id archive_add_frame(struct archive *archive, frame_id frame)
{
	return import_frame(current_importer(archive), frame);
}

stack_id archive_add(struct archive *archive, const struct sample *sample)
{
	stack_id stack = import_stack(current_importer(archive),
				      sample_stack(archive->live, sample));

	if (!stack_end_is_cut(sample->stack_end))
		return stack;

	stack_id *cut = memo_at(&archive->cut_stacks, 0, stack);

	if (*cut)
		return *cut;
	archive_list_frames(archive, stack);
	*cut = model_intern_stack(&archive->kept, 0, archive->truncated);
	vector_for_each(frame, &archive->frames)
		*cut = model_intern_stack(&archive->kept, *cut, *frame);
	return *cut;
}

struct bytes archive_name(struct archive *archive, const struct location *location,
			  const struct source_frame *source)
{
	if (source->name)
		return model_string(&archive->kept, source->name);
	archive->text.size = 0;
	location_put_placeholder(&archive->kept, location, &archive->text);
	return buffer_view(&archive->text);
}
