/* The weight of one function by source line and by instruction. */
#include "lib/report/annotation.h"

#include <inttypes.h>

#include "lib/base/file.h"
#include "lib/base/text.h"
#include "lib/binary/demangle.h"
#include "lib/disasm/disasm.h"
#include "lib/model/stack.h"

void annotation_deinit(struct annotation *annotation)
{
	table_deinit(&annotation->rows);
	strings_deinit(&annotation->texts);
	table_deinit(&annotation->bodies);
	vector_deinit(&annotation->instructions);
	wanted_function_deinit(&annotation->function);
}

static bool is_wanted(struct annotation *annotation, string_id name)
{
	return wanted_function_is(&annotation->function, annotation->binaries->model, name);
}

static string_id own_string(struct annotation *annotation, string_id id)
{
	return strings_intern(&annotation->texts, model_string(annotation->binaries->model, id));
}

static struct annotation_row *row_at(struct annotation *annotation, struct annotation_key key)
{
	uint32_t row = table_intern(&annotation->rows, &key);

	return &annotation->rows.rows[row];
}

/* Appends " <name>" or " <name+0x12>", as objdump does. */
static void put_target(struct binary *binary, uint64_t address, struct buffer *out)
{
	struct binary_names names = {};
	uint64_t offset;

	if (binary_offset(binary, address, &offset) &&
	    binary_name(binary, offset, false, &names) == BINARY_FOUND) {
		AUTO_FREE char *name = bytes_to_string(symbol_unversioned_name(&names.symbol));

		buffer_put_string(out, " <");
		demangle(name, out);
		buffer_put_string(out, names.symbol.is_stub ? "@plt" : "");
		if (offset != names.symbol.start)
			buffer_printf(out, "+0x%" PRIx64, offset - names.symbol.start);
		buffer_put_byte(out, '>');
	}
	vector_deinit(&names.frames);
}

static void disassemble(struct annotation *annotation, struct binary *binary,
			const struct function *function)
{
	unsigned int bits = binary->file->header.e_machine == EM_386 ? 32 : 64;
	struct bytes code = binary_bytes(binary, function->start);
	AUTO_BUFFER struct buffer text = {};
	uint64_t address;

	if (!binary_vaddr(binary, function->start, &address))
		return;
	for (size_t at = 0; at < min(code.size, function->size); text.size = 0) {
		struct bytes rest = bytes_of(code.data + at, code.size - at);
		struct x86_instruction instruction;

		if (!disasm_decode(rest, bits, address + at, &instruction) ||
		    !disasm_put_text(rest, bits, address + at, &text)) {
			buffer_put_string(&text, "(bad)");
			instruction = (struct x86_instruction){ .size = 1 };
		}
		/* A jump within the function would only repeat its name. */
		if (instruction.is_direct && (instruction.flow == X86_CALL ||
					      instruction.target - address >= function->size))
			put_target(binary, instruction.target, &text);
		vector_push(&annotation->instructions,
			    (struct annotation_instruction){
				    function->start + at, address + at,
				    strings_intern(&annotation->texts, buffer_view(&text)) });
		at += instruction.size;
	}
}

/* NULL unless the location is in a file of x86 code that can be disassembled. */
static struct binary *x86_binary_of(struct annotation *annotation, const struct location *location)
{
	struct model *model = annotation->binaries->model;
	const struct object *object = model_object(model, location->key.object);

	if (!object ||
	    (object->identity.kind != OBJECT_FILE && object->identity.kind != OBJECT_VDSO))
		return NULL;

	struct binary *binary = binaries_get(annotation->binaries, object);

	if (binary->status != BINARY_FOUND || (binary->file->header.e_machine != EM_X86_64 &&
					       binary->file->header.e_machine != EM_386))
		return NULL;

	struct error *error = disasm_check();

	if (!error)
		return binary;
	notices_raise(&model->notices, NOTICE_WARNING, "instructions", "%s", error->message);
	error_free(error);
	return NULL;
}

/* 0 if its code cannot be shown. */
static uint32_t body_of(struct annotation *annotation, const struct location *location)
{
	const struct function *function = model_function(annotation->binaries->model,
							 location->names.function);
	struct binary *binary = x86_binary_of(annotation, location);

	if (!binary)
		return 0;

	struct body_key key = { function->start, binary->id,
				is_wanted(annotation, function->name) };
	uint32_t known = annotation->bodies.count, row = table_intern(&annotation->bodies, &key);

	if (row > known) {
		struct annotation_body *body = &annotation->bodies.rows[row];

		body->function = own_string(annotation, function->name);
		body->first = (uint32_t)annotation->instructions.count;
		disassemble(annotation, binary, function);
		body->count = (uint32_t)annotation->instructions.count - body->first;
	}
	return annotation->bodies.rows[row].count ? row : 0;
}

static struct annotation_row *instruction_row(struct annotation *annotation, uint32_t event,
					      uint32_t body, uint32_t index)
{
	const struct annotation_instruction *instruction = &annotation->instructions.items[index];
	struct annotation_row *row =
		row_at(annotation, (struct annotation_key){ event, body, instruction->address });

	row->function = annotation->bodies.rows[body].function;
	row->text = instruction->text;
	return row;
}

/* A caller's location is the last byte of its call, so this finds the call. */
static uint32_t instruction_holding(const struct annotation *annotation, uint32_t body,
				    uint64_t offset)
{
	const struct annotation_body *code = &annotation->bodies.rows[body];
	const VECTOR(const struct annotation_instruction) own = {
		annotation->instructions.items + code->first, code->count
	};
	size_t before = vector_count_up_to(&own, .offset, offset);

	return code->first + (uint32_t)max(before, 1) - 1;
}

static void add_frame(struct annotation *annotation, const struct tally_entry *entry,
		      frame_id frame, bool is_self)
{
	const struct model *model = annotation->binaries->model;
	const struct location *location = model_frame_location(model, frame);

	location_for_each_source(source, model, location) {
		if (!is_wanted(annotation, source.name))
			continue;

		string_id file = own_string(annotation, source.file);
		uint32_t body = body_of(annotation, location);
		struct annotation_row *row = row_at(
			annotation, (struct annotation_key){ entry->key.event, 0,
							     (uint64_t)file << 32 | source.line });

		row->function = own_string(annotation, source.name);
		row->file = file;
		row->line = source.line;
		sums_add(&row->sums, entry, annotation->walk, is_self);
		if (!body)
			return;
		row = instruction_row(annotation, entry->key.event, body,
				      instruction_holding(annotation, body, location->key.offset));
		row->file = file;
		row->line = source.line;
		sums_add(&row->sums, entry, annotation->walk, is_self);
		return;
	}
}

/* Once a function has exactly the wanted name, the rows of those that it was short for go. */
static void look_for_exact_name(struct annotation *annotation, frame_id frame)
{
	const struct model *model = annotation->binaries->model;

	if (annotation->function.is_exact)
		return;
	location_for_each_source(source, model, model_frame_location(model, frame))
		is_wanted(annotation, source.name);
	if (annotation->function.is_exact)
		table_deinit(&annotation->rows);
}

void annotation_add(struct annotation *annotation, const struct tally_entry *entry)
{
	const struct model *model = annotation->binaries->model;

	look_for_exact_name(annotation, entry->key.ip);
	stack_for_each(id, model, entry->key.stack)
		look_for_exact_name(annotation, model_stack(model, id)->frame);
	annotation->walk++;
	add_frame(annotation, entry, entry->key.ip, true);
	stack_for_each(id, model, entry->key.stack)
		add_frame(annotation, entry, model_stack(model, id)->frame, false);
}

static void add_idle_instructions(struct annotation *annotation)
{
	TABLE(struct annotation_key) seen = {};

	for (uint32_t row = 1; row <= annotation->rows.count; row++) {
		struct annotation_key key = annotation->rows.rows[row].key;

		key.address = 0;
		if (key.body && annotation->bodies.rows[key.body].key.is_whole)
			table_intern(&seen, &key);
	}
	for (uint32_t row = 1; row <= seen.count; row++) {
		struct annotation_key key = seen.rows[row];
		const struct annotation_body *body = &annotation->bodies.rows[key.body];

		for (uint32_t i = 0; i < body->count; i++)
			instruction_row(annotation, key.event, key.body, body->first + i);
	}
	table_deinit(&seen);
}

/* Appends nothing if there is no such file here, as it stands or under --symfs. */
static void read_source(const struct annotation *annotation, const char *path, struct buffer *out)
{
	const char *symfs = annotation->binaries->paths->symfs;
	AUTO_FREE char *moved = symfs ? xasprintf("%s/%s", symfs, path) : NULL;
	AUTO_CLOSE int fd = moved ? file_open_regular(moved) : -1;

	if (fd < 0)
		fd = file_open_regular(path);
	if (fd >= 0)
		error_free(file_read_fd(fd, out));
}

/* The rows are in order, so each file is read once for each event. */
static void add_source_text(struct annotation *annotation)
{
	AUTO_BUFFER struct buffer contents = {};
	struct bytes rest = {}, line = {};
	uint32_t number = 0;

	for (uint32_t i = 1; i <= annotation->rows.count; i++) {
		struct annotation_row *row = &annotation->rows.rows[i];

		if (row->key.body || !row->file)
			continue;
		if (row->file != row[-1].file || row->key.event != row[-1].key.event) {
			contents.size = number = 0;
			read_source(annotation, strings_text(&annotation->texts, row->file),
				    &contents);
			rest = text_skip_bom(buffer_view(&contents));
		}
		while (number < row->line && text_next_line(&rest, &line))
			number++;
		if (number && number == row->line)
			row->text = strings_intern(&annotation->texts, text_trim(line));
	}
}

static int in_order(const void *a, const void *b)
{
	const struct annotation_key *left = a, *right = b;

	if (left->event != right->event)
		return compare(left->event, right->event);
	return left->body != right->body ? compare(left->body, right->body) :
					   compare(left->address, right->address);
}

void annotation_finish(struct annotation *annotation)
{
	add_idle_instructions(annotation);
	if (annotation->rows.count)
		qsort(annotation->rows.rows + 1, annotation->rows.count,
		      sizeof(struct annotation_row), in_order);
	add_source_text(annotation);
}
