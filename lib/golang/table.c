/* Reads Go's table of functions. The layouts are those of runtime/symtab.go in Go's sources. */
#include "lib/golang/table.h"

#include "lib/base/cursor.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

#define INDEX_ROW_SIZE 8
#define ABSENT UINT32_MAX

enum { FLAG_TOP_FRAME = 1, FLAG_WRITES_SP = 2 };
enum { LIST_OF_INLINED_INDEXES = 2, DATA_OF_INLINED_CALLS = 3 };

struct inlined_call {
	const char *name;
	uint32_t call_site; /* an instruction that has the call's line, from the function's start */
	uint32_t first_line;
};

static struct cursor cursor_at(const struct go_table *table, struct bytes part, uint64_t offset)
{
	struct cursor cursor = cursor_over(part, 0, table->big_endian);

	cursor_skip(&cursor, offset);
	return cursor;
}

/* ABSENT if the array is too short. */
static uint32_t number_at(const struct go_table *table, struct bytes array, uint64_t index)
{
	struct cursor cursor = cursor_at(table, array, index * sizeof(uint32_t));
	uint32_t number = cursor_u32(&cursor);

	return cursor.failed ? ABSENT : number;
}

/* NULL unless a text starts there. */
static const char *text_at(const struct go_table *table, struct bytes part, uint32_t offset)
{
	struct cursor cursor = cursor_at(table, part, offset);
	struct bytes text = cursor_string(&cursor);

	return cursor.failed || (offset && part.data[offset - 1]) ? NULL : (const char *)text.data;
}

bool go_table_has_header(struct bytes bytes, bool big_endian)
{
	struct cursor cursor = cursor_over(bytes, 0, big_endian);
	uint32_t magic = cursor_u32(&cursor);

	if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || cursor_u16(&cursor))
		return false;

	uint8_t instruction_size = cursor_u8(&cursor), word_size = cursor_u8(&cursor);

	return instruction_size && instruction_size <= 4 && (word_size == 4 || word_size == 8);
}

static uint64_t take_word(const struct go_table *table, struct cursor *cursor)
{
	return table->word_size == 8 ? cursor_u64(cursor) : cursor_u32(cursor);
}

bool go_table_init(struct go_table *table, struct bytes bytes, bool big_endian)
{
	struct bytes *parts[] = { &table->names, &table->unit_files, &table->files, &table->values,
				  &table->functions };
	struct cursor header = cursor_over(bytes, 0, big_endian);

	if (!go_table_has_header(bytes, big_endian))
		return false;
	*table = (struct go_table){ .big_endian = big_endian,
				    .has_first_lines = cursor_u32(&header) == MAGIC_1_20 };
	cursor_u16(&header);
	table->instruction_size = cursor_u8(&header);
	table->word_size = cursor_u8(&header);

	uint64_t count = take_word(table, &header), previous = 0;

	take_word(table, &header); /* how many files there are */
	take_word(table, &header); /* `text`, though not in every release nor before relocation */
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		uint64_t offset = take_word(table, &header);

		if (offset < previous || offset > bytes.size)
			return false;
		*parts[i] = bytes_of(bytes.data + offset, bytes.size - offset);
		if (i)
			parts[i - 1]->size = offset - previous;
		previous = offset;
	}
	table->function_count = (uint32_t)count;
	return !header.failed && count < min(table->functions.size / INDEX_ROW_SIZE, UINT32_MAX);
}

/* A list is pairs of a change in the value and a length of code. It starts from -1. */
static bool take_value(const struct go_table *table, const struct go_function *function,
		       struct cursor *list, struct go_value *value)
{
	int64_t change = cursor_zigzag(list);

	if (!change && value->end != function->start)
		return false;

	uint64_t size = (uint32_t)cursor_varint(list) * (uint64_t)table->instruction_size;

	*value = (struct go_value){ (int32_t)((uint32_t)value->value + (uint32_t)change),
				    value->end, value->end + size };
	return !list->failed;
}

bool go_value_at(const struct go_table *table, const struct go_function *function, uint32_t list,
		 uint64_t vaddr, struct go_value *value)
{
	struct cursor cursor = cursor_at(table, table->values, list);

	*value = (struct go_value){ .value = -1, .end = function->start };
	while (list && take_value(table, function, &cursor, value))
		if (vaddr < value->end)
			return true;
	return false;
}

uint32_t go_function_offset(const struct go_table *table, uint32_t number)
{
	return number_at(table, table->functions, 2 * (uint64_t)number);
}

bool go_function_by_number(const struct go_table *table, uint32_t number,
			   struct go_function *function)
{
	struct cursor entry =
		cursor_at(table, table->functions,
			  number_at(table, table->functions, 2 * (uint64_t)number + 1));
	uint32_t offset = cursor_u32(&entry);

	function->start = table->text + offset;
	function->end = table->text + go_function_offset(table, number + 1);
	function->name = text_at(table, table->names, cursor_u32(&entry));
	cursor_skip(&entry, 8); /* the size of its arguments, and where deferred calls return */
	function->frame_sizes = cursor_u32(&entry);
	function->files = cursor_u32(&entry);
	function->lines = cursor_u32(&entry);

	uint32_t list_count = cursor_u32(&entry);

	function->unit = cursor_u32(&entry);
	function->first_line = table->has_first_lines ? cursor_u32(&entry) : 0;
	cursor_u8(&entry); /* which special function it is, by numbers that releases change */

	uint8_t flags = cursor_u8(&entry);

	function->is_outermost = flags & FLAG_TOP_FRAME;
	function->sets_sp = flags & FLAG_WRITES_SP;
	cursor_u8(&entry);

	uint8_t data_count = cursor_u8(&entry);
	struct bytes lists = cursor_array(&entry, list_count, sizeof(uint32_t));
	struct bytes data = cursor_array(&entry, data_count, sizeof(uint32_t));

	function->inlined_calls = number_at(table, data, DATA_OF_INLINED_CALLS);
	function->inlined_indexes = list_count > LIST_OF_INLINED_INDEXES ?
					    number_at(table, lists, LIST_OF_INLINED_INDEXES) :
					    0;

	/* What comes before the next function may be padding, or C code that the table omits. */
	struct go_value last;

	go_value_at(table, function, function->frame_sizes, UINT64_MAX, &last);
	if (function->frame_sizes)
		function->end = min(function->end, last.end);
	return !entry.failed && function->name && offset == go_function_offset(table, number);
}

bool go_function_at(const struct go_table *table, uint64_t vaddr, struct go_function *function)
{
	uint32_t low = 0, high = table ? table->function_count : 0;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (table->text + go_function_offset(table, middle) <= vaddr)
			low = middle + 1;
		else
			high = middle;
	}
	return low && go_function_by_number(table, low - 1, function) && vaddr < function->end;
}

static bool read_inlined_call(const struct go_table *table, const struct go_function *function,
			      uint32_t index, struct inlined_call *call)
{
	uint64_t size = table->has_first_lines ? 16 : 20;
	struct cursor row = cursor_at(table, table->function_data,
				      function->inlined_calls + index * size);

	cursor_skip(&row, table->has_first_lines ? 4 : 12);
	call->name = text_at(table, table->names, cursor_u32(&row));
	call->call_site = cursor_u32(&row);
	call->first_line = table->has_first_lines ? cursor_u32(&row) : 0;
	return !row.failed && call->name && call->call_site < function->end - function->start;
}

bool go_table_fits_function_data(const struct go_table *table)
{
	unsigned int wanted = 8;

	for (uint32_t number = 0; wanted && number < table->function_count; number++) {
		struct go_function function;
		struct inlined_call call;

		if (!go_function_by_number(table, number, &function) ||
		    function.inlined_calls == ABSENT)
			continue;
		/* Zeroes would read as a call of the first name. */
		if (!read_inlined_call(table, &function, 0, &call) ||
		    call.name == (const char *)table->names.data)
			return false;
		wanted--;
	}
	return true;
}

static struct debug_frame source_at(const struct go_table *table,
				    const struct go_function *function, uint64_t vaddr)
{
	struct debug_frame frame = {};
	struct go_value file, line;

	if (go_value_at(table, function, function->files, vaddr, &file) && file.value >= 0)
		frame.file = text_at(table, table->files,
				     number_at(table, table->unit_files,
					       (uint64_t)function->unit + (uint32_t)file.value));
	if (go_value_at(table, function, function->lines, vaddr, &line) && line.value > 0)
		frame.line = (uint32_t)line.value;
	return frame;
}

bool go_function_frames(const struct go_table *table, const struct go_function *function,
			uint64_t vaddr, struct debug_frames *frames)
{
	struct debug_frame inlined[GO_INLINE_DEPTH_MAX];
	struct go_value index;
	size_t depth = 0;
	bool is_whole = true;

	while (go_value_at(table, function, function->inlined_indexes, vaddr, &index) &&
	       index.value >= 0) {
		struct inlined_call call;

		is_whole = depth < GO_INLINE_DEPTH_MAX &&
			   read_inlined_call(table, function, (uint32_t)index.value, &call);
		if (!is_whole)
			break;
		inlined[depth] = source_at(table, function, vaddr);
		inlined[depth].name = call.name;
		inlined[depth++].first_line = call.first_line;
		vaddr = function->start + call.call_site;
	}

	struct debug_frame real = source_at(table, function, vaddr);

	real.name = function->name;
	/* The first instruction has the line of the declaration. */
	real.first_line = function->first_line ?: source_at(table, function, function->start).line;
	frames->count = 0;
	vector_push(frames, real);
	while (is_whole && depth)
		vector_push(frames, inlined[--depth]);
	return is_whole;
}
