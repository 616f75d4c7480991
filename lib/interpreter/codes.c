/* Keeps the descriptions of interpreted functions, and names the frames of their calls. */
#include "lib/interpreter/codes.h"

#include <elf.h>

#include "lib/base/cursor.h"
#include "lib/interpreter/interpreter.h"

#define FRAMES_MAX (1 << 18)

/* The offset of a location in a script is a hash of its function, above its line. */
#define LINE_BITS 24

static void code_set_deinit(struct code_set *set)
{
	table_deinit(&set->codes);
	strings_deinit(&set->strings);
}

void codes_deinit(struct codes *codes)
{
	code_set_deinit(&codes->newer);
	code_set_deinit(&codes->older);
	table_deinit(&codes->frames);
	buffer_deinit(&codes->text);
}

/* ---- Descriptions ---- */

/* A byte of a path that was no UTF-8 is held as a surrogate from U+DC80 on, and is given back. */
static void put_utf8(struct buffer *out, uint32_t point)
{
	static const uint8_t leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);

	if (point >= 0xdc80 && point <= 0xdcff)
		more = 0;
	buffer_put_byte(out, (uint8_t)(leads[more] | point >> 6 * more));
	while (more--)
		buffer_put_byte(out, 0x80 | (point >> 6 * more & 0x3f));
}

static string_id add_text(struct codes *codes, struct bytes text, uint8_t width)
{
	struct cursor cursor = cursor_over(text, 0, false);

	codes->text.size = 0;
	while (width && cursor_left(&cursor) >= width)
		put_utf8(&codes->text, width == 1 ? cursor_u8(&cursor) :
				       width == 2 ? cursor_u16(&cursor) :
						    cursor_u32(&cursor));
	return strings_intern(&codes->newer.strings, buffer_view(&codes->text));
}

static bool is_width(uint8_t width)
{
	return width <= 2 || width == 4;
}

static void make_room(struct codes *codes)
{
	/* A row counts twice, for its share of the indexes. */
	if (codes->newer.strings.size + 2 * sizeof(struct code) * codes->newer.codes.count <
	    CODE_SET_SIZE)
		return;
	code_set_deinit(&codes->older);
	codes->older = codes->newer;
	codes->newer = (struct code_set){};
}

void codes_add(struct codes *codes, struct bytes description)
{
	struct cursor cursor = cursor_over(description, 0, false);
	struct bytes start = cursor_bytes(&cursor, sizeof(struct code_description));
	struct code_description head;

	if (cursor.failed)
		return;
	memcpy(&head, start.data, start.size);

	struct bytes name = cursor_bytes(&cursor, head.name_size);
	struct bytes file = cursor_bytes(&cursor, head.file_size);
	struct bytes lines = cursor_bytes(&cursor, head.lines_size);

	if (cursor.failed || !interpreter_of_kind(head.interpreter) || !is_width(head.name_width) ||
	    !is_width(head.file_width))
		return;
	make_room(codes);

	struct code code = {
		.id = head.code,
		.name = add_text(codes, name, head.name_width),
		.file = add_text(codes, file, head.file_width),
		.lines = strings_intern(&codes->newer.strings, lines),
		.first_line = head.first_line,
		.interpreter = head.interpreter,
	};
	uint32_t row = table_intern(&codes->newer.codes, &code.id);

	codes->newer.codes.rows[row] = code;
}

/* ---- Frames ---- */

struct script_place {
	struct bytes name, file;
	uint32_t first_line, line;
	enum language language;
};

static frame_id intern_frame(struct model *model, struct machine *machine,
			     const struct script_place *place)
{
	struct object_identity identity = { machine, OBJECT_SCRIPT, place->file };
	uint64_t start = hash_mix(hash_bytes(place->name.data, place->name.size), place->first_line)
			 << LINE_BITS;
	struct location_key key = { start + place->line % BIT(LINE_BITS),
				    model_intern_object(model, &identity)->id };
	struct function function = { start, BIT(LINE_BITS), model_intern_string(model, place->name),
				     STB_GLOBAL, (uint16_t)place->language };
	struct scope scope = { .file = model_intern_string(model, place->file),
			       .line = place->line,
			       .first_line = place->first_line };
	struct names names = { .function = model_intern_function(model, function),
			       .scope = model_intern_scope(model, scope),
			       .level = NAMES_FULL };
	location_id location = model_intern_location(model, key);

	model_location(model, location)->names = names;
	return model_intern_frame(model, (struct frame){ .location = location,
							 .mode = MODE_USER,
							 .origin = FRAME_INTERPRETER });
}

frame_id codes_unknown_frame(struct model *model, struct machine *machine)
{
	struct object_identity identity = { machine, OBJECT_SCRIPT, bytes_of_string("[unknown]") };
	location_id location = model_intern_location(
		model,
		(struct location_key){ .object = model_intern_object(model, &identity)->id });

	model_location(model, location)->names.level = NAMES_FULL;
	return model_intern_frame(model, (struct frame){ .location = location,
							 .mode = MODE_USER,
							 .origin = FRAME_INTERPRETER });
}

frame_id codes_frame(struct codes *codes, struct model *model, struct machine *machine,
		     const struct interpreted_call *call)
{
	if (epoch_has_changed(&codes->epoch, model->epoch) || codes->frames.count >= FRAMES_MAX)
		table_deinit(&codes->frames);

	uint32_t row = table_find(&codes->frames, call);

	if (likely(row))
		return codes->frames.rows[row].frame;

	struct code_set *set = table_find(&codes->newer.codes, &call->code) ? &codes->newer :
									      &codes->older;

	row = table_find(&set->codes, &call->code);
	if (!row || !set->codes.rows[row].name)
		return 0;

	const struct code *code = &set->codes.rows[row];
	const struct interpreter *interpreter = interpreter_of_kind(code->interpreter);
	struct script_place place = {
		.name = strings_get(&set->strings, code->name),
		.file = strings_get(&set->strings, code->file),
		.first_line = code->first_line,
		.line = interpreter->line_at(strings_get(&set->strings, code->lines),
					     code->first_line, call->position),
		.language = interpreter->language,
	};
	frame_id frame = intern_frame(model, machine, &place);

	/* A later description may have the line table that this one lacks. */
	if (code->lines) {
		row = table_intern(&codes->frames, call);
		codes->frames.rows[row].frame = frame;
	}
	return frame;
}
