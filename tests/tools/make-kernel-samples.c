/*
 * Writes a stream of samples in a kernel that need not exist. It reads lines of these kinds, with
 * numbers in hexadecimal and "-" for no build ID:
 *
 *   map START SIZE BUILD-ID PATH     the kernel, as "[kernel.kallsyms]_text", or a module
 *   bpf START SIZE - NAME            a BPF program
 *   program START SIZE OFFSET BUILD-ID PATH     code in user space
 *   sample ADDRESS
 *   guest ADDRESS                    a sample in a guest's kernel
 */
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/stream/writer.h"
#include "lib/base/file.h"
#include "lib/base/text.h"

static struct build_id take_build_id(struct bytes *line)
{
	struct build_id id = {};
	uint64_t byte;

	*line = text_trim(*line);
	while (id.size < BUILD_ID_SIZE_MAX && line->size > 2 && line->data[0] != ' ' &&
	       text_take_hex(&(struct bytes){ line->data, 2 }, &byte)) {
		id.data[id.size++] = (uint8_t)byte;
		*line = bytes_of(line->data + 2, line->size - 2);
	}
	*line = text_trim(bytes_of(line->data + 1, line->size - 1));
	return id;
}

static void parse(struct model *model, struct bytes line, struct record *record)
{
	struct object_identity identity = { .machine = record->machine };
	const uint8_t *space = memchr(line.data, ' ', line.size);
	struct bytes rest = bytes_of(space, line.size - (size_t)(space - line.data));
	uint64_t size = 0;

	text_take_hex(&rest, &identity.base);
	if (bytes_start_with(line, "sample") || bytes_start_with(line, "guest")) {
		record->type = RECORD_SAMPLE;
		record->misc = bytes_start_with(line, "guest") ? MODE_GUEST_KERNEL : MODE_KERNEL;
		if (space_find(thread_space(record->thread), identity.base))
			record->misc = MODE_USER;
		record->sample.fields = BIT(SAMPLE_IP);
		record->sample.ip = model_resolve(
			model, model_space(model, record->machine, record->thread, record->misc),
			(struct frame){ .address = identity.base, .mode = (uint8_t)record->misc });
		if (record->misc == MODE_USER) {
			record->sample.fields |= BIT(SAMPLE_STACK);
			record->sample.stack = model_intern_stack(model, 0, record->sample.ip);
			record->sample.stack_end = STACK_END_ROOT;
		}
		return;
	}

	bool in_kernel = !bytes_start_with(line, "program");
	uint64_t start = identity.base, offset = start;

	text_take_hex(&rest, &size);
	if (!in_kernel) {
		text_take_hex(&rest, &offset);
		identity.base = 0;
		record->misc = MODE_USER;
	}
	identity.build_id = take_build_id(&rest);
	identity.path = rest;
	identity.kind = object_classify(rest, in_kernel, true);
	record->type = bytes_start_with(line, "bpf") ? RECORD_KSYMBOL : RECORD_MMAP;
	if (record->type == RECORD_KSYMBOL)
		record->ksymbol = (struct record_ksymbol){ identity.base, size,
							   PERF_RECORD_KSYMBOL_TYPE_BPF, 0, rest };
	else
		record->mmap =
			(struct record_mmap){ record->thread, model_intern_object(model, &identity),
					      start,	      size,
					      offset,	      PROT_EXEC };
}

int main(void)
{
	AUTO_BUFFER struct buffer input = {};
	struct model model;
	struct sink sink;

	model_init(&model);
	sink_init(&sink, STDOUT_FILENO);
	error_free(file_read_fd(STDIN_FILENO, &input));

	struct stream_writer *writer = stream_writer_create(&model, &sink);
	struct machine *machine = model_add_machine(&model);
	struct event *event = model_add_event(&model, machine);

	machine->release = xstrdup("0.0-test");
	for (struct bytes text = buffer_view(&input), line; text_next_line(&text, &line);) {
		struct record record = { .misc = MODE_KERNEL,
					 .machine = machine,
					 .event = event,
					 .thread = model_intern_thread(&model, machine, 1, 1) };

		parse(&model, line, &record);
		model_apply(&model, &record);
		stream_write(writer, &record);
	}
	stream_write(writer, &(struct record){ .type = RECORD_END });

	struct error *error = sink_finish(&sink);

	stream_writer_destroy(writer);
	sink_deinit(&sink);
	model_deinit(&model);
	return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
