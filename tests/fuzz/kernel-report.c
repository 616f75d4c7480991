/*
 * What the kernel and an interpreter hand the recorder: reports, each after its size in two bytes.
 * Each is also taken for the offsets that Python publishes.
 */
#include "lib/base/cursor.h"
#include "lib/interpreter/python/python.h"
#include "lib/kernel_unwind/joiner.h"
#include "tests/fuzz/fuzz.h"

static void read_as_offsets(struct bytes bytes)
{
	struct python_layout layout;

	if (bytes.size >= 16 && python_find_layout(load_le64(bytes.data + 8), bytes, &layout))
		assert(layout.frame_owner < PYTHON_FRAME_SIZE &&
		       layout.code_name < PYTHON_CODE_SIZE);
}

/* Whatever the report, each of its frames and calls is in the stack once. */
static void join(struct joiner *joiner, struct record record)
{
	joiner_take(joiner, &record);

	const struct stack_report *report = joiner_complete(joiner, &record);
	size_t depth = stack_depth(joiner->model, record.sample.stack);

	assert(report ? depth >= report->frame_count &&
				depth <= report->frame_count + report->call_count + 1U :
			stack_end_is_cut(record.sample.stack_end));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static __u64 described[CODE_SLOTS];
	struct cursor cursor = cursor_over(bytes_of(data, size), 0, false);
	struct model model;
	struct joiner joiner = { &model, described };

	model_init(&model);

	struct record record = { .type = RECORD_SAMPLE, .machine = model_add_machine(&model) };

	record.event = model_add_event(&model, record.machine);
	record.thread = model_intern_thread(&model, record.machine, 1, 1);
	while (cursor_left(&cursor)) {
		record.sample.raw = cursor_bytes(&cursor, cursor_u16(&cursor));
		read_as_offsets(record.sample.raw);
		join(&joiner, record);
	}
	joiner_deinit(&joiner);
	model_deinit(&model);
	return 0;
}
