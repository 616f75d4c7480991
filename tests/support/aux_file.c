/* Reads a recording of one thread's hardware trace. */
#include "tests/support/aux_file.h"

#include "formats/input.h"
#include "lib/hwtrace/trace.h"

void aux_file_read(struct aux_file *file, const char *path)
{
	struct input input;
	struct record record;

	*file = (struct aux_file){};
	model_init(&file->model);
	REQUIRE(!input_open(&input, &file->model, path, (struct wait_hook){}));
	do {
		REQUIRE(!input_read(&input, &record));
		if (record.type == RECORD_MMAP)
			file->space = thread_space(record.mmap.owner);
		else if (record.type == RECORD_AUX_DATA)
			buffer_put_bytes(&file->data, record.aux_data.data);
		else if (record.type == RECORD_PERF &&
			 record.perf.kind == PERF_RECORD_AUXTRACE_INFO)
			buffer_put_bytes(&file->info, record.perf.body);
	} while (record.type != RECORD_END);
	input_deinit(&input);
	REQUIRE(file->space);
}

void aux_file_deinit(struct aux_file *file)
{
	buffer_deinit(&file->info);
	buffer_deinit(&file->data);
	model_deinit(&file->model);
}
