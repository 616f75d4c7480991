/* Merges many or large streams in batches first. */
#include "cmd/cat/batches.h"

#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/file.h"
#include "lib/base/pool.h"

/* What all open inputs may take, beside the model. The batches that run together share it. */
#define INPUTS_MEMORY MIB(80)
#define BATCHES_AT_ONCE 2

/* Estimated costs: of an open stream, of a byte of it, and of a row that its tables may hold. */
#define INPUT_COST KIB(32)
#define DECOMPRESSOR_COST KIB(512)
#define BYTE_COST 3
#define COMPRESSION_RATIO 5
#define ROW_COST 32

struct batch {
	struct string_list paths; /* a part of the operands */
	int fd; /* of the result */
	struct error *error;
};

struct batch_plan {
	const struct stage *outer;
	VECTOR(struct batch) batches;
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

/* Divides the operands. False if they fit at once, or if one cannot wait for its batch. */
static bool make_plan(struct batch_plan *plan)
{
	const struct string_list *paths = &plan->outer->line.operands;
	/* Tests lower the cap, and so have batches too. */
	size_t room = min(INPUTS_MEMORY, (size_t)plan->outer->model.table_cap * KIB(8));
	size_t in_batch = 0, total = 0;

	for (size_t i = 0; i < paths->count; i++) {
		struct model model;

		model_init(&model);

		size_t cost = look_at(plan, &model, paths->items[i]);

		model_deinit(&model);
		if (!cost)
			return false;
		if (!i || in_batch + cost > room / BATCHES_AT_ONCE) {
			vector_push(&plan->batches,
				    (struct batch){ .paths.items = paths->items + i });
			in_batch = 0;
		}
		vector_last(&plan->batches).paths.count++;
		in_batch += cost;
		total += cost;
	}
	return total > room;
}

static void merge_batch(void *context, size_t index)
{
	const struct batch_plan *plan = context;
	struct batch *batch = &plan->batches.items[index];
	size_t rows = max(INPUTS_MEMORY / ROW_COST / plan->batches.count, 1024);
	struct stage stage;
	struct merge merge;
	struct record record;

	stage_init_inner(&stage, plan->outer, plan->outer->needs);
	stage.line.operands = batch->paths;
	stage.model.table_cap = (uint32_t)min(stage.model.table_cap, rows);
	sink_init(&stage.output.sink, batch->fd);
	stage.writer = stream_writer_create(&stage.model, &stage.output.sink);
	merge_init(&merge, &stage, &plan->clock);
	while (stage_read(&stage, &record))
		stage_write(&stage, &record);
	merge_deinit(&merge);
	stage_write(&stage, &(struct record){ .type = RECORD_END });
	stage_check(&stage, error_wrap(sink_finish(&stage.output.sink), "temporary file"));
	stream_writer_destroy(stage.writer);
	sink_deinit(&stage.output.sink);
	batch->error = stage_end_inner(&stage);
}

static struct error *merge_batches(struct batches *batches, struct stage *stage,
				   struct batch_plan *plan)
{
	struct pool pool;

	vector_for_each(batch, &plan->batches) {
		TRY(file_create_scratch(&batch->fd));
		vector_push(&batches->files, batch->fd);
	}
	/* Left to itself, malloc() would keep the freed tables of the batches resident. */
	mallopt(M_MMAP_THRESHOLD, KIB(128));
	pool_init(&pool, BATCHES_AT_ONCE);
	pool_run(&pool, plan->batches.count, merge_batch, plan);

	stage->line.operands.count = 0;
	vector_for_each(batch, &plan->batches) {
		AUTO_FREE char *path = xasprintf("/dev/fd/%d", batch->fd);
		string_id kept = strings_append(&batches->paths, bytes_of_string(path));

		vector_push(&stage->line.operands, strings_text(&batches->paths, kept));
		stage_check(stage, batch->error);
	}
	merge_clock_check(&plan->clock, &stage->model.notices);
	return NULL;
}

void batches_prepare(struct batches *batches, struct stage *stage)
{
	struct batch_plan plan = { .outer = stage };

	if (stage->line.operands.count > 1 && make_plan(&plan))
		stage_check(stage, merge_batches(batches, stage, &plan));
	vector_deinit(&plan.batches);
	merge_clock_deinit(&plan.clock);
}

void batches_deinit(struct batches *batches)
{
	vector_for_each(fd, &batches->files)
		close(*fd);
	vector_deinit(&batches->files);
	strings_deinit(&batches->paths);
}
