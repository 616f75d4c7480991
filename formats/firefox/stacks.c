/* What the tracks of a Firefox profile share. Frames have no addresses, so a line is one frame. */
#include "formats/firefox/stacks.h"

#include "formats/firefox/columns.h"
#include "formats/json/json.h"
#include "lib/profile/calltree.h"

static const struct {
	const char *name, *colour;
} categories[] = {
	[CATEGORY_OTHER] = { "Other", "grey" },
	[CATEGORY_USER] = { "User", "yellow" },
	[CATEGORY_KERNEL] = { "Kernel", "orange" },
	[CATEGORY_JIT] = { "JIT", "green" },
	[CATEGORY_PYTHON] = { "Python", "blue" },
	[CATEGORY_SPAN] = { "Span", "purple" },
	[CATEGORY_SYSCALL] = { "System call", "lightblue" },
	[CATEGORY_PROBE] = { "Probe", "magenta" },
};

void firefox_stacks_deinit(struct firefox_stacks *stacks)
{
	strings_deinit(&stacks->strings);
	table_deinit(&stacks->libraries);
	table_deinit(&stacks->symbols);
	table_deinit(&stacks->sources);
	table_deinit(&stacks->functions);
	table_deinit(&stacks->frames);
	table_deinit(&stacks->stacks);
	memo_deinit(&stacks->by_stack);
	memo_deinit(&stacks->by_frame);
	vector_deinit(&stacks->runs);
	vector_deinit(&stacks->pending);
}

static string_id intern(struct firefox_stacks *stacks, const char *text)
{
	return strings_intern(&stacks->strings, bytes_of_string(text));
}

static uint32_t library_of(struct firefox_stacks *stacks, const struct object *object)
{
	AUTO_BUFFER struct buffer build_id = {};

	if (!object)
		return 0;
	buffer_put_hex_bytes(&build_id, build_id_view(&object->identity.build_id));

	struct firefox_library_key key = { .path = intern(stacks, object->name) };

	key.build_id = intern(stacks, buffer_string(&build_id));

	uint32_t row = table_intern(&stacks->libraries, &key);

	stacks->libraries.rows[row].name = intern(stacks, object_basename(object));
	return row;
}

/* The profiler marks a frame as inlined only if it has a symbol to be inlined into. */
static uint32_t symbol_of(struct firefox_stacks *stacks, const struct location *location,
			  uint32_t library)
{
	const struct model *kept = &stacks->archive->kept;
	const struct function *function = model_function(kept, location->names.function);

	if (!library || !function->name)
		return 0;

	struct firefox_symbol symbol = { library, intern(stacks, model_text(kept, function->name)),
					 function->start & INT32_MAX, (uint32_t)function->size };

	return table_intern(&stacks->symbols, &symbol);
}

static enum firefox_category category_of(const struct archive *archive, frame_id frame)
{
	if (!frame || frame == archive->truncated)
		return CATEGORY_OTHER;
	switch (frame_code_kind(&archive->kept, frame)) {
	case CODE_PYTHON: return CATEGORY_PYTHON;
	case CODE_KERNEL: return CATEGORY_KERNEL;
	case CODE_JIT: return CATEGORY_JIT;
	default: return CATEGORY_USER;
	}
}

/* A function has one file, so a line of another is left out. */
static void set_source(struct firefox_stacks *stacks, struct firefox_frame *frame, scope_id id)
{
	const struct model *kept = &stacks->archive->kept;
	const struct scope *scope = model_scope(kept, id);
	struct firefox_function *function = &stacks->functions.rows[frame->function];
	string_id file = intern(stacks, model_text(kept, scope->file));
	uint32_t source = file ? table_intern(&stacks->sources, &file) : 0;

	if (!function->source) {
		function->source = source;
		function->first_line = scope->first_line;
	}
	frame->line = function->source == source ? scope->line : 0;
}

static struct frame_run add_frames(struct firefox_stacks *stacks, frame_id id)
{
	const struct model *kept = &stacks->archive->kept;
	const struct location *location = model_frame_location(kept, id);
	struct firefox_frame frame = { .library = library_of(stacks, model_frame_object(kept, id)),
				       .category = category_of(stacks->archive, id) };
	struct frame_run run = { .first = (uint32_t)stacks->runs.count };
	scope_id scope = location->names.scope;

	frame.symbol = symbol_of(stacks, location, frame.library);
	location_for_each_source(source, kept, location) {
		vector_push(&stacks->runs, 0);
		run.count++;
	}
	frame.inline_depth = run.count;
	location_for_each_source(source, kept, location) {
		struct firefox_function_key key = { strings_intern(&stacks->strings,
								   archive_name(stacks->archive,
										location, &source)),
						    frame.library };

		frame.function = table_intern(&stacks->functions, &key);
		frame.inline_depth--;
		set_source(stacks, &frame, scope);
		stacks->runs.items[run.first + frame.inline_depth] = table_intern(&stacks->frames,
										  &frame);
		scope = source.next;
	}
	return run;
}

static uint32_t add_callee(struct firefox_stacks *stacks, uint32_t caller, frame_id frame)
{
	struct frame_run *run = memo_at(&stacks->by_frame, 0, frame);

	if (!run->count)
		*run = add_frames(stacks, frame);
	for (uint32_t i = 0; i < run->count; i++) {
		struct firefox_stack_key key = { caller, stacks->runs.items[run->first + i] };

		caller = table_intern(&stacks->stacks, &key);
		stacks->stacks.rows[caller].rows_since_caller = key.caller ? caller - key.caller :
									     0;
	}
	return caller;
}

uint32_t firefox_stacks_add(struct firefox_stacks *stacks, const struct sample *sample)
{
	const struct model *kept = &stacks->archive->kept;
	stack_id id = archive_add(stacks->archive, sample);

	if (!id)
		return add_callee(stacks, 0, 0);
	for (; id && !*memo_at(&stacks->by_stack, 0, id); id = model_stack(kept, id)->caller)
		vector_push(&stacks->pending, id);

	uint32_t row = *memo_at(&stacks->by_stack, 0, id);

	while (stacks->pending.count) {
		id = vector_pop(&stacks->pending);
		row = add_callee(stacks, row, model_stack(kept, id)->frame);
		*memo_at(&stacks->by_stack, 0, id) = row;
	}
	return row;
}

static void put_libraries(const struct firefox_stacks *stacks, struct buffer *out)
{
	json_open(out, "libs", '[');
	for (uint32_t row = 1; row <= stacks->libraries.count; row++) {
		const struct firefox_library *library = &stacks->libraries.rows[row];
		struct bytes name = strings_get(&stacks->strings, library->name);
		struct bytes path = strings_get(&stacks->strings, library->key.path);

		json_open(out, NULL, '{');
		json_bytes(out, "name", name);
		json_bytes(out, "path", path);
		json_bytes(out, "debugName", name);
		json_bytes(out, "debugPath", path);
		json_bytes(out, "codeId", strings_get(&stacks->strings, library->key.build_id));
		json_string(out, "breakpadId", "");
		json_string(out, "arch", "");
		buffer_put_byte(out, '}');
	}
	buffer_put_byte(out, ']');
}

static const struct column stack_columns[] = {
	COLUMN("frame", COLUMN_ROW_OR_NULL, struct firefox_stack, key.frame),
	COLUMN("prefixOffset", COLUMN_NUMBER, struct firefox_stack, rows_since_caller),
	{},
};

static const struct column frame_columns[] = {
	COLUMN("func", COLUMN_ROW_OR_NULL, struct firefox_frame, function),
	COLUMN("lib", COLUMN_ROW_OR_MINUS_ONE, struct firefox_frame, library),
	COLUMN("nativeSymbol", COLUMN_ROW_OR_NULL, struct firefox_frame, symbol),
	COLUMN("line", COLUMN_NUMBER_OR_NULL, struct firefox_frame, line),
	COLUMN("inlineDepth", COLUMN_NUMBER, struct firefox_frame, inline_depth),
	COLUMN("category", COLUMN_NUMBER, struct firefox_frame, category),
	CONSTANT_COLUMN("subcategory", "0"),
	CONSTANT_COLUMN("address", "-1"),
	CONSTANT_COLUMN("innerWindowID", "0"),
	CONSTANT_COLUMN("column", "null"),
	CONSTANT_COLUMN("originalLocation", "null"),
	{},
};

static const struct column function_columns[] = {
	COLUMN("name", COLUMN_NUMBER, struct firefox_function, key.name),
	COLUMN("resource", COLUMN_ROW_OR_MINUS_ONE, struct firefox_function, key.library),
	COLUMN("source", COLUMN_ROW_OR_NULL, struct firefox_function, source),
	COLUMN("lineNumber", COLUMN_NUMBER_OR_NULL, struct firefox_function, first_line),
	CONSTANT_COLUMN("isJS", "false"),
	CONSTANT_COLUMN("relevantForJS", "false"),
	CONSTANT_COLUMN("columnNumber", "null"),
	CONSTANT_COLUMN("originalLocation", "null"),
	{},
};

/* Each library is a resource too, whose type is 1. */
static const struct column resource_columns[] = {
	COLUMN("name", COLUMN_NUMBER, struct firefox_library, name),
	CONSTANT_COLUMN("type", "1"),
	CONSTANT_COLUMN("host", "null"),
	{},
};

static const struct column symbol_columns[] = {
	COLUMN("libIndex", COLUMN_ROW_OR_NULL, struct firefox_symbol, library),
	COLUMN("name", COLUMN_NUMBER, struct firefox_symbol, name),
	COLUMN("address", COLUMN_NUMBER, struct firefox_symbol, address),
	COLUMN("functionSize", COLUMN_NUMBER_OR_NULL, struct firefox_symbol, size),
	{},
};

static const struct column source_columns[] = {
	{ "filename", COLUMN_NUMBER },
	CONSTANT_COLUMN("id", "null"),
	CONSTANT_COLUMN("startLine", "1"),
	CONSTANT_COLUMN("startColumn", "1"),
	CONSTANT_COLUMN("sourceMapURL", "null"),
	CONSTANT_COLUMN("content", "null"),
	{},
};

/* For source maps. It has no rows. */
static const struct column source_location_columns[] = {
	{ "source" },
	{ "line" },
	{ "column" },
	{},
};

static void put_table(struct sink *sink, const char *key, struct rows rows,
		      const struct column *columns)
{
	columns_open(sink, key, rows, columns);
	buffer_put_byte(&sink->buffer, '}');
}

void firefox_stacks_put(const struct firefox_stacks *stacks, struct sink *sink)
{
	put_libraries(stacks, &sink->buffer);
	json_open(&sink->buffer, "shared", '{');
	put_table(sink, "stackTable", ROWS_OF_TABLE(&stacks->stacks), stack_columns);
	put_table(sink, "frameTable", ROWS_OF_TABLE(&stacks->frames), frame_columns);
	put_table(sink, "funcTable", ROWS_OF_TABLE(&stacks->functions), function_columns);
	put_table(sink, "resourceTable", ROWS_OF_TABLE(&stacks->libraries), resource_columns);
	put_table(sink, "nativeSymbols", ROWS_OF_TABLE(&stacks->symbols), symbol_columns);
	put_table(sink, "sources", ROWS_OF_TABLE(&stacks->sources), source_columns);
	put_table(sink, "sourceLocationTable", (struct rows){}, source_location_columns);
	json_open(&sink->buffer, "stringArray", '[');
	for (string_id id = 0; id <= strings_count(&stacks->strings); id++)
		json_put_string(column_next(sink, id), strings_get(&stacks->strings, id));
	buffer_put_string(&sink->buffer, "]}");
}

void firefox_put_categories(struct buffer *out)
{
	json_open(out, "categories", '[');
	for (size_t i = 0; i < ARRAY_SIZE(categories); i++) {
		json_open(out, NULL, '{');
		json_string(out, "name", categories[i].name);
		json_string(out, "color", categories[i].colour);
		buffer_put_string(out, ",\"subcategories\":[\"Other\"]}");
	}
	buffer_put_byte(out, ']');
}
