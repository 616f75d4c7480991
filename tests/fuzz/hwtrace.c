/*
 * The decoders of hardware traces. The input is a byte for the size of AUXTRACE_INFO in words, that
 * record's body, and then the AUX data. The code that it runs through is this program's own.
 */
#include <sys/mman.h>

#include "lib/base/cursor.h"
#include "lib/base/file.h"
#include "lib/hwtrace/hwtrace.h"
#include "lib/hwtrace/trace.h"
#include "tests/fuzz/fuzz.h"

#define CODE_ADDRESS 0x400000

static void ignore(void *context, const struct record *record)
{
}

static bool decline(void *context, const struct sample *sample, struct sample_code *code)
{
	return false;
}

static void survey(struct hwtrace *hwtrace, struct model *model, struct record *info,
		   struct bytes data, int fd)
{
	struct machine *machine = info->machine = model_add_machine(model);
	struct object_identity self = { machine, OBJECT_FILE, bytes_of_string("/proc/self/exe") };
	struct record record = { .type = RECORD_MMAP,
				 .machine = machine,
				 .misc = MODE_USER,
				 .thread = model_intern_thread(model, machine, 1, 1) };

	record.mmap = (struct record_mmap){ record.thread, model_intern_object(model, &self),
					    CODE_ADDRESS, MIB(16), .prot = PROT_EXEC };
	model_apply(model, &record);
	hwtrace_survey(hwtrace, &record);
	hwtrace_survey(hwtrace, info);
	record.type = RECORD_AUX_DATA;
	record.aux_data = (struct record_aux_data){ .data = data };
	hwtrace_survey_data(hwtrace, &record, fd, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor input = cursor_over(bytes_of(data, size), 0, false);
	struct record info = { .type = RECORD_PERF,
			       .perf = { PERF_RECORD_AUXTRACE_INFO,
					 cursor_array(&input, cursor_u8(&input), 8) } };
	struct bytes trace = cursor_rest(&input);
	struct hwtrace *hwtrace =
		hwtrace_create(&(struct hwtrace_options){ .letters = "bxwpIeMfmtai7igl4",
							  .threads = 1,
							  .code.paths = &(struct search_paths){} });
	AUTO_CLOSE int fd = memfd_create("trace", 0);
	struct model first, second;
	struct sink text;

	model_init(&first);
	model_init(&second);
	sink_init(&text, -1);
	error_free(file_write_all(fd, trace));
	survey(hwtrace, &first, &info, trace, fd);

	struct error *error = hwtrace_plan(hwtrace, &first);

	if (!error) {
		hwtrace_dump(hwtrace, &text);
		info.machine = model_add_machine(&second);
		hwtrace_start(hwtrace, (struct hwtrace_output){ &second, NULL, ignore, decline });
		if (hwtrace_decode_until(hwtrace, &info))
			while (!hwtrace_decode_until(hwtrace,
						     &(struct record){ .type = RECORD_END }))
				model_reset(&second);
	}
	error_free(error);
	hwtrace_destroy(hwtrace);
	sink_deinit(&text);
	model_deinit(&first);
	model_deinit(&second);
	return 0;
}
