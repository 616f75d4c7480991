/* The perf.data reader, with the printers and the perf.data writer behind it. */
#include "formats/csv/printer.h"
#include "formats/json/printer.h"
#include "formats/perf/reader.h"
#include "formats/perf/write/writer.h"
#include "formats/text/printer.h"
#include "tests/fuzz/fuzz.h"

static void consume(struct model *model, struct reader *reader)
{
	struct print_options options = {};
	struct record record;
	struct error *error;
	struct sink sink;

	memset(options.shown + 1, true, RECORD_GROUP_COUNT - 1);
	for (size_t i = 0; i < CLASS_COUNT; i++)
		options.fields.classes[i].added = BIT(PRINT_FIELD_COUNT) - 1;
	sink_init(&sink, -1);

	struct perf_writer *writer = perf_writer_create(model, &sink);
	struct printer *printers[] = { text_printer_create(model, &options),
				       json_printer_create(model, &options),
				       csv_printer_create(model, &options) };

	while (!(error = reader->next(reader, &record)) && record.type != RECORD_END) {
		model_apply(model, &record);
		for (size_t i = 0; i < ARRAY_SIZE(printers); i++)
			printers[i]->print(printers[i], &record, &sink.buffer);
		sink.buffer.size = 0;
		perf_write(writer, &record);
		if (model_is_full(model))
			model_reset(model);
	}
	error_free(perf_writer_finish(writer, !error));
	error_free(error);
	for (size_t i = 0; i < ARRAY_SIZE(printers); i++)
		printers[i]->destroy(printers[i]);
	perf_writer_destroy(writer);
	sink_deinit(&sink);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct model model;
	struct source source;
	struct reader *reader = NULL;

	model_init(&model);
	model.table_cap = 256;
	source_init_memory(&source, bytes_of(data, size));
	if (size)
		error_free(perf_reader_create(&model, &source, (struct perf_origin){ "input" },
					      &reader));
	if (reader) {
		consume(&model, reader);
		reader->destroy(reader);
	}
	source_deinit(&source);
	model_deinit(&model);
	return 0;
}
