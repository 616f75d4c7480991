/* One unit's line table, as section 6.2 of DWARF 5 describes it. */
#include "lib/binary/lines.h"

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

void lines_deinit(struct lines *lines)
{
	vector_for_each(file, &lines->files)
		free(file->path);
	vector_deinit(&lines->files);
	vector_deinit(&lines->folders);
	vector_deinit(&lines->rows);
	vector_deinit(&lines->sequence_starts);
	vector_deinit(&lines->sequences);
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

static const char *text_at(struct bytes section, uint64_t offset)
{
	struct cursor cursor = cursor_over(section, 0, false);

	cursor_skip(&cursor, offset);
	return take_text(&cursor);
}

/* Before DWARF 5 both lists count from 1, and folder 0 is that of the compilation. */
static void read_old_files(struct lines *lines, struct cursor *header)
{
	const char *name;

	vector_push(&lines->folders, lines->compiled_in);
	while ((name = take_text(header)) && *name)
		vector_push(&lines->folders, name);
	vector_push(&lines->files, (struct line_file){});
	while ((name = take_text(header)) && *name) {
		vector_push(&lines->files, (struct line_file){ name, cursor_varint(header) });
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
		value.name = text_at(program->sections->str, take_offset(program, header));
		break;
	case DW_FORM_line_strp:
		value.name = text_at(program->sections->line_str, take_offset(program, header));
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

static void read_entries(struct lines *lines, struct program *program, bool are_folders)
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
			vector_push(&lines->folders, entry.name);
		else
			vector_push(&lines->files, entry);
	}
}

static bool read_header(struct lines *lines, struct program *program, uint64_t offset)
{
	struct cursor section = cursor_over(program->sections->line, 0,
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
		read_entries(lines, program, true);
		read_entries(lines, program, false);
	} else {
		read_old_files(lines, header);
	}
	return version >= 2 && version <= 5 && program->line_range && !header->failed;
}

/* Of several rows for one address, the last is the one that covers any code. */
static void add_row(struct lines *lines, struct line_row *row)
{
	if (lines->rows.count > vector_last(&lines->sequence_starts) &&
	    vector_last(&lines->rows).address == row->address)
		lines->rows.count--;
	vector_push(&lines->rows, *row);
	row->discriminator = 0;
}

/* A linker leaves discarded code at address 0, or at the very end. */
static void end_sequence(struct lines *lines, uint64_t end)
{
	uint32_t first = vector_last(&lines->sequence_starts);
	uint64_t start = first < lines->rows.count ? lines->rows.items[first].address : 0;

	if (!start || start >= end) {
		lines->rows.count = first;
		return;
	}
	vector_push(&lines->sequences,
		    (struct range){ start, end, (uint32_t)lines->sequences.count });
	vector_push(&lines->sequence_starts, (uint32_t)lines->rows.count);
}

static void run_extended(struct lines *lines, struct cursor operation, struct line_row *row)
{
	uint8_t opcode = cursor_u8(&operation);

	if (opcode == DW_LNE_end_sequence) {
		end_sequence(lines, row->address);
		*row = (struct line_row){ .file = 1, .line = 1 };
	} else if (opcode == DW_LNE_set_discriminator) {
		row->discriminator = (uint32_t)cursor_varint(&operation);
	} else if (opcode == DW_LNE_set_address) {
		row->address = cursor_left(&operation) == 8 ? cursor_u64(&operation) :
							      cursor_u32(&operation);
	}
}

static void run(struct lines *lines, struct program *program)
{
	const uint64_t step = program->instruction_size;
	const unsigned int range = program->line_range, base = program->opcode_base;
	struct cursor *code = &program->code;
	struct line_row row = { .file = 1, .line = 1 };

	while (cursor_left(code)) {
		unsigned int opcode = cursor_u8(code);

		if (opcode >= base) {
			row.address += (opcode - base) / range * step;
			row.line += (uint32_t)program->line_base + (opcode - base) % range;
			add_row(lines, &row);
			continue;
		}
		switch (opcode) {
		case 0: run_extended(lines, take_part(code, cursor_varint(code)), &row); break;
		case DW_LNS_copy: add_row(lines, &row); break;
		case DW_LNS_advance_pc: row.address += cursor_varint(code) * step; break;
		case DW_LNS_advance_line: row.line += (uint32_t)take_signed(code); break;
		case DW_LNS_set_file: row.file = (uint32_t)cursor_varint(code); break;
		case DW_LNS_const_add_pc: row.address += (255 - base) / range * step; break;
		case DW_LNS_fixed_advance_pc: row.address += cursor_u16(code); break;
		default:
			for (uint8_t left = program->operand_counts.data[opcode - 1]; left; left--)
				cursor_varint(code);
		}
	}
}

bool lines_parse(struct lines *lines, const struct line_sections *sections, uint64_t offset,
		 const char *compiled_in)
{
	struct program program = { .sections = sections };

	lines->compiled_in = compiled_in;
	if (!read_header(lines, &program, offset))
		return false;
	vector_push(&lines->sequence_starts, 0);
	run(lines, &program);
	ranges_sort(&lines->sequences);
	return !program.code.failed;
}

const struct line_row *lines_find(const struct lines *lines, uint64_t address)
{
	const struct range *sequence = ranges_find(&lines->sequences, address);

	if (!sequence)
		return NULL;

	size_t low = lines->sequence_starts.items[sequence->value];
	size_t high = lines->sequence_starts.items[sequence->value + 1];

	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (lines->rows.items[middle].address <= address)
			low = middle;
		else
			high = middle;
	}
	return &lines->rows.items[low];
}

static char *join(const char *folder, const char *name)
{
	return folder && *folder && name[0] != '/' ? xasprintf("%s/%s", folder, name) :
						     xstrdup(name);
}

const char *lines_path(struct lines *lines, uint64_t number)
{
	struct line_file *file = number < lines->files.count ? &lines->files.items[number] : NULL;

	if (!file || !file->name || file->path)
		return file ? file->path : NULL;

	AUTO_FREE char *path = join(file->folder < lines->folders.count ?
					    lines->folders.items[file->folder] :
					    NULL,
				    file->name);

	return file->path = file->folder ? join(lines->compiled_in, path) : TAKE(path);
}
