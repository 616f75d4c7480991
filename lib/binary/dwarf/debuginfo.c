/* Source lines and inlined calls from DWARF. */
#include "lib/binary/dwarf/debuginfo.h"

#include <inttypes.h>

#include "lib/binary/binary.h"
#include "lib/binary/dwarf/split.h"
#include "lib/binary/dwarf/unit_index.h"

/* Less DWARF than this is read sooner than the cache's files would be, or a thread started. */
#define COSTLY_SIZE KIB(64)

/* How much of .debug_info is indexed at one time, however many threads there are. */
#define ROUND_SIZE MIB(24)

#define LOOK_UPS_BETWEEN_SPILLS 256

struct indexed_unit {
	struct unit_index index;
	bool is_damaged;
	char *lost_split_file;
};

struct debuginfo {
	struct finder *finder;
	struct pool *pool; /* NULL if there is too little work for threads */
	struct elf_file *file;
	struct units units;
	struct split_files split_files;
	char *key; /* in the cache; NULL if it is not worth keeping there */
	bool is_damaged, has_sections;
	struct ranges code; /* each with the number of its unit */
	struct indexed_unit **indexed; /* by number; NULL until it is hit */
	unsigned int look_ups;

	/* What a scan would give. The points are large, and only needed to index a unit. */
	struct cache_entry cached_units, cached_points;
};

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

static bool load_list_of_units(struct debuginfo *info)
{
	struct units *units = &info->units;

	if (!get_cached(info, "units", &info->cached_units))
		return false;
	vector_borrow(&units->starts, info->cached_units.parts[0]);
	vector_borrow(&info->code, info->cached_units.parts[1]);
	if (units_are_consistent(units, &info->code))
		return true;
	units->starts = (typeof(units->starts)){};
	info->code = (struct ranges){};
	return false;
}

static void scan_units(struct debuginfo *info)
{
	struct units *units = &info->units;

	info->is_damaged = !units_scan(units, &info->code);
	ranges_sort(&info->code);
	put_cached(info, "points", (struct bytes[]){ vector_bytes(&units->points) }, 1);
	put_cached(info, "units",
		   (struct bytes[]){ vector_bytes(&units->starts), vector_bytes(&info->code) }, 2);
}

/* The list of units has come from the cache, which may have dropped these. */
static void find_restart_points(struct debuginfo *info)
{
	struct units *units = &info->units, again = { units->sections };

	if (get_cached(info, "points", &info->cached_points)) {
		vector_borrow(&units->points, info->cached_points.parts[0]);
	} else if (units_scan(&again, NULL)) {
		units->points = again.points;
		again.points = (struct restart_points){};
		put_cached(info, "points", (struct bytes[]){ vector_bytes(&units->points) }, 1);
	}
	units_deinit(&again);
}

static void read_section_job(void *context, size_t id)
{
	struct debuginfo *info = context;

	if (id == SECTION_INFO && !info->units.starts.count)
		scan_units(info);
	else if (id == SECTION_INFO && units_are_streamed(&info->units))
		find_restart_points(info);
	else
		section_contents(info->units.sections.of[id]);
}

/* Does, once, all that must come before a unit is loaded. */
static void read_sections(struct debuginfo *info)
{
	struct section *const *sections = info->units.sections.of;
	uint64_t size = 0;

	if (info->has_sections)
		return;
	info->has_sections = true;
	for (size_t id = units_are_streamed(&info->units); id < SECTION_COUNT; id++)
		size += sections[id]->is_pending ? sections[id]->size : 0;
	spill_make_room(&info->finder->spill, size);
	pool_run(info->pool, SECTION_COUNT, read_section_job, info);
	for (size_t id = 0; id < SECTION_COUNT; id++) {
		bool is_inflated = sections[id]->memory.size;

		if (is_inflated || sections[id]->is_mapped)
			spill_add(&info->finder->spill,
				  (struct spill_region){ sections[id]->contents, info,
							 !is_inflated });
	}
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
	if (info->units.sections.of[SECTION_INFO]->size >= COSTLY_SIZE)
		info->pool = &info->finder->pool;
	if (info->pool && !file->memory) {
		AUTO_FREE char *own = elf_file_cache_key(file);
		AUTO_FREE char *other = shared ? elf_file_cache_key(shared) : NULL;

		info->key = xasprintf("%s%s%s", own, other ? "+" : "", other ?: "");
	}
	if (!load_list_of_units(info))
		read_sections(info);
	info->indexed = xcalloc(info->units.starts.count, sizeof(*info->indexed));
	return info;
}

void debuginfo_destroy(struct debuginfo *info)
{
	if (!info)
		return;
	spill_forget(&info->finder->spill, info);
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

static char *key_of_unit(const struct debuginfo *info, uint32_t number)
{
	return info->key ? xasprintf("%s.%" PRIu32, info->key, number) : NULL;
}

/* Whether a unit has its index, which it may get from the cache here. */
static bool find_index(struct debuginfo *info, uint32_t number)
{
	if (likely(info->indexed[number]))
		return true;

	AUTO_FREE char *key = key_of_unit(info, number);
	struct spill *spill = &info->finder->spill;
	struct unit_index index;

	if (!key || !unit_index_load(&index, &info->finder->cache, key))
		return false;
	info->indexed[number] = xnew(struct indexed_unit);
	info->indexed[number]->index = index;
	spill_add(spill, (struct spill_region){ index.packed.mapping, info, true });
	spill_make_room(spill, 0);
	return true;
}

struct index_job {
	struct debuginfo *info;
	uint32_t number;
	uint64_t size;
};

static void run_index_job(void *jobs, size_t at)
{
	const struct index_job *job = (struct index_job *)jobs + at;
	struct debuginfo *info = job->info;
	struct indexed_unit *unit = info->indexed[job->number];
	AUTO_FREE char *key = key_of_unit(info, job->number);

	spill_make_room(&info->finder->spill, job->size);

	bool may_be_cached = build_index(info, job->number, unit);

	unit_index_pack(&unit->index);
	if (may_be_cached && key && !info->is_damaged)
		unit_index_store(&unit->index, &info->finder->cache, key);
	spill_add(&info->finder->spill, (struct spill_region){ unit->index.packed.mapping, info });
}

static int largest_first(const void *a, const void *b)
{
	return compare(((const struct index_job *)b)->size, ((const struct index_job *)a)->size);
}

void debuginfo_prepare(struct debuginfo *info, const uint64_t *addresses, size_t count)
{
	const uint64_t *starts = info->units.starts.items;
	VECTOR(struct index_job) jobs = {};

	for (size_t i = 0; i < count; i++) {
		const struct range *range = ranges_find(&info->code, addresses[i]);

		if (!range || find_index(info, range->value))
			continue;
		info->indexed[range->value] = xnew(struct indexed_unit);
		vector_push(&jobs,
			    (struct index_job){ info, range->value,
						starts[range->value + 1] - starts[range->value] });
	}
	if (jobs.count)
		read_sections(info);
	/* The threads then end at about the same time. */
	vector_sort(&jobs, largest_first);
	for (size_t first = 0, end = 0; first < jobs.count; first = end) {
		for (uint64_t size = 0; end < jobs.count && size < ROUND_SIZE; end++)
			size += jobs.items[end].size;
		pool_run(info->pool, end - first, run_index_job, jobs.items + first);
	}
	vector_deinit(&jobs);
}

bool debuginfo_is_at_hand(struct debuginfo *info, uint64_t address)
{
	const struct range *range = ranges_find(&info->code, address);

	return !range || !info->pool || find_index(info, range->value);
}

static const struct indexed_unit *unit_at(struct debuginfo *info, uint64_t address)
{
	const struct range *range = ranges_find(&info->code, address);

	if (!range)
		return NULL;
	if (!info->indexed[range->value])
		debuginfo_prepare(info, &address, 1);
	/* Each look-up may bring back some pages that were spilled. */
	if (++info->look_ups % LOOK_UPS_BETWEEN_SPILLS == 0)
		spill_make_room(&info->finder->spill, 0);
	return info->indexed[range->value];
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

	read_sections(info);
	/* A skeleton is little more than a root. */
	for (size_t number = 0; number + 1 < info->units.starts.count; number++)
		if (starts[number + 1] - starts[number] < COSTLY_SIZE)
			visit_split_file(info, number, dwarf_copy, visit, context);
}
