/* Merges many or large streams in batches first. */
#include "cmd/cat/batches.h"

#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/file.h"

/* What the inputs of one merge may take, beside the model. */
#define INPUTS_MEMORY MIB(80)

/* Estimated costs: of an open stream, of a byte of it, and of a row that its tables may hold. */
#define INPUT_COST KIB(32)
#define DECOMPRESSOR_COST KIB(512)
#define BYTE_COST 3
#define COMPRESSION_RATIO 5
#define ROW_COST 32

struct batch_plan {
	VECTOR(size_t) ends; /* of each batch, among the operands */
	struct merge_clock clock;
};

/* What it takes to have the stream open; 0 if the input is no stream, or cannot be read twice. */
static size_t look_at(struct batch_plan *plan, struct model *model, const char *path)
{
	struct stat status;
	struct input input;
	struct record record = {};

	if (!strcmp(path, "-") || stat(path, &status) || !S_ISREG(status.st_mode))
		return 0;

	struct error *error = input_open(&input, model, path, (struct wait_hook){});

	while (!error && !(error = input_read(&input, &record)) && record.type != RECORD_END &&
	       record.type != RECORD_MACHINE)
		continue;
	if (!error && record.type == RECORD_MACHINE)
		merge_clock_add(&plan->clock, record.machine, path);

	bool is_packed = input.source.decompressor, is_stream = input.format == INPUT_STREAM;
	size_t tables = (size_t)status.st_size * BYTE_COST * (is_packed ? COMPRESSION_RATIO : 1);

	error_free(error);
	input_deinit(&input);
	return is_stream ?
		       INPUT_COST + is_packed * DECOMPRESSOR_COST + min(tables, INPUTS_MEMORY / 4) :
		       0;
}

static bool make_plan(struct batch_plan *plan, const struct stage *stage)
{
	const struct string_list *paths = &stage->line.operands;
	/* Tests lower the cap, and so have batches too. */
	size_t room = min(INPUTS_MEMORY, (size_t)stage->model.table_cap * KIB(8)), used = 0,
	       cost = 1;

	for (size_t i = 0; cost && i < paths->count; i++) {
		struct model model;

		model_init(&model);
		cost = look_at(plan, &model, paths->items[i]);
		model_deinit(&model);
		if (used && used + cost > room) {
			vector_push(&plan->ends, i);
			used = 0;
		}
		used += cost;
	}
	vector_push(&plan->ends, paths->count);
	return cost && plan->ends.count > 1;
}

static struct error *merge_batch(struct stage *outer, const struct batch_plan *plan, size_t index,
				 int fd)
{
	size_t first = index ? plan->ends.items[index - 1] : 0;
	struct stage stage;
	struct merge merge;
	struct record record;

	stage_init_inner(&stage, outer, outer->needs);
	stage.line.operands = (struct string_list){ outer->line.operands.items + first,
						    plan->ends.items[index] - first };
	stage.model.table_cap = (uint32_t)min(
		outer->model.table_cap, max(INPUTS_MEMORY / ROW_COST / plan->ends.count, 1024));
	sink_init(&stage.output.sink, fd);
	stage.writer = stream_writer_create(&stage.model, &stage.output.sink);
	merge_init(&merge, &stage, &plan->clock);
	while (stage_read(&stage, &record))
		stage_write(&stage, &record);
	merge_deinit(&merge);
	stage_write(&stage, &(struct record){ .type = RECORD_END });
	stage_check(&stage, error_wrap(sink_finish(&stage.output.sink), "temporary file"));
	stream_writer_destroy(stage.writer);
	sink_deinit(&stage.output.sink);
	return stage_end_inner(&stage);
}

static struct error *merge_batches(struct batches *batches, struct stage *stage,
				   const struct batch_plan *plan)
{
	for (size_t i = 0; i < plan->ends.count; i++) {
		int fd;

		TRY(file_create_scratch(&fd));
		vector_push(&batches->files, fd);
		TRY(merge_batch(stage, plan, i, fd));
	}
	stage->line.operands.count = 0;
	vector_for_each(fd, &batches->files) {
		AUTO_FREE char *path = xasprintf("/dev/fd/%d", *fd);
		string_id kept = strings_append(&batches->paths, bytes_of_string(path));

		vector_push(&stage->line.operands, strings_text(&batches->paths, kept));
	}
	merge_clock_check(&plan->clock, &stage->model.notices);
	return NULL;
}

void batches_prepare(struct batches *batches, struct stage *stage)
{
	struct batch_plan plan = {};

	if (stage->line.operands.count > 1 && make_plan(&plan, stage))
		stage_check(stage, merge_batches(batches, stage, &plan));
	vector_deinit(&plan.ends);
	merge_clock_deinit(&plan.clock);
}

void batches_deinit(struct batches *batches)
{
	vector_for_each(fd, &batches->files)
		close(*fd);
	vector_deinit(&batches->files);
	strings_deinit(&batches->paths);
}
