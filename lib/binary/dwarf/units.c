/* The units of one file's .debug_info. */
#include "lib/binary/dwarf/units.h"

/* A section that inflates to more is read a unit at a time, which takes twice as long. */
#define KEPT_SIZE_MAX MIB(48)

#define RELEASE_INTERVAL MIB(4)
#define LENGTH_SIZE_MAX 12

void loaded_unit_deinit(struct loaded_unit *loaded)
{
	unit_deinit(&loaded->unit);
	inflater_deinit(&loaded->inflater);
	vector_deinit(&loaded->containers);
}

void units_init(struct units *units, struct elf_file *file, struct units *shared)
{
	*units = (struct units){ .shared = shared, .lock = PTHREAD_MUTEX_INITIALIZER };
	dwarf_sections_init(&units->sections, file, "");
	if (shared)
		units->sections.shared_str = shared->sections.of[SECTION_STR];
}

void units_deinit(struct units *units)
{
	vector_for_each(slot, &units->referred) {
		if (*slot)
			loaded_unit_deinit(*slot);
		free(*slot);
	}
	vector_deinit(&units->referred);
	if (units->starts.capacity)
		vector_deinit(&units->starts);
	if (units->points.capacity)
		vector_deinit(&units->points);
	if (units->shared)
		units_deinit(units->shared);
	free(units->shared);
}

bool units_are_streamed(const struct units *units)
{
	const struct section *info = units->sections.of[SECTION_INFO];

	return info->is_pending && info->compression == ELFCOMPRESS_ZLIB &&
	       info->size > KEPT_SIZE_MAX;
}

bool units_have_damaged_section(const struct units *units)
{
	for (size_t id = 0; id < SECTION_COUNT; id++) {
		const struct section *section = units->sections.of[id];

		if (!section->is_pending && section->contents.size != section->size)
			return true;
	}
	return units->shared && units_have_damaged_section(units->shared);
}

/* Each gives the unit at an offset, or nothing if it is damaged. */

static struct bytes view_unit(struct units *units, uint64_t offset)
{
	struct cursor cursor = cursor_over(section_contents(units->sections.of[SECTION_INFO]), 0,
					   false);

	cursor_skip(&cursor, offset);
	return cursor_bytes(&cursor, unit_size(bytes_of(cursor.at, cursor_left(&cursor)),
					       units->sections.big_endian));
}

static struct bytes inflate_unit(struct units *units, struct inflater *inflater, uint64_t offset)
{
	uint64_t size = unit_size(inflater_read(inflater, offset, LENGTH_SIZE_MAX),
				  units->sections.big_endian);
	struct bytes bytes = inflater_read(inflater, offset, size);

	return bytes_of(bytes.data, bytes.size == size ? size : 0);
}

static bool add_code(struct units *units, struct bytes bytes, uint64_t offset, struct ranges *code)
{
	CLEANUP(unit_deinit) struct unit unit = { &units->sections, bytes, offset };

	if (!unit_open(&unit))
		return false;
	entry_add_ranges(&unit, &unit.root, (uint32_t)units->starts.count, code);
	return true;
}

/* From the units themselves, since clang writes no .debug_aranges. */
bool units_scan(struct units *units, struct ranges *code)
{
	struct section *info = units->sections.of[SECTION_INFO];
	bool streams = units_are_streamed(units), is_sound = true;
	CLEANUP(inflater_deinit) struct inflater inflater = {};
	uint64_t offset = 0, released = 0;

	if (streams)
		inflater_init(&inflater, info->stored, info->size, &units->points);
	while (offset < info->size) {
		struct bytes bytes = streams ? inflate_unit(units, &inflater, offset) :
					       view_unit(units, offset);

		if (!bytes.size)
			break;
		is_sound &= !code || add_code(units, bytes, offset, code);
		vector_push(&units->starts, offset);
		offset += bytes.size;
		if (offset - released > RELEASE_INTERVAL) {
			section_release(info, info->stored);
			released = offset;
		}
	}
	vector_push(&units->starts, offset);
	if (streams && !inflater_finish(&inflater)) {
		/* There is no telling where the damage is. */
		units->starts.count = 1;
		if (code)
			code->count = 0;
		return false;
	}
	return is_sound && offset == info->size;
}

bool units_are_consistent(const struct units *units, const struct ranges *code)
{
	const uint64_t *starts = units->starts.items;
	size_t count = units->starts.count;
	bool is_right = count && starts[count - 1] == units->sections.of[SECTION_INFO]->size;

	for (size_t i = 1; i < count; i++)
		is_right &= starts[i - 1] < starts[i];
	vector_for_each(range, code)
		is_right &= range->value < count - 1;
	return is_right;
}

bool units_load(struct units *units, size_t number, struct loaded_unit *loaded)
{
	struct section *info = units->sections.of[SECTION_INFO];
	uint64_t offset = units->starts.items[number];

	*loaded = (struct loaded_unit){ .unit = { &units->sections, .offset = offset } };
	if (units_are_streamed(units)) {
		struct inflater *inflater = &loaded->inflater;

		inflater_init_at(inflater, info->stored, info->size, &units->points, offset);

		uint64_t first = min(inflater->bit / 8, info->stored.size);

		loaded->unit.bytes = inflate_unit(units, inflater, offset);
		section_release(info, bytes_of(info->stored.data + first,
					       min(inflater->bit / 8, info->stored.size) - first));
	} else {
		loaded->unit.bytes = view_unit(units, offset);
	}
	if (!unit_open(&loaded->unit))
		return false;
	unit_read_abbreviations(&loaded->unit);
	return true;
}

struct loaded_unit *units_follow(struct units *units, struct reference reference)
{
	units = reference.is_shared ? units->shared : units;
	if (!units)
		return NULL;
	if (!units->starts.count)
		units_scan(units, NULL);

	size_t end = vector_count_up_to(&units->starts, , reference.offset);

	if (!end || end == units->starts.count)
		return NULL;
	while (units->referred.count < end)
		vector_push(&units->referred, NULL);

	struct loaded_unit **slot = &units->referred.items[end - 1];

	if (!*slot) {
		*slot = xnew(struct loaded_unit);
		if (!units_load(units, end - 1, *slot))
			(*slot)->unit.bytes.size = 0;
		(*slot)->is_shared = reference.is_shared;
	}
	return *slot;
}
