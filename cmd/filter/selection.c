/* Which samples trace-filter's options select. */
#include "cmd/filter/selection.h"

#include <unistd.h>

#include "lib/base/file.h"
#include "lib/base/text.h"

#define LIST_FILE_PREFIX "file://"

static const struct {
	const char *option, *field;
	bool excludes;
} shorthands[SHORT_COUNT] = {
	[SHORT_COMMS] = { "comms", "comm" },
	[SHORT_PID] = { "pid", "pid" },
	[SHORT_TID] = { "tid", "tid" },
	[SHORT_CPU] = { "cpu", "cpu" },
	[SHORT_DSOS] = { "dsos", "dso" },
	[SHORT_SYMBOLS] = { "symbols", "sym" },
	[SHORT_FILTER_PIDS] = { "filter-pids", "pid", true },
};

/* Appends a text file, less its byte-order mark. */
static struct error *read_text(const char *path, struct buffer *out)
{
	AUTO_BUFFER struct buffer contents = {};

	TRY(file_read(path, &contents));
	if (contents.size && memchr(contents.data, '\0', contents.size))
		return error_new("%s: not text, or UTF-16; save it as UTF-8", path);
	buffer_put_bytes(out, text_skip_bom(buffer_view(&contents)));
	return NULL;
}

struct error *option_list(const char *argument, void *target)
{
	AUTO_FREE char *items = xstrdup(argument);

	for (char *rest = items; rest;) {
		const char *item = strsep(&rest, ",");

		if (bytes_start_with(bytes_of_string(item), LIST_FILE_PREFIX))
			TRY(read_text(item + strlen(LIST_FILE_PREFIX), target));
		else
			buffer_put_string(target, item);
		buffer_put_byte(target, ',');
	}
	return NULL;
}

struct error *option_windows(const char *argument, void *target)
{
	return windows_parse(target, argument);
}

struct error *option_addresses(const char *argument, void *target)
{
	return address_filters_parse(target, argument);
}

void require_expression(struct expression *expression, const char *origin, struct bytes text)
{
	struct syntax_source source = { text };
	struct node *condition;
	struct error *error = syntax_parse(&source, &condition);

	if (!error) {
		expression_require(expression, condition);
		return;
	}

	struct buffer caret = {};
	size_t line, column;

	syntax_show_fault(&source, &line, &column, &caret);
	message_error(error_wrap(error, "%s:%zu:%zu", origin, line, column));
	error_free(file_write_all(STDERR_FILENO, buffer_view(&caret)));
	_exit(EXIT_ERROR);
}

static struct error *compile(struct selection *selection, struct stage *stage)
{
	for (size_t i = 0; i < SHORT_COUNT; i++) {
		struct node *condition;

		if (!selection->lists[i].size)
			continue;
		TRY(error_wrap(syntax_parse_list(shorthands[i].field,
						 buffer_view(&selection->lists[i]),
						 shorthands[i].excludes, &condition),
			       "--%s", shorthands[i].option));
		expression_require(selection->expression, condition);
	}
	vector_for_each(text, &selection->expressions)
		require_expression(selection->expression, "-e", bytes_of_string(*text));
	vector_for_each(path, &selection->files) {
		AUTO_BUFFER struct buffer text = {};

		TRY(read_text(*path, &text));
		require_expression(selection->expression, *path,
				   bytes_of_string(buffer_string(&text)));
	}
	if (!selection->addresses.all.count)
		return NULL;
	TRY(error_wrap(address_filters_resolve(&selection->addresses, &stage->line.search),
		       "--addr-filter"));
	selection->gate = address_gate_create(&stage->model, &selection->addresses,
					      &stage->line.search);
	return NULL;
}

void selection_compile(struct selection *selection, struct stage *stage)
{
	selection->expression = expression_create(&stage->model);

	struct error *error = compile(selection, stage);

	if (error)
		die(error);
	if (selection->windows.has_percent)
		extent_finder_start(&selection->extent_finder, stage, &selection->windows);
}

struct error *selection_test(struct selection *selection, const struct record *sample,
			     bool *selected)
{
	if (unlikely(!selection->has_start)) {
		selection->has_start = sample->has_time;
		selection->start = sample->time;
	}
	*selected = !selection->gate || address_gate_passes(selection->gate, sample);
	if (*selected && selection->windows.all.count)
		TRY(windows_test(&selection->windows, sample, selection->start, selected));
	return *selected ?
		       expression_test(selection->expression, sample, selection->start, selected) :
		       NULL;
}

void selection_finish(struct selection *selection, struct stage *stage)
{
	stage_check(stage, expression_finish(selection->expression));
	windows_finish(&selection->windows, &stage->model.notices);
	if (selection->gate)
		address_gate_finish(selection->gate);

	address_gate_destroy(selection->gate);
	expression_destroy(selection->expression);
	address_filters_deinit(&selection->addresses);
	windows_deinit(&selection->windows);
	for (size_t i = 0; i < SHORT_COUNT; i++)
		buffer_deinit(&selection->lists[i]);
	vector_deinit(&selection->files);
	vector_deinit(&selection->expressions);
}
