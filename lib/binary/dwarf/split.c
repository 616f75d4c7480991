/* Finds split units. Section 7.3.5 of DWARF 5 describes packages. */
#include "lib/binary/dwarf/split.h"

#include <inttypes.h>

void split_files_deinit(struct split_files *files)
{
	elf_file_close(files->package);
}

void split_unit_deinit(struct split_unit *split)
{
	loaded_unit_deinit(&split->loaded);
	elf_file_close(split->file);
	*split = (struct split_unit){};
}

static bool is_package(const struct elf_file *file)
{
	return elf_file_section(file, ".debug_cu_index");
}

static void search_package_in(struct search *search, const char *folder, const void *context)
{
	const struct split_files *files = context;
	AUTO_FREE char *by_id = path_of_build_id(folder, &files->binary->build_id);

	search_path(search, "%s.dwp", by_id);
	search_path(search, "%s/%s.dwp", folder, files->name);
	search_path(search, "%s/%s.dwp", folder, basename(files->name));
}

static void open_package(struct split_files *files)
{
	CLEANUP(faults_deinit) struct faults unused = {};
	AUTO_SEARCH struct search search = { files->finder, &unused, files->name, is_package };
	AUTO_FREE char *real = realpath(files->binary->path, NULL);

	search_path(&search, "%s.dwp", files->dwarf_file->path);
	search_path(&search, "%s.dwp", files->binary->path);
	search_path(&search, "%s.dwp", real ?: files->name);
	search_path(&search, "%s.dwp", files->name);
	search_debug_dirs(&search, search_package_in, files);
	files->package = search.found;
	if (!files->package)
		return;
	dwarf_sections_init(&files->package_sections, files->package, ".dwo");
	files->package_index = elf_file_debug_section(files->package, "debug_cu_index");
}

/* Gives the size of the unit at an offset, or 0, and keeps the unit if it is the one. */
static uint64_t try_unit(struct split_unit *split, const struct unit *skeleton, uint64_t offset,
			 struct unit_bases bases)
{
	struct cursor info = cursor_over(section_contents(split->sections.of[SECTION_INFO]), 0,
					 false);
	struct unit *unit = &split->loaded.unit;

	cursor_skip(&info, offset);

	struct bytes bytes = cursor_bytes(&info, unit_size(bytes_of(info.at, cursor_left(&info)),
							   split->sections.big_endian));

	*unit = (struct unit){ &split->sections, bytes, offset, .bases = bases,
			       .skeleton = skeleton };
	if (unit_open(unit) && unit->dwo_id == skeleton->dwo_id) {
		unit_read_abbreviations(unit);
	} else {
		unit_deinit(unit);
		*unit = (struct unit){};
	}
	return bytes.size;
}

/* The index has a hash table from IDs to rows, and in each row an offset for each section. */
static bool find_in_package(struct split_files *files, const struct unit *skeleton,
			    struct split_unit *split)
{
	bool big_endian = files->package_sections.big_endian;
	struct cursor index = cursor_over(section_contents(files->package_index), 0, big_endian);
	bool is_gnu = cursor_u32(&index) == 2;
	uint32_t columns = cursor_u32(&index), rows = cursor_u32(&index),
		 slots = cursor_u32(&index);
	struct cursor ids = cursor_over(cursor_array(&index, slots, 8), 0, big_endian);
	struct cursor numbers = cursor_over(cursor_array(&index, slots, 4), 0, big_endian);
	struct cursor kinds = index;
	uint32_t row = 0;

	while (cursor_left(&ids) && !row) {
		uint32_t number = cursor_u32(&numbers);

		row = cursor_u64(&ids) == skeleton->dwo_id ? number : 0;
	}
	if (!row || row > rows)
		return false;
	cursor_array(&index, (uint64_t)row * columns, 4);

	struct unit_bases bases = {};
	uint64_t start = 0;

	for (uint32_t i = 0; i < columns && !index.failed; i++) {
		uint32_t kind = cursor_u32(&kinds), offset = cursor_u32(&index);

		start = kind == DW_SECT_INFO ? offset : start;
		bases.abbrev = kind == DW_SECT_ABBREV ? offset : bases.abbrev;
		bases.str_offsets = kind == DW_SECT_STR_OFFSETS ? offset : bases.str_offsets;
		bases.rnglists = kind == DW_SECT_RNGLISTS && !is_gnu ? offset : bases.rnglists;
	}
	split->sections = files->package_sections;
	try_unit(split, skeleton, start, bases);
	return split->loaded.unit.skeleton;
}

/* Takes over the path. */
static bool find_in_file(char *path, const struct unit *skeleton, struct split_unit *split)
{
	split->file = elf_file_open(path);
	free(path);
	if (!split->file)
		return false;
	dwarf_sections_init(&split->sections, split->file, ".dwo");
	for (uint64_t offset = 0, size = 1; size && !split->loaded.unit.skeleton; offset += size)
		size = try_unit(split, skeleton, offset, (struct unit_bases){});
	if (!split->loaded.unit.skeleton)
		split_unit_deinit(split);
	return split->file;
}

static char *path_by_id(const char *dwarf_path, uint64_t id)
{
	return xasprintf("%s.%016" PRIx64 ".dwo", dwarf_path, id);
}

bool split_unit_find(struct split_files *files, const struct unit *skeleton,
		     struct split_unit *split)
{
	pthread_mutex_lock(&files->lock);
	if (!files->package_tried)
		open_package(files);
	files->package_tried = true;
	pthread_mutex_unlock(&files->lock);
	if (files->package && find_in_package(files, skeleton, split))
		return true;

	const char *name = entry_text(skeleton, &skeleton->root, ATTRIBUTE_DWO_NAME) ?: "";
	const char *compiled_in = entry_text(skeleton, &skeleton->root, ATTRIBUTE_COMP_DIR) ?: ".";
	const char *symfs = files->finder->paths->symfs, *dwarf_path = files->dwarf_file->path;
	AUTO_FREE char *beside = path_of_real_folder(dwarf_path);
	AUTO_FREE char *original = name[0] == '/' ? xstrdup(name) :
						    xasprintf("%s/%s", compiled_in, name);

	return find_in_file(path_by_id(dwarf_path, skeleton->dwo_id), skeleton, split) ||
	       find_in_file(xasprintf("%s/%s", beside, name), skeleton, split) ||
	       (symfs && find_in_file(xasprintf("%s/%s", symfs, original), skeleton, split)) ||
	       find_in_file(xstrdup(original), skeleton, split) ||
	       find_in_file(xasprintf("%s/%s", beside, basename(name)), skeleton, split);
}

char *split_unit_path_beside(const struct split_unit *split, const char *dwarf_path)
{
	return split->file ? path_by_id(dwarf_path, split->loaded.unit.dwo_id) :
			     xasprintf("%s.dwp", dwarf_path);
}
