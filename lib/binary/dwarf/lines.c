/* One unit's line table, as section 6.2 of DWARF 5 describes it. */
#include "lib/binary/dwarf/lines.h"

#include <dwarf.h>

#include "lib/base/cursor.h"

struct program {
	const struct line_sections *sections;
	struct cursor header, code;
	bool is_64_bit;
	uint8_t instruction_size, line_range, opcode_base;
	int8_t line_base;
	struct bytes operand_counts;
};

void line_files_deinit(struct line_files *files)
{
	vector_deinit(&files->all);
	vector_deinit(&files->folders);
}

static struct cursor take_part(struct cursor *cursor, uint64_t size)
{
	return cursor_over(cursor_bytes(cursor, size), 0, cursor->big_endian);
}

static uint64_t take_offset(const struct program *program, struct cursor *cursor)
{
	return program->is_64_bit ? cursor_u64(cursor) : cursor_u32(cursor);
}

static uint64_t take_signed(struct cursor *cursor)
{
	const uint8_t *start = cursor->at;
	uint64_t value = cursor_varint(cursor), bits = 7 * (uint64_t)(cursor->at - start);

	return bits && bits < 64 ? (value ^ BIT(bits - 1)) - BIT(bits - 1) : value;
}

/* NULL if it has no end. */
static const char *take_text(struct cursor *cursor)
{
	struct bytes text = cursor_string(cursor);

	return cursor->failed ? NULL : (const char *)text.data;
}

/* Before DWARF 5 both lists count from 1, and folder 0 is that of the compilation. */
static void read_old_files(struct line_files *files, struct cursor *header)
{
	const char *name;

	vector_push(&files->folders, files->compiled_in);
	while ((name = take_text(header)) && *name)
		vector_push(&files->folders, name);
	vector_push(&files->all, (struct line_file){});
	while ((name = take_text(header)) && *name) {
		vector_push(&files->all, (struct line_file){ name, cursor_varint(header) });
		cursor_varint(header); /* time */
		cursor_varint(header); /* size */
	}
}

/* A field of an entry, as a name or else as the number of a folder. */
static struct line_file read_field(struct program *program, uint64_t form)
{
	struct cursor *header = &program->header;
	struct line_file value = {};

	switch (form) {
	case DW_FORM_string: value.name = take_text(header); break;
	case DW_FORM_strp:
		value.name = section_text(program->sections->str, take_offset(program, header));
		break;
	case DW_FORM_line_strp:
		value.name = section_text(program->sections->line_str,
					  take_offset(program, header));
		break;
	case DW_FORM_udata: value.folder = cursor_varint(header); break;
	case DW_FORM_data1: value.folder = cursor_u8(header); break;
	case DW_FORM_data2: value.folder = cursor_u16(header); break;
	case DW_FORM_data4: value.folder = cursor_u32(header); break;
	case DW_FORM_data8: value.folder = cursor_u64(header); break;
	case DW_FORM_data16: cursor_skip(header, 16); break;
	case DW_FORM_block: cursor_blob(header); break;
	default: cursor_fail(header); break;
	}
	return value;
}

static void read_entries(struct line_files *files, struct program *program, bool are_folders)
{
	struct cursor *header = &program->header;
	unsigned int field_count = cursor_u8(header);
	struct cursor formats = *header;

	for (unsigned int i = 0; i < 2 * field_count; i++)
		cursor_varint(header);
	for (uint64_t left = cursor_varint(header); left && field_count && !header->failed;
	     left--) {
		struct cursor format = formats;
		struct line_file entry = {};

		for (unsigned int i = 0; i < field_count; i++) {
			uint64_t meaning = cursor_varint(&format);
			struct line_file value = read_field(program, cursor_varint(&format));

			if (meaning == DW_LNCT_path)
				entry.name = value.name;
			else if (meaning == DW_LNCT_directory_index)
				entry.folder = value.folder;
		}
		if (are_folders)
			vector_push(&files->folders, entry.name);
		else
			vector_push(&files->all, entry);
	}
}

static bool read_header(struct line_files *files, struct program *program, uint64_t offset)
{
	struct cursor section = cursor_over(section_contents(program->sections->line), 0,
					    program->sections->big_endian);
	struct cursor *header = &program->header, *code = &program->code;

	cursor_skip(&section, offset);

	uint64_t size = cursor_u32(&section);

	program->is_64_bit = size == UINT32_MAX;
	*code = take_part(&section, program->is_64_bit ? cursor_u64(&section) : size);

	uint16_t version = cursor_u16(code);

	cursor_skip(code, version >= 5 ? 2 : 0); /* the sizes of an address and a segment */
	*header = take_part(code, take_offset(program, code));
	program->instruction_size = cursor_u8(header);
	cursor_skip(header, version >= 4 ? 2 : 1); /* operations in an instruction; is_stmt */
	program->line_base = (int8_t)cursor_u8(header);
	program->line_range = cursor_u8(header);
	program->opcode_base = cursor_u8(header);
	program->operand_counts = cursor_bytes(header, program->opcode_base - 1ULL);
	if (version >= 5) {
		read_entries(files, program, true);
		read_entries(files, program, false);
	} else {
		read_old_files(files, header);
	}
	return version >= 2 && version <= 5 && program->line_range && !header->failed;
}

/* The registers of the state machine that matter to us, and where their sequence began. */
struct line_state {
	uint64_t address, start;
	struct line_row row;
};

static const struct line_state initial_state = { .row = { .file = 1, .line = 1 } };

/* Of several rows for one address, the last covers the code. The very first tells the function. */
static void add_row(struct line_table *table, struct line_state *state)
{
	struct line_row row = state->row;
	size_t first = vector_last(&table->first_rows);

	state->row.discriminator = 0;
	if (table->rows.count == first)
		state->start = state->address;
	row.offset = (uint32_t)(state->address - state->start);
	if (table->rows.count > first + 1 && vector_last(&table->rows).offset == row.offset)
		table->rows.count--;

	const struct line_row *last = table->rows.count > first ? &vector_last(&table->rows) : NULL;

	if (!last || last->line != row.line || last->file != row.file ||
	    last->discriminator != row.discriminator)
		vector_push(&table->rows, row);
}

/* A linker leaves discarded code at address 0, or at the very end. */
static void end_sequence(struct line_table *table, const struct line_state *state)
{
	uint32_t first = vector_last(&table->first_rows);

	if (first == table->rows.count || !state->start || state->start >= state->address) {
		table->rows.count = first;
		return;
	}
	vector_push(&table->sequences, (struct range){ state->start, state->address,
						       (uint32_t)table->sequences.count });
	vector_push(&table->first_rows, (uint32_t)table->rows.count);
}

static void run_extended(struct line_table *table, struct cursor operation,
			 struct line_state *state)
{
	uint8_t opcode = cursor_u8(&operation);

	if (opcode == DW_LNE_end_sequence) {
		end_sequence(table, state);
		*state = initial_state;
	} else if (opcode == DW_LNE_set_discriminator) {
		state->row.discriminator = (uint32_t)cursor_varint(&operation);
	} else if (opcode == DW_LNE_set_address) {
		state->address = cursor_left(&operation) == 8 ? cursor_u64(&operation) :
								cursor_u32(&operation);
	}
}

static void run(struct line_table *table, struct program *program)
{
	const uint64_t step = program->instruction_size;
	const unsigned int range = program->line_range, base = program->opcode_base;
	struct cursor *code = &program->code;
	struct line_state state = initial_state;

	while (cursor_left(code)) {
		unsigned int opcode = cursor_u8(code);

		if (opcode >= base) {
			state.address += (opcode - base) / range * step;
			state.row.line += (uint32_t)program->line_base + (opcode - base) % range;
			add_row(table, &state);
			continue;
		}
		switch (opcode) {
		case 0: run_extended(table, take_part(code, cursor_varint(code)), &state); break;
		case DW_LNS_copy: add_row(table, &state); break;
		case DW_LNS_advance_pc: state.address += cursor_varint(code) * step; break;
		case DW_LNS_advance_line: state.row.line += (uint32_t)take_signed(code); break;
		case DW_LNS_set_file: state.row.file = (uint32_t)cursor_varint(code); break;
		case DW_LNS_const_add_pc: state.address += (255 - base) / range * step; break;
		case DW_LNS_fixed_advance_pc: state.address += cursor_u16(code); break;
		default:
			for (uint8_t left = program->operand_counts.data[opcode - 1]; left; left--)
				cursor_varint(code);
		}
	}
}

bool lines_parse(struct line_table *table, struct line_files *files,
		 const struct line_sections *sections, uint64_t offset)
{
	struct program program = { .sections = sections };

	if (!read_header(files, &program, offset))
		return false;
	vector_push(&table->first_rows, 0);
	run(table, &program);
	ranges_sort(&table->sequences);
	return !program.code.failed;
}

bool lines_are_consistent(const struct line_table *table)
{
	const uint32_t *first = table->first_rows.items;

	vector_for_each(sequence, &table->sequences) {
		size_t number = sequence->value;

		if (number + 1 >= table->first_rows.count || first[number] >= first[number + 1] ||
		    first[number + 1] > table->rows.count)
			return false;
	}
	return true;
}

/* How far below a function's first line a sequence starts. One that starts above it is far. */
static uint32_t distance(const struct line_table *table, const struct range *sequence,
			 uint32_t first_line)
{
	return table->rows.items[table->first_rows.items[sequence->value]].line - first_line;
}

const struct line_row *lines_find(const struct line_table *table, uint64_t address,
				  uint32_t first_line)
{
	const struct range *sequence = ranges_find(&table->sequences, address);

	if (!sequence)
		return NULL;
	for (const struct range *twin = sequence;
	     first_line && twin > table->sequences.items && (--twin)->start == sequence->start;)
		if (address < twin->end &&
		    distance(table, twin, first_line) < distance(table, sequence, first_line))
			sequence = twin;

	const uint32_t *first = &table->first_rows.items[sequence->value];
	struct {
		const struct line_row *items;
		size_t count;
	} rows = { table->rows.items + first[0], first[1] - first[0] };
	size_t end = vector_count_up_to(&rows, .offset, address - sequence->start);

	return &rows.items[end ? end - 1 : 0];
}

static void put_folder(struct buffer *path, const char *folder)
{
	if (folder && *folder)
		buffer_printf(path, "%s/", folder);
}

void line_files_put_path(const struct line_files *files, size_t number, struct buffer *path)
{
	const struct line_file *file = &files->all.items[number];
	const char *folder = file->folder < files->folders.count ?
				     files->folders.items[file->folder] :
				     NULL;

	if (!file->name)
		return;
	if (file->name[0] != '/' && file->folder && (!folder || folder[0] != '/'))
		put_folder(path, files->compiled_in);
	if (file->name[0] != '/')
		put_folder(path, folder);
	buffer_put_string(path, file->name);
}
