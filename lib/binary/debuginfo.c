/* Source lines and inlined calls from DWARF. */
#include "lib/binary/debuginfo.h"

#include <inttypes.h>

#include "lib/binary/binary.h"
#include "lib/binary/split.h"
#include "lib/binary/unit_index.h"

/* Less DWARF than this is read sooner than the cache's files would be, or a thread started. */
#define COSTLY_SIZE KIB(64)

struct indexed_unit {
	pthread_mutex_t lock;
	atomic_bool is_ready;
	struct unit_index index;
	bool is_damaged;
	char *lost_split_file;
};

struct debuginfo {
	struct finder *finder;
	struct elf_file *file;
	struct units units;
	struct split_files split_files;
	char *key; /* in the cache; NULL if it is not worth keeping there */
	bool is_damaged;
	struct ranges code; /* each with the number of its unit */
	struct indexed_unit *_Atomic *indexed; /* by number; NULL until it is hit */

	/* What a scan would give. The points are large, and only needed to index a unit. */
	struct cache_entry cached_units, cached_points;
	bool points_tried;
};

static void scan_job(void *context, size_t job)
{
	struct debuginfo *info = context;

	if (job)
		section_contents(info->units.sections.of[job == 1 ? SECTION_STR : SECTION_LINE]);
	else
		info->is_damaged = !units_scan(&info->units, &info->code);
}

static bool get_cached(struct debuginfo *info, const char *part, struct cache_entry *entry)
{
	AUTO_FREE char *key = info->key ? xasprintf("%s.%s", info->key, part) : NULL;

	return key && cache_get(&info->finder->cache, key, entry);
}

static void put_cached(struct debuginfo *info, const char *part, const struct bytes *parts,
		       size_t count)
{
	AUTO_FREE char *key = info->key ? xasprintf("%s.%s", info->key, part) : NULL;

	if (key && parts[0].size && !info->is_damaged)
		cache_put(&info->finder->cache, key, parts, count);
}

static void list_units(struct debuginfo *info, bool is_costly)
{
	struct units *units = &info->units;

	if (get_cached(info, "units", &info->cached_units)) {
		vector_borrow(&units->starts, info->cached_units.parts[0]);
		vector_borrow(&info->code, info->cached_units.parts[1]);
		return;
	}
	/* The scan takes longest, and every unit will need the other two sections. */
	pool_run(is_costly ? &info->finder->pool : NULL, 3, scan_job, info);
	ranges_sort(&info->code);
	info->points_tried = true;
	put_cached(info, "points", (struct bytes[]){ vector_bytes(&units->points) }, 1);
	put_cached(info, "units",
		   (struct bytes[]){ vector_bytes(&units->starts), vector_bytes(&info->code) }, 2);
}

/* After the list of units has come from the cache, and before any unit is loaded. */
static void find_restart_points(struct debuginfo *info)
{
	struct units *units = &info->units, again = { units->sections };

	pthread_mutex_lock(&units->lock);
	if (!info->points_tried && units_are_streamed(units)) {
		if (get_cached(info, "points", &info->cached_points)) {
			vector_borrow(&units->points, info->cached_points.parts[0]);
		} else if (units_scan(&again, NULL)) {
			units->points = again.points;
			again.points = (struct restart_points){};
			put_cached(info, "points", (struct bytes[]){ vector_bytes(&units->points) },
				   1);
		}
		units_deinit(&again);
	}
	info->points_tried = true;
	pthread_mutex_unlock(&units->lock);
}

struct debuginfo *debuginfo_create(const struct binary *binary, struct elf_file *file,
				   struct elf_file *shared)
{
	struct debuginfo *info = xnew(struct debuginfo);
	struct units *shared_units = shared ? xnew(struct units) : NULL;

	info->finder = binary->finder;
	info->file = file;
	info->split_files = (struct split_files){ binary->finder, binary->file, file, binary->name,
						  PTHREAD_MUTEX_INITIALIZER };
	if (shared)
		units_init(shared_units, shared, NULL);
	units_init(&info->units, file, shared_units);

	bool is_costly = info->units.sections.of[SECTION_INFO]->size >= COSTLY_SIZE;

	if (is_costly && !file->memory) {
		AUTO_FREE char *own = elf_file_cache_key(file);
		AUTO_FREE char *other = shared ? elf_file_cache_key(shared) : NULL;

		info->key = xasprintf("%s%s%s", own, other ? "+" : "", other ?: "");
	}
	list_units(info, is_costly);
	info->indexed = xcalloc(info->units.starts.count, sizeof(*info->indexed));
	return info;
}

void debuginfo_destroy(struct debuginfo *info)
{
	if (!info)
		return;
	for (size_t i = 0; i < info->units.starts.count; i++) {
		struct indexed_unit *unit = info->indexed[i];

		if (!unit)
			continue;
		unit_index_deinit(&unit->index);
		free(unit->lost_split_file);
		free(unit);
	}
	free((void *)info->indexed);
	if (info->code.capacity)
		vector_deinit(&info->code);
	units_deinit(&info->units);
	split_files_deinit(&info->split_files);
	cache_entry_deinit(&info->cached_units);
	cache_entry_deinit(&info->cached_points);
	free(info->key);
	free(info);
}

/* Says whether the index may be cached. One of a split unit may not, as its file may come or go. */
static bool build_index(struct debuginfo *info, size_t number, struct indexed_unit *unit)
{
	CLEANUP(loaded_unit_deinit) struct loaded_unit loaded = {};
	CLEANUP(split_unit_deinit) struct split_unit split = {};

	find_restart_points(info);
	unit->is_damaged = !units_load(&info->units, number, &loaded);
	if (unit->is_damaged)
		return false;

	const char *split_name = entry_text(&loaded.unit, &loaded.unit.root, ATTRIBUTE_DWO_NAME);
	bool has_split = split_name && split_unit_find(&info->split_files, &loaded.unit, &split);

	if (split_name && !has_split)
		unit->lost_split_file = xstrdup(basename(split_name));
	unit->is_damaged |= !unit_index_add_lines(&unit->index, &loaded.unit);
	unit->is_damaged |= !unit_index_add_functions(&unit->index, has_split ? NULL : &info->units,
						      has_split ? &split.loaded : &loaded);
	unit->is_damaged |= units_have_damaged_section(&info->units);
	if (!info->units.sections.of[SECTION_INFO]->compression && !info->file->is_module)
		section_release(info->units.sections.of[SECTION_INFO], loaded.unit.bytes);
	return !split_name && !unit->is_damaged;
}

static struct indexed_unit *unit_at(struct debuginfo *info, uint64_t address)
{
	const struct range *range = ranges_find(&info->code, address);

	if (!range)
		return NULL;

	struct indexed_unit *unit = info->indexed[range->value];

	if (likely(unit && unit->is_ready))
		return unit;

	struct indexed_unit *made = xnew(struct indexed_unit);

	pthread_mutex_init(&made->lock, NULL);
	if (!unit && atomic_compare_exchange_strong(&info->indexed[range->value], &unit, made))
		unit = made;
	else
		free(made);

	AUTO_FREE char *key = info->key ? xasprintf("%s.%" PRIu32, info->key, range->value) : NULL;
	struct cache *cache = &info->finder->cache;

	pthread_mutex_lock(&unit->lock);
	if (!unit->is_ready && !(key && unit_index_load(&unit->index, cache, key)) &&
	    build_index(info, range->value, unit) && key && !info->is_damaged)
		unit_index_store(&unit->index, cache, key);
	unit->is_ready = true;
	pthread_mutex_unlock(&unit->lock);
	return unit;
}

bool debuginfo_is_ready(struct debuginfo *info, uint64_t address)
{
	const struct range *range = ranges_find(&info->code, address);

	return !range || info->indexed[range->value];
}

struct debug_faults debuginfo_find(struct debuginfo *info, uint64_t address,
				   struct debug_frames *frames)
{
	const struct indexed_unit *unit = unit_at(info, address);

	frames->count = 0;
	if (!unit)
		return (struct debug_faults){ info->is_damaged };
	unit_index_find(&unit->index, address, frames);
	return (struct debug_faults){ info->is_damaged || unit->is_damaged, unit->lost_split_file };
}

bool debuginfo_lacks_code_of(struct debuginfo *info, uint64_t address, struct bytes name)
{
	const struct indexed_unit *unit = unit_at(info, address);

	return unit && unit_index_lacks_code_of(&unit->index, name);
}

bool debuginfo_function(struct debuginfo *info, uint64_t address, Dwarf_Die *function)
{
	const struct indexed_unit *unit = unit_at(info, address);
	const struct routine *routine = unit ? unit_index_function(&unit->index, address) : NULL;
	Dwarf *dwarf = elf_file_dwarf(info->file);
	Dwarf_Die root, split = {};
	size_t header_size;
	Dwarf_Off next;
	uint8_t type;

	if (!routine || !dwarf)
		return false;

	uint64_t start = info->units.starts.items[ranges_find(&info->code, address)->value];

	if (dwarf_nextcu(dwarf, start, &next, &header_size, NULL, NULL, NULL) ||
	    !dwarf_offdie(dwarf, start + header_size, &root) ||
	    dwarf_cu_info(root.cu, NULL, &type, NULL, &split, NULL, NULL, NULL))
		return false;
	if (type == DW_UT_skeleton)
		dwarf = split.addr ? dwarf_cu_getdwarf(split.cu) : NULL;
	return dwarf_offdie(dwarf, routine->entry, function) &&
	       dwarf_tag(function) == DW_TAG_subprogram;
}

static void visit_split_file(struct debuginfo *info, size_t number, const char *dwarf_copy,
			     split_file_visitor *visit, void *context)
{
	CLEANUP(loaded_unit_deinit) struct loaded_unit loaded = {};
	CLEANUP(split_unit_deinit) struct split_unit split = {};
	const char *name = units_load(&info->units, number, &loaded) ?
				   entry_text(&loaded.unit, &loaded.unit.root, ATTRIBUTE_DWO_NAME) :
				   NULL;

	if (name && split_unit_find(&info->split_files, &loaded.unit, &split)) {
		AUTO_FREE char *copy = split_unit_path_beside(&split, dwarf_copy);

		visit(context, (split.file ?: info->split_files.package)->path, copy);
	} else if (name) {
		visit(context, name, NULL);
	}
}

void debuginfo_for_each_split_file(struct debuginfo *info, const char *dwarf_copy,
				   split_file_visitor *visit, void *context)
{
	const uint64_t *starts = info->units.starts.items;

	find_restart_points(info);
	/* A skeleton is little more than a root. */
	for (size_t number = 0; number + 1 < info->units.starts.count; number++)
		if (starts[number + 1] - starts[number] < COSTLY_SIZE)
			visit_split_file(info, number, dwarf_copy, visit, context);
}
