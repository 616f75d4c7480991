/* All that one unit says of addresses. */
#include "lib/binary/dwarf/unit_index.h"

#include "lib/base/table.h"
#include "lib/binary/dwarf/function_name.h"

#define FOR_EACH_ARRAY(index, action)       \
	action(&(index)->functions);        \
	action(&(index)->bodies);           \
	action(&(index)->body_ranges);      \
	action(&(index)->routines);         \
	action(&(index)->bodiless);         \
	action(&(index)->lines.rows);       \
	action(&(index)->lines.first_rows); \
	action(&(index)->lines.sequences);  \
	action(&(index)->paths);            \
	action(&(index)->text)

#define HAS_CODE (BIT(ATTRIBUTE_LOW_PC) | BIT(ATTRIBUTE_RANGES))
#define NOT_A_DEFINITION (BIT(ATTRIBUTE_DECLARATION) | BIT(ATTRIBUTE_INLINE))
#define NO_BODY UINT32_MAX

void unit_index_deinit(struct unit_index *index)
{
	if (!index->packed.mapping.size) {
		FOR_EACH_ARRAY(index, vector_deinit);
	}
	cache_entry_deinit(&index->packed);
	*index = (struct unit_index){};
}

static void borrow_arrays(struct unit_index *index, const struct cache_entry *packed)
{
	const struct bytes *part = packed->parts;

	*index = (struct unit_index){ .packed = *packed };
#define BORROW(vector)                \
	vector_borrow(vector, *part); \
	part++
	FOR_EACH_ARRAY(index, BORROW);
}

void unit_index_pack(struct unit_index *index)
{
	struct bytes parts[CACHE_PARTS_MAX];
	struct cache_entry packed;
	size_t count = 0;

#define LIST(vector) parts[count++] = vector_bytes(vector)
	FOR_EACH_ARRAY(index, LIST);
	cache_entry_init(&packed, parts, count);
	unit_index_deinit(index);
	borrow_arrays(index, &packed);
}

/* Whether every number that leads into another array stays inside it. */
static bool is_consistent(const struct unit_index *index)
{
	const struct body *bodies = index->bodies.items;
	size_t text_size = max(index->text.count, 1);
	bool is_right = index->bodies.count && (!index->text.count || !vector_last(&index->text));

	for (size_t i = 0; i + 1 < index->bodies.count; i++)
		is_right &= bodies[i].routine < index->routines.count && bodies[i].end > i &&
			    bodies[i].end < index->bodies.count &&
			    bodies[i + 1].first_range <= index->body_ranges.count;
	vector_for_each(function, &index->functions)
		is_right &= function->value < index->bodies.count - 1;
	vector_for_each(routine, &index->routines)
		is_right &= routine->name < text_size;
	vector_for_each(number, &index->bodiless)
		is_right &= *number < index->routines.count;
	vector_for_each(path, &index->paths)
		is_right &= *path < text_size;
	return is_right && lines_are_consistent(&index->lines);
}

bool unit_index_load(struct unit_index *index, const struct cache *cache, const char *key)
{
	struct cache_entry packed = {};

	if (!cache_get(cache, key, &packed))
		return false;
	borrow_arrays(index, &packed);
	if (is_consistent(index))
		return true;
	unit_index_deinit(index);
	return false;
}

void unit_index_store(const struct unit_index *index, struct cache *cache, const char *key)
{
	assert(index->packed.mapping.size);
	cache_put(cache, key, index->packed.parts, CACHE_PARTS_MAX);
}

static uint32_t add_text(struct unit_index *index, struct bytes text)
{
	size_t at = max(index->text.count, 1);

	if (!text.size || at + text.size >= UINT32_MAX)
		return 0;
	vector_reserve(&index->text, at + text.size + 1);
	index->text.items[0] = index->text.items[at + text.size] = '\0';
	memcpy(index->text.items + at, text.data, text.size);
	index->text.count = at + text.size + 1;
	return (uint32_t)at;
}

static const char *text_at(const struct unit_index *index, uint32_t offset)
{
	return offset ? index->text.items + offset : NULL;
}

bool unit_index_add_lines(struct unit_index *index, const struct unit *unit)
{
	struct section *const *of = unit->sections->of;
	struct line_sections sections = { of[SECTION_LINE], of[SECTION_LINE_STR], of[SECTION_STR],
					  unit->sections->big_endian };
	CLEANUP(line_files_deinit)
	struct line_files files = { entry_text(unit, &unit->root, ATTRIBUTE_COMP_DIR) };
	AUTO_BUFFER struct buffer path = {};
	bool is_sound = !entry_has(&unit->root, ATTRIBUTE_STMT_LIST) ||
			lines_parse(&index->lines, &files, &sections,
				    entry_number(&unit->root, ATTRIBUTE_STMT_LIST));

	for (size_t number = 0; number < files.all.count; number++) {
		path.size = 0;
		line_files_put_path(&files, number, &path);
		vector_push(&index->paths, add_text(index, buffer_view(&path)));
	}
	return is_sound;
}

/* An entry whose children are being read. */
struct level {
	uint32_t body; /* that it began, or NO_BODY */
	bool has_code; /* inlined calls in it count */
};

struct builder {
	struct unit_index *index;
	struct units *units;
	struct loaded_unit *loaded;
	TABLE(struct reference) known; /* numbered as the routines are, and 1 */
	struct buffer name;
};

static uint32_t add_routine(struct builder *builder, struct reference entry)
{
	struct unit_index *index = builder->index;
	uint32_t number = table_intern(&builder->known, &entry) - 1;

	if (number < index->routines.count)
		return number;
	builder->name.size = 0;

	uint32_t line = function_name_put(builder->units, builder->loaded, entry, &builder->name);

	vector_push(&index->routines,
		    (struct routine){ entry.offset, add_text(index, buffer_view(&builder->name)),
				      line });
	return number;
}

/* Of a function or an inlined call. Gives its number, or NO_BODY if it has no code. */
static uint32_t add_body(struct builder *builder, const struct entry *entry)
{
	struct unit_index *index = builder->index;
	const struct unit *unit = &builder->loaded->unit;
	struct reference own = { unit->offset + entry->offset }, origin;
	uint32_t number = (uint32_t)index->bodies.count;
	uint32_t first_range = (uint32_t)index->body_ranges.count;
	bool is_function = entry->kind.tag == DW_TAG_subprogram;

	if (!entry_add_ranges(unit, entry, number,
			      is_function ? &index->functions : &index->body_ranges)) {
		if (is_function)
			vector_push(&index->bodiless, add_routine(builder, own));
		return NO_BODY;
	}
	if (is_function || !entry_origin(unit, entry, false, &origin))
		origin = own;
	vector_push(&index->bodies,
		    (struct body){ add_routine(builder, origin),
				   (uint32_t)entry_number(entry, ATTRIBUTE_CALL_FILE),
				   (uint32_t)entry_number(entry, ATTRIBUTE_CALL_LINE),
				   (uint32_t)entry_number(entry, ATTRIBUTE_DISCRIMINATOR),
				   first_range, number + 1 });
	return number;
}

/* Also looks inside types and functions, where gcc puts lambdas and nested functions. */
static bool add_bodies(struct builder *builder)
{
	const struct unit *unit = &builder->loaded->unit;
	struct cursor cursor = unit_cursor_at(unit, unit->root.offset);
	struct unit_index *index = builder->index;
	VECTOR(struct level) outer = {};
	struct level current = { NO_BODY };
	struct entry entry;

	while (cursor_left(&cursor)) {
		entry_begin(unit, &cursor, &entry);

		uint16_t tag = entry.kind.tag;
		uint32_t attributes = entry.kind.attributes;
		struct level level = { NO_BODY, current.has_code && tag != DW_TAG_subprogram };

		if (tag == DW_TAG_subprogram ?
			    (attributes & HAS_CODE) || !(attributes & NOT_A_DEFINITION) :
			    tag == DW_TAG_inlined_subroutine && current.has_code) {
			entry_read(unit, &cursor, &entry);
			level.body = cursor.failed ? NO_BODY : add_body(builder, &entry);
			level.has_code = level.body != NO_BODY;
		} else {
			entry_skip(unit, &cursor, &entry);
		}
		if (entry.kind.has_children) {
			vector_push(&outer, current);
			current = level;
		} else if (!tag && outer.count) {
			if (current.body != NO_BODY)
				index->bodies.items[current.body].end =
					(uint32_t)index->bodies.count;
			current = vector_pop(&outer);
		}
	}
	vector_deinit(&outer);
	return !cursor.failed;
}

bool unit_index_add_functions(struct unit_index *index, struct units *units,
			      struct loaded_unit *loaded)
{
	struct builder builder = { index, units, loaded };
	bool is_sound = add_bodies(&builder);

	vector_push(&index->bodies,
		    (struct body){ .first_range = (uint32_t)index->body_ranges.count });
	ranges_sort(&index->functions);
	table_deinit(&builder.known);
	buffer_deinit(&builder.name);
	return is_sound;
}

static bool body_holds(const struct unit_index *index, const struct body *body, uint64_t address)
{
	for (uint32_t i = body->first_range; i < body[1].first_range; i++) {
		const struct range *range = &index->body_ranges.items[i];

		if (address >= range->start && address < range->end)
			return true;
	}
	return false;
}

static struct debug_frame frame_of(const struct unit_index *index, const struct body *body)
{
	const struct routine *routine = &index->routines.items[body->routine];

	return (struct debug_frame){ .name = text_at(index, routine->name),
				     .first_line = routine->first_line };
}

static void set_line(const struct unit_index *index, struct debug_frame *frame, uint32_t file,
		     uint32_t line, uint32_t discriminator)
{
	frame->file = file < index->paths.count ? text_at(index, index->paths.items[file]) : NULL;
	frame->line = line;
	frame->discriminator = discriminator;
}

void unit_index_find(const struct unit_index *index, uint64_t address, struct debug_frames *frames)
{
	const struct range *function = ranges_find(&index->functions, address);
	const struct body *bodies = index->bodies.items;
	uint32_t at = function ? function->value + 1 : 0, end = function ? bodies[at - 1].end : 0;

	vector_push(frames, function ? frame_of(index, &bodies[at - 1]) : (struct debug_frame){});
	while (at < end) {
		const struct body *call = &bodies[at];

		if (!body_holds(index, call, address)) {
			at = call->end;
			continue;
		}
		set_line(index, &vector_last(frames), call->call_file, call->call_line,
			 call->discriminator);
		vector_push(frames, frame_of(index, call));
		end = call->end;
		at++;
	}

	const struct line_row *row = lines_find(&index->lines, address,
						frames->items[0].first_line);

	if (row)
		set_line(index, &vector_last(frames), row->file, row->line, row->discriminator);
}

const struct routine *unit_index_function(const struct unit_index *index, uint64_t address)
{
	const struct range *function = ranges_find(&index->functions, address);

	return function ? &index->routines.items[index->bodies.items[function->value].routine] :
			  NULL;
}

bool unit_index_lacks_code_of(const struct unit_index *index, struct bytes name)
{
	vector_for_each(number, &index->bodiless)
		if (bytes_equal(name, bytes_of_string(
					      text_at(index, index->routines.items[*number].name))))
			return true;
	return false;
}
