/* The parsers of expressions, lists and --time. What they accept is held against a sample. */
#include "lib/filter/expression.h"

#include "lib/filter/windows.h"
#include "tests/fuzz/fuzz.h"

/* regcomp() is the C library's, and needs exponential room for repeats of repeats. */
static bool could_swamp_regcomp(const char *text)
{
	size_t repeats = 0;

	for (const char *at = strstr(text, "=~"); at && *at; at++)
		repeats += *at == '{' ? 100 : !!strchr("+*?\\^$", *at);
	return repeats > 8;
}

static void evaluate(struct node *root, struct windows *windows)
{
	static const uint8_t raw[16] = { 1, 2, 3 };
	struct model model;
	struct record record = { .type = RECORD_SAMPLE, .has_time = true, .time = 5 };
	bool holds;

	model_init(&model);
	record.machine = model_add_machine(&model);
	record.machine->wall_time = NSEC_PER_SEC;
	record.thread = model_intern_thread(&model, record.machine, 1, 1);
	record.event = model_add_event(&model, record.machine);
	event_set_name(record.event, bytes_of_string("cycles:u"));
	event_add_field(record.event, bytes_of_string("args"),
			(struct event_field){ .size = 16, .item_size = 8 });
	event_add_field(record.event, bytes_of_string("name"),
			(struct event_field){ .type = FIELD_STRING });
	sample_set_bytes(&record.sample, SAMPLE_RAW, bytes_of(raw, sizeof(raw)));

	struct expression *expression = expression_create(&model);

	if (root)
		expression_require(expression, root);
	error_free(expression_test(expression, &record, 1, &holds));
	error_free(expression_finish(expression));
	error_free(windows_test(windows, &record, 1, &holds));
	expression_destroy(expression);
	model_deinit(&model);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = bytes_to_string(bytes_of(data, size));
	AUTO_BUFFER struct buffer caret = {};
	struct syntax_source source = { bytes_of_string(text) };
	struct windows windows = {};
	struct node *root;
	size_t line, column;

	if (could_swamp_regcomp(text))
		return 0;
	error_free(windows_parse(&windows, text));
	error_free(syntax_parse_list("cpu", source.text, true, &root));
	node_destroy(root);

	struct error *error = syntax_parse(&source, &root);

	if (error) {
		syntax_show_fault(&source, &line, &column, &caret);
		node_destroy(TAKE(root));
		error_free(error);
	}
	if (root || windows.all.count)
		evaluate(root, &windows);
	windows_deinit(&windows);
	return 0;
}
