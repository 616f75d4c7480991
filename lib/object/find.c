/* Looks for the file of an object, and for its debug file. */
#include "lib/object/find.h"

#include <errno.h>

#include "lib/object/host.h"

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"

struct search {
	const struct build_id *wanted; /* any will do if it is empty */
	struct elf_file *found;
	bool saw_wrong_build;
	int last_errno;
};

static void consider(struct search *search, struct elf_file *file)
{
	if (!file) {
		search->last_errno = errno;
	} else if (search->wanted->size && !build_id_matches(search->wanted, &file->build_id)) {
		search->saw_wrong_build = true;
		elf_file_close(file);
	} else {
		search->found = file;
	}
}

PRINTF_LIKE(2, 3) static void try_path(struct search *search, const char *format, ...)
{
	va_list arguments;

	if (search->found)
		return;
	va_start(arguments, format);
	AUTO_FREE char *path = xvasprintf(format, arguments);
	va_end(arguments);
	consider(search, elf_file_open(path));
}

/* Tries FOLDER/.build-id/xx/yyyy and a suffix. */
static void try_build_id(struct search *search, struct bytes folder, const char *suffix)
{
	AUTO_BUFFER struct buffer hex = {};

	if (!folder.size || search->wanted->size < 2)
		return;
	buffer_put_hex_bytes(&hex, build_id_view(search->wanted));

	const char *id = buffer_string(&hex);

	try_path(search, "%.*s/.build-id/%.2s/%s%s", BYTES_ARG(folder), id, id + 2, suffix);
}

enum binary_status find_binary(const struct search_paths *paths, const struct object *object,
			       struct notices *notices, struct elf_file **file)
{
	const struct object_identity *identity = &object->identity;
	struct search search = { .wanted = &identity->build_id, .last_errno = ENOENT };
	bool is_vdso = identity->kind == OBJECT_VDSO;

	if (identity->kind != OBJECT_FILE && !is_vdso)
		return BINARY_NO_FILE;
	try_build_id(&search, bytes_of_string(paths->buildid_dir), is_vdso ? "/vdso" : "/elf");
	if (!is_vdso)
		try_path(&search, "%s%s", paths->symfs ? paths->symfs : "", object->name);
	else if (!search.found &&
		 (identity->build_id.size || host_runs_kernel_of(identity->machine)))
		consider(&search, host_vdso());

	*file = search.found;
	if (search.found)
		return BINARY_FOUND;
	if (search.saw_wrong_build && !is_vdso) {
		notices_raise(notices, NOTICE_WRONG_BUILD, object->name,
			      "not the build that was recorded, so it is not used; give that build "
			      "with --symfs or --buildid-dir");
		return BINARY_WRONG_BUILD;
	}
	notices_raise(notices, NOTICE_MISSING_BINARY, object->name,
		      "%s; say where it is with --symfs or --buildid-dir",
		      search.last_errno == ENOENT ? "not found" : strerror(search.last_errno));
	return BINARY_MISSING;
}

struct elf_file *find_debug_file(const struct search_paths *paths, const struct elf_file *binary)
{
	struct search search = { .wanted = &binary->build_id };
	AUTO_FREE char *under_symfs = paths->symfs ?
					      xasprintf("%s" SYSTEM_DEBUG_DIR, paths->symfs) :
					      NULL;

	for (const char *at = paths->debug_dirs; at && *at; at += strspn(at, ":")) {
		size_t size = strcspn(at, ":");

		try_build_id(&search, bytes_of(at, size), ".debug");
		at += size;
	}
	try_build_id(&search, bytes_of_string(paths->buildid_dir), "/debug");
	try_build_id(&search, bytes_of_string(under_symfs), ".debug");
	try_build_id(&search, bytes_of_string(SYSTEM_DEBUG_DIR), ".debug");
	return search.found;
}
