/* A folder of copies, laid out so that --buildid-dir finds them. */
#include "lib/object/pack.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/file.h"

struct error *pack_finish(struct pack *pack)
{
	strings_deinit(&pack->written);
	return TAKE(pack->error);
}

static struct error *make_parents(const char *path)
{
	AUTO_FREE char *folder = xstrdup(path);

	for (char *slash = folder; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (mkdir(folder, 0777) && errno != EEXIST)
			return error_errno("%s", folder);
		*slash = '/';
	}
	return NULL;
}

/* By renaming, since the old file may be the very source, and a cut copy would look whole. */
static struct error *replace_file(const char *path, struct bytes contents, mode_t mode)
{
	TRY(make_parents(path));

	AUTO_FREE char *scratch = xasprintf("%s.%d", path, getpid());
	AUTO_CLOSE int fd = open(scratch, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

	if (fd < 0)
		return error_errno("%s", path);

	struct error *error = error_wrap(file_write_all(fd, contents), "%s", path);

	if (!error && rename(scratch, path))
		error = error_errno("%s", path);
	if (error)
		unlink(scratch);
	return error;
}

void pack_write(struct pack *pack, const char *path, struct bytes contents, mode_t mode)
{
	if (pack->error || strings_find(&pack->written, bytes_of_string(path)))
		return;
	strings_intern(&pack->written, bytes_of_string(path));
	pack->size += contents.size;
	pack->error = replace_file(path, contents, mode);
}

/* What /proc shows depends on who reads it, whatever the file's mode says. */
static mode_t mode_of(const char *source)
{
	struct stat status;

	return stat(source, &status) || !status.st_size ? 0600 : (status.st_mode & 0644) | 0600;
}

void pack_copy(struct pack *pack, const char *path, const char *source)
{
	AUTO_BUFFER struct buffer contents = {};

	if (pack->error || strings_find(&pack->written, bytes_of_string(path)))
		return;
	pack->error = file_read(source, &contents);
	pack_write(pack, path, buffer_view(&contents), mode_of(source));
}

static void write_elf(struct pack *pack, const char *path, const struct elf_file *file)
{
	pack_write(pack, path, elf_file_image(file), file->memory ? 0644 : mode_of(file->path));
}

/* Where find_debug_file() and find_shared_dwarf() look. */
static char *debug_path(const struct pack *pack, const struct elf_file *binary)
{
	GElf_Word crc = 0;

	if (binary->build_id.size) {
		AUTO_FREE char *entry = path_of_build_id(pack->folder, &binary->build_id);

		return xasprintf("%s/debug", entry);
	}

	const char *link = dwelf_elf_gnu_debuglink(binary->elf, &crc);

	return path_in_pack(pack->folder, link ? link : "", crc);
}

char *pack_binary(struct pack *pack, struct binaries *binaries, const struct object *object)
{
	struct binary *binary = binaries_get(binaries, object);

	if (!binary->file)
		return NULL;

	const struct elf_file *debug_file = binary_debug_file(binary);
	struct binary_identity identity = object_binary_identity(object);
	AUTO_FREE char *path = path_of_binary_in_pack(pack->folder, &identity, NULL);
	AUTO_FREE char *debug = debug_path(pack, binary->file);

	write_elf(pack, path, binary->file);
	if (debug_file && !debug_file->memory)
		write_elf(pack, debug, debug_file);
	if (!binary_debuginfo(binary))
		return NULL;
	if (binary->shared_dwarf) {
		AUTO_FREE char *shared = debug_path(pack, binary->shared_dwarf);

		write_elf(pack, shared, binary->shared_dwarf);
	}
	return elf_file_has_dwarf(binary->file) ? TAKE(path) : TAKE(debug);
}
