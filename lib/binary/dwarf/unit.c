/* Reads the entries of DWARF, as sections 7.5 and 7.25 of DWARF 5 encode them. */
#include "lib/binary/dwarf/unit.h"

#include "lib/binary/elf_file.h"

#define AT_GNU_DISCRIMINATOR 0x2136 /* which older headers lack */
#define CODE_MAX 100000

void dwarf_sections_init(struct dwarf_sections *sections, struct elf_file *file, const char *suffix)
{
	static const char *const names[SECTION_COUNT] = {
		"info",	       "str",  "line",	 "abbrev",   "line_str",
		"str_offsets", "addr", "ranges", "rnglists",
	};

	*sections = (struct dwarf_sections){ .big_endian = elf_file_is_big_endian(file) };
	for (size_t id = 0; id < SECTION_COUNT; id++) {
		AUTO_FREE char *name = xasprintf("debug_%s%s", names[id], suffix);

		sections->of[id] = elf_file_debug_section(file, name);
	}
}

static struct cursor section_cursor(const struct unit *unit, enum section_id id, uint64_t offset)
{
	struct cursor cursor = cursor_over(section_contents(unit->sections->of[id]), 0,
					   unit->sections->big_endian);

	cursor_skip(&cursor, offset);
	return cursor;
}

static uint64_t take_fixed(struct cursor *cursor, unsigned int size)
{
	switch (size) {
	case 1: return cursor_u8(cursor);
	case 2: return cursor_u16(cursor);
	case 4: return cursor_u32(cursor);
	case 8: return cursor_u64(cursor);
	case 3: {
		uint32_t first = cursor_u8(cursor), rest = cursor_u16(cursor);

		return cursor->big_endian ? first << 16 | rest : rest << 8 | first;
	}
	default: cursor_skip(cursor, size); return 0;
	}
}

static enum attribute_id attribute_id(uint64_t attribute)
{
	switch (attribute) {
	case DW_AT_name: return ATTRIBUTE_NAME;
	case DW_AT_linkage_name:
	case DW_AT_MIPS_linkage_name: return ATTRIBUTE_LINKAGE_NAME;
	case DW_AT_abstract_origin:
	case DW_AT_specification: return ATTRIBUTE_ORIGIN;
	case DW_AT_low_pc: return ATTRIBUTE_LOW_PC;
	case DW_AT_high_pc: return ATTRIBUTE_HIGH_PC;
	case DW_AT_ranges: return ATTRIBUTE_RANGES;
	case DW_AT_decl_line: return ATTRIBUTE_DECL_LINE;
	case DW_AT_call_file: return ATTRIBUTE_CALL_FILE;
	case DW_AT_call_line: return ATTRIBUTE_CALL_LINE;
	case AT_GNU_DISCRIMINATOR: return ATTRIBUTE_DISCRIMINATOR;
	case DW_AT_declaration: return ATTRIBUTE_DECLARATION;
	case DW_AT_inline: return ATTRIBUTE_INLINE;
	case DW_AT_external: return ATTRIBUTE_EXTERNAL;
	case DW_AT_stmt_list: return ATTRIBUTE_STMT_LIST;
	case DW_AT_comp_dir: return ATTRIBUTE_COMP_DIR;
	case DW_AT_dwo_name:
	case DW_AT_GNU_dwo_name: return ATTRIBUTE_DWO_NAME;
	case DW_AT_GNU_dwo_id: return ATTRIBUTE_DWO_ID;
	case DW_AT_addr_base:
	case DW_AT_GNU_addr_base: return ATTRIBUTE_ADDR_BASE;
	case DW_AT_str_offsets_base: return ATTRIBUTE_STR_OFFSETS_BASE;
	case DW_AT_rnglists_base: return ATTRIBUTE_RNGLISTS_BASE;
	case DW_AT_GNU_ranges_base: return ATTRIBUTE_RANGES_BASE;
	default: return ATTRIBUTE_IGNORED;
	}
}

uint8_t dwarf_form_size(uint64_t form, unsigned int version, uint8_t address_size,
			uint8_t offset_size)
{
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const: return 0;
	case DW_FORM_data1:
	case DW_FORM_ref1:
	case DW_FORM_flag:
	case DW_FORM_strx1:
	case DW_FORM_addrx1: return 1;
	case DW_FORM_data2:
	case DW_FORM_ref2:
	case DW_FORM_strx2:
	case DW_FORM_addrx2: return 2;
	case DW_FORM_strx3:
	case DW_FORM_addrx3: return 3;
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_ref_sup4:
	case DW_FORM_strx4:
	case DW_FORM_addrx4: return 4;
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sup8:
	case DW_FORM_ref_sig8: return 8;
	case DW_FORM_data16: return 16;
	case DW_FORM_addr: return address_size;
	case DW_FORM_ref_addr: return version == 2 ? address_size : offset_size;
	case DW_FORM_strp:
	case DW_FORM_line_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_sec_offset:
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt: return offset_size;
	default: return FORM_SIZE_VARIES;
	}
}

static uint8_t form_size(const struct unit *unit, uint64_t form)
{
	return dwarf_form_size(form, unit->version, unit->address_size, unit->offset_size);
}

/* A text gives its offset in the unit. The bytes of a signed number are only passed over. */
static uint64_t take_varying(const struct unit *unit, struct cursor *cursor, uint64_t form)
{
	uint64_t offset = (uint64_t)(cursor->at - unit->bytes.data);

	switch (form) {
	case DW_FORM_udata:
	case DW_FORM_sdata:
	case DW_FORM_ref_udata:
	case DW_FORM_strx:
	case DW_FORM_addrx:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_GNU_str_index: return cursor_varint(cursor);
	case DW_FORM_string: cursor_string(cursor); break;
	case DW_FORM_block:
	case DW_FORM_exprloc: cursor_blob(cursor); break;
	case DW_FORM_block1: cursor_skip(cursor, cursor_u8(cursor)); break;
	case DW_FORM_block2: cursor_skip(cursor, cursor_u16(cursor)); break;
	case DW_FORM_block4: cursor_skip(cursor, cursor_u32(cursor)); break;
	default: cursor_fail(cursor); break;
	}
	return offset;
}

static uint64_t take_value(const struct unit *unit, struct cursor *cursor,
			   const struct attribute_spec *spec, uint16_t *form)
{
	uint8_t size = spec->size;

	*form = spec->form;
	if (unlikely(*form == DW_FORM_indirect)) {
		*form = (uint16_t)cursor_varint(cursor);
		size = form_size(unit, *form);
	}
	return size == FORM_SIZE_VARIES ? take_varying(unit, cursor, *form) :
	       size			? take_fixed(cursor, size) :
					  spec->constant;
}

void entry_read(const struct unit *unit, struct cursor *cursor, struct entry *entry)
{
	for (uint32_t i = entry->kind.first_spec; i < entry->kind.end_spec; i++) {
		const struct attribute_spec *spec = &unit->specs.items[i];

		entry->values[spec->id] = take_value(unit, cursor, spec, &entry->forms[spec->id]);
	}
}

void entry_skip(const struct unit *unit, struct cursor *cursor, const struct entry *entry)
{
	uint16_t form;

	if (likely(entry->kind.size != FORM_SIZE_VARIES)) {
		cursor_skip(cursor, entry->kind.size);
		return;
	}
	for (uint32_t i = entry->kind.first_spec; i < entry->kind.end_spec; i++) {
		const struct attribute_spec *spec = &unit->specs.items[i];

		if (spec->size != FORM_SIZE_VARIES)
			cursor_skip(cursor, spec->size);
		else
			take_value(unit, cursor, spec, &form);
	}
}

/* Gives its code, or 0 at the end of the table. */
static uint64_t read_abbreviation(struct unit *unit)
{
	struct cursor *cursor = &unit->unread_abbreviations;
	uint64_t code = cursor_varint(cursor), size = 0;

	if (!code || code > CODE_MAX) {
		cursor_rest(cursor);
		return 0;
	}

	struct abbreviation kind = { .first_spec = (uint32_t)unit->specs.count };

	kind.tag = (uint16_t)cursor_varint(cursor);
	kind.has_children = cursor_u8(cursor);
	for (;;) {
		uint64_t attribute = cursor_varint(cursor), form = cursor_varint(cursor);

		if (!attribute && !form)
			break;

		struct attribute_spec spec = {
			form == DW_FORM_implicit_const ? cursor_varint(cursor) : 1, (uint16_t)form,
			(uint8_t)attribute_id(attribute), form_size(unit, form)
		};

		kind.attributes |= BIT(spec.id);
		size += spec.size;
		vector_push(&unit->specs, spec);
	}
	kind.end_spec = (uint32_t)unit->specs.count;
	kind.size = (uint8_t)min(size, FORM_SIZE_VARIES);
	while (unit->abbreviations.count <= code)
		vector_push(&unit->abbreviations, (struct abbreviation){});
	unit->abbreviations.items[code] = kind;
	return code;
}

void unit_read_abbreviations(struct unit *unit)
{
	while (read_abbreviation(unit))
		continue;
}

struct cursor unit_cursor_at(const struct unit *unit, uint64_t offset)
{
	struct cursor cursor = cursor_over(unit->bytes, 0, unit->sections->big_endian);

	cursor_skip(&cursor, offset);
	return cursor;
}

uint64_t unit_size(struct bytes start, bool big_endian)
{
	struct cursor cursor = cursor_over(start, 0, big_endian);
	uint64_t size = cursor_u32(&cursor);

	size = size == UINT32_MAX ? cursor_u64(&cursor) : size;
	return cursor.failed || size > INT64_MAX ? 0 : size + start.size - cursor_left(&cursor);
}

static bool read_header(struct unit *unit, struct cursor *cursor)
{
	uint8_t type = DW_UT_compile;

	unit->offset_size = cursor_u32(cursor) == UINT32_MAX ? 8 : 4;
	cursor_skip(cursor, unit->offset_size == 8 ? 8 : 0);
	unit->version = cursor_u16(cursor);
	if (unit->version >= 5) {
		type = cursor_u8(cursor);
		unit->address_size = cursor_u8(cursor);
	}
	unit->bases.abbrev += take_fixed(cursor, unit->offset_size);
	if (unit->version < 5)
		unit->address_size = cursor_u8(cursor);
	if (type == DW_UT_skeleton || type == DW_UT_split_compile)
		unit->dwo_id = cursor_u64(cursor);
	else if (type == DW_UT_type || type == DW_UT_split_type)
		cursor_skip(cursor, 8 + unit->offset_size);
	return unit->version >= 2 && unit->version <= 5 &&
	       (unit->address_size == 4 || unit->address_size == 8);
}

static void read_bases(struct unit *unit)
{
	const struct entry *root = &unit->root;
	unsigned int length_size = unit->offset_size == 8 ? 12 : 4;

	if (!unit->skeleton) {
		unit->bases.addr = entry_number(root, ATTRIBUTE_ADDR_BASE);
		unit->bases.str_offsets = entry_number(root, ATTRIBUTE_STR_OFFSETS_BASE);
		unit->bases.rnglists = entry_number(root, ATTRIBUTE_RNGLISTS_BASE);
	} else if (unit->version >= 5) { /* its tables follow their headers */
		unit->bases.str_offsets += length_size + 4;
		unit->bases.ranges = unit->bases.rnglists;
		unit->bases.rnglists += length_size + 8;
	} else {
		unit->bases.ranges = entry_number(&unit->skeleton->root, ATTRIBUTE_RANGES_BASE);
	}
	if (entry_has(root, ATTRIBUTE_DWO_ID))
		unit->dwo_id = entry_number(root, ATTRIBUTE_DWO_ID);
}

bool unit_open(struct unit *unit)
{
	struct cursor cursor = unit_cursor_at(unit, 0);

	if (!read_header(unit, &cursor))
		return false;
	unit->unread_abbreviations = section_cursor(unit, SECTION_ABBREV, unit->bases.abbrev);

	struct cursor ahead = cursor;
	uint64_t wanted = cursor_varint(&ahead);

	for (uint64_t code; (code = read_abbreviation(unit)) && code != wanted;)
		continue;
	entry_begin(unit, &cursor, &unit->root);
	entry_read(unit, &cursor, &unit->root);
	read_bases(unit);
	return !cursor.failed;
}

void unit_deinit(struct unit *unit)
{
	vector_deinit(&unit->abbreviations);
	vector_deinit(&unit->specs);
}

const char *entry_text(const struct unit *unit, const struct entry *entry, enum attribute_id id)
{
	const struct dwarf_sections *sections = unit->sections;
	uint64_t value = entry_number(entry, id);
	struct cursor cursor;

	switch (entry_has(entry, id) ? entry->forms[id] : 0) {
	case DW_FORM_strp: return section_text(sections->of[SECTION_STR], value);
	case DW_FORM_line_strp: return section_text(sections->of[SECTION_LINE_STR], value);
	case DW_FORM_strp_sup:
	case DW_FORM_GNU_strp_alt:
		return sections->shared_str ? section_text(sections->shared_str, value) : NULL;
	case DW_FORM_string:
		cursor = unit_cursor_at(unit, value);
		cursor_string(&cursor);
		return cursor.failed ? NULL : (const char *)unit->bytes.data + value;
	case DW_FORM_strx:
	case DW_FORM_strx1 ... DW_FORM_strx4:
	case DW_FORM_GNU_str_index:
		cursor = section_cursor(unit, SECTION_STR_OFFSETS,
					unit->bases.str_offsets + value * unit->offset_size);
		value = take_fixed(&cursor, unit->offset_size);
		return cursor.failed ? NULL : section_text(sections->of[SECTION_STR], value);
	default: return NULL;
	}
}

static uint64_t indexed_address(const struct unit *unit, uint64_t index)
{
	unit = unit->skeleton ?: unit;

	struct cursor cursor = section_cursor(unit, SECTION_ADDR,
					      unit->bases.addr + index * unit->address_size);

	return take_fixed(&cursor, unit->address_size);
}

static bool is_indexed_address(uint16_t form)
{
	return form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index ||
	       (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}

static uint64_t entry_address(const struct unit *unit, const struct entry *entry,
			      enum attribute_id id)
{
	return entry_has(entry, id) && is_indexed_address(entry->forms[id]) ?
		       indexed_address(unit, entry->values[id]) :
		       entry_number(entry, id);
}

/* The list that ranges are added to. */
struct range_sink {
	struct ranges *ranges;
	uint32_t value;
	uint64_t base, all_ones;
	bool base_is_discarded;
};

/* A linker leaves discarded code at address 0, or at the very end. */
static void add_range(struct range_sink *sink, uint64_t start, uint64_t end)
{
	if (start && start < end && start < sink->all_ones - 1)
		vector_push(sink->ranges, (struct range){ start, end, sink->value });
}

static void set_base(struct range_sink *sink, uint64_t base)
{
	sink->base = base;
	sink->base_is_discarded = !base || base >= sink->all_ones - 1;
}

static void add_from_base(struct range_sink *sink, uint64_t start, uint64_t end)
{
	if (!sink->base_is_discarded)
		add_range(sink, sink->base + start, sink->base + end);
}

static void read_old_ranges(const struct unit *unit, uint64_t offset, struct range_sink *sink)
{
	struct cursor cursor = section_cursor(unit->skeleton ?: unit, SECTION_RANGES,
					      unit->bases.ranges + offset);

	for (;;) {
		uint64_t start = take_fixed(&cursor, unit->address_size);
		uint64_t end = take_fixed(&cursor, unit->address_size);

		if (!start && !end)
			return;
		if (start == sink->all_ones) {
			set_base(sink, end);
			sink->base_is_discarded &= !!end; /* 0 makes the next ones absolute */
		} else {
			add_from_base(sink, start, end);
		}
	}
}

static void read_range_list(const struct unit *unit, struct cursor cursor, struct range_sink *sink)
{
	for (uint8_t kind; (kind = cursor_u8(&cursor)) && kind <= DW_RLE_start_length;) {
		uint64_t first = kind >= DW_RLE_base_address ?
					 take_fixed(&cursor, unit->address_size) :
					 cursor_varint(&cursor);

		if (kind <= DW_RLE_startx_length)
			first = indexed_address(unit, first);
		switch (kind) {
		case DW_RLE_base_address:
		case DW_RLE_base_addressx: set_base(sink, first); break;
		case DW_RLE_offset_pair: add_from_base(sink, first, cursor_varint(&cursor)); break;
		case DW_RLE_startx_endx:
			add_range(sink, first, indexed_address(unit, cursor_varint(&cursor)));
			break;
		case DW_RLE_start_end:
			add_range(sink, first, take_fixed(&cursor, unit->address_size));
			break;
		default: add_range(sink, first, first + cursor_varint(&cursor)); break;
		}
	}
}

static struct cursor find_range_list(const struct unit *unit, const struct entry *entry)
{
	uint64_t value = entry->values[ATTRIBUTE_RANGES];

	/* Before version 11, gcc kept a split unit's lists with its skeleton. */
	if (unit->skeleton && !unit->sections->of[SECTION_RNGLISTS]->size)
		unit = unit->skeleton;
	if (entry->forms[ATTRIBUTE_RANGES] != DW_FORM_rnglistx)
		return section_cursor(unit, SECTION_RNGLISTS, unit->bases.ranges + value);

	struct cursor index = section_cursor(unit, SECTION_RNGLISTS,
					     unit->bases.rnglists + value * unit->offset_size);

	return section_cursor(unit, SECTION_RNGLISTS,
			      unit->bases.rnglists + take_fixed(&index, unit->offset_size));
}

bool entry_add_ranges(const struct unit *unit, const struct entry *entry, uint32_t value,
		      struct ranges *ranges)
{
	const struct unit *whole = unit->skeleton ?: unit;
	struct range_sink sink = { ranges, value,
				   entry_address(whole, &whole->root, ATTRIBUTE_LOW_PC),
				   unit->address_size == 8 ? UINT64_MAX : UINT32_MAX };
	size_t before = ranges->count;

	if (entry_has(entry, ATTRIBUTE_RANGES) && unit->version < 5) {
		read_old_ranges(unit, entry->values[ATTRIBUTE_RANGES], &sink);
	} else if (entry_has(entry, ATTRIBUTE_RANGES)) {
		read_range_list(unit, find_range_list(unit, entry), &sink);
	} else if (entry_has(entry, ATTRIBUTE_HIGH_PC)) {
		uint64_t low = entry_address(unit, entry, ATTRIBUTE_LOW_PC);
		uint16_t form = entry->forms[ATTRIBUTE_HIGH_PC];
		bool is_size = form != DW_FORM_addr && !is_indexed_address(form);

		add_range(&sink, low,
			  (is_size ? low : 0) + entry_address(unit, entry, ATTRIBUTE_HIGH_PC));
	}
	return ranges->count > before;
}

bool entry_origin(const struct unit *unit, const struct entry *entry, bool is_shared,
		  struct reference *origin)
{
	*origin = (struct reference){ entry_number(entry, ATTRIBUTE_ORIGIN), is_shared };
	switch (entry_has(entry, ATTRIBUTE_ORIGIN) ? entry->forms[ATTRIBUTE_ORIGIN] : 0) {
	case DW_FORM_ref1 ... DW_FORM_ref_udata: origin->offset += unit->offset; return true;
	case DW_FORM_ref_addr: return true;
	case DW_FORM_ref_sup4:
	case DW_FORM_ref_sup8:
	case DW_FORM_GNU_ref_alt: origin->is_shared = true; return true;
	default: return false;
	}
}
