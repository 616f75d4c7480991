/* Looks for the files that hold a binary's symbols and DWARF. */
#include "lib/binary/find/find_debug.h"

#include <elfutils/libdwelf.h>

#include "lib/binary/inflate/inflate.h"

struct debug_link {
	const char *name;
	const char *folder; /* in which the binary was recorded */
};

/* With its slash; empty for a bare name. The caller frees it. */
static char *folder_of(const char *path)
{
	const char *slash = strrchr(path, '/');

	return bytes_to_string(bytes_of(path, slash ? (size_t)(slash + 1 - path) : 0));
}

/* A debug link may give the binary's own name, and a tree may hold other stripped copies. */
static bool is_debug_file(const struct elf_file *file)
{
	return elf_file_has_dwarf(file) || elf_file_section_of_type(file, SHT_SYMTAB);
}

static void search_link_in(struct search *search, const char *debug_dir, const void *context)
{
	const struct debug_link *link = context;

	search_path(search, "%s/%s%s", debug_dir, link->folder, link->name);
	search_path(search, "%s/%s", debug_dir, link->name);
}

static void search_link(struct search *search, const struct elf_file *binary, const char *name)
{
	AUTO_FREE char *recorded = folder_of(name), *actual = folder_of(binary->path);
	struct debug_link link = { dwelf_elf_gnu_debuglink(binary->elf, &search->crc), recorded };
	const char *pack = search->finder->paths->buildid_dir;

	if (!link.name)
		return;
	search->has_crc = true;
	if (pack && !binary->build_id.size) {
		AUTO_FREE char *path = path_in_pack(pack, link.name, search->crc);

		search_path(search, "%s", path);
	}
	search_path(search, "%s%s", actual, link.name);
	search_path(search, "%s.debug/%s", actual, link.name);
	search_path(search, "%s%s", recorded, link.name);
	search_debug_dirs(search, search_link_in, &link);
}

struct elf_file *find_debug_file(struct finder *finder, struct faults *faults,
				 const struct elf_file *binary, const char *name)
{
	AUTO_SEARCH struct search search = { .finder = finder,
					     .faults = faults,
					     .name = name,
					     .build_id = binary->build_id,
					     .accepts = is_debug_file };

	if (elf_file_has_dwarf(binary) && elf_file_section_of_type(binary, SHT_SYMTAB))
		return NULL;
	search_build_id_links(&search, ".debug");
	search_caches(&search, "debug");
	search_link(&search, binary, name);
	if (finder->paths->debug_dirs)
		search_trees(&search);
	search_servers(&search, DEBUGINFOD_DEBUG_FILE);

	if (search.found && binary->is_module)
		elf_file_make_module(search.found);
	else if (!search.found && search.unusable)
		faults_add(faults, search.is_damaged ? FAULT_DAMAGED : FAULT_DOUBT, name,
			   "cannot use its debug file, %s", search.unusable);
	else if (!search.found && search.saw_wrong_build)
		faults_add(faults, FAULT_WRONG_BUILD, name,
			   "its debug file is of another build, so it is not used; give the "
			   "right one with --debug-dir");
	return search.found;
}

struct elf_file *find_shared_dwarf(struct finder *finder, struct faults *faults,
				   const struct elf_file *user, const char *name,
				   struct build_id id)
{
	AUTO_SEARCH struct search search = {
		.finder = finder, .faults = faults, .name = name, .build_id = id
	};
	/* A relative name counts from the file itself, not from a build-ID link to it. */
	AUTO_FREE char *folder = path_of_real_folder(user->path);

	search_build_id_links(&search, ".debug");
	search_caches(&search, "debug");
	if (finder->paths->symfs && name[0] == '/')
		search_path(&search, "%s%s", finder->paths->symfs, name);
	search_path(&search, "%s/%s", name[0] == '/' ? "" : folder, name);
	search_trees(&search);
	search_servers(&search, DEBUGINFOD_DEBUG_FILE);
	return search.found;
}

struct elf_file *find_mini_debug_info(struct faults *faults, const struct elf_file *binary,
				      const char *name)
{
	struct bytes packed = elf_section_bytes(elf_file_section(binary, ".gnu_debugdata"));
	AUTO_BUFFER struct buffer image = {};
	struct elf_file *file = NULL;

	if (!packed.size)
		return NULL;
	if (inflate_xz(packed, &image))
		file = elf_file_adopt(name, TAKE(image.data), image.size);
	if (!file)
		faults_add(faults, FAULT_DAMAGED, name,
			   "its MiniDebugInfo is damaged, or this build lacks liblzma");
	return file;
}
