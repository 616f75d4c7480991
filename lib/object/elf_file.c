/* An open ELF file. */
#include "lib/object/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>

#include "lib/base/cursor.h"
#include "lib/base/file.h"

static struct elf_file *wrap(const char *path, Elf *elf, void *memory)
{
	struct elf_file *file = xnew(struct elf_file);
	const void *id;

	*file = (struct elf_file){ .path = xstrdup(path), .elf = elf, .memory = memory };
	if (!elf || !gelf_getehdr(elf, &file->header)) {
		elf_file_close(file);
		errno = ENOEXEC;
		return NULL;
	}

	ssize_t size = dwelf_elf_gnu_build_id(elf, &id);

	if (size > 0)
		file->build_id = build_id_from(bytes_of(id, (size_t)size));
	return file;
}

struct elf_file *elf_file_open(const char *path)
{
	AUTO_CLOSE int fd = file_open_regular(path);

	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);

	if (elf)
		elf_cntl(elf, ELF_C_FDREAD);
	return wrap(path, elf, NULL);
}

struct elf_file *elf_file_adopt(const char *name, void *image, size_t size)
{
	elf_version(EV_CURRENT);
	return wrap(name, elf_memory(image, size), image);
}

void elf_file_close(struct elf_file *file)
{
	if (!file)
		return;
	dwarf_end(file->dwarf);
	elf_end(file->elf);
	free(file->memory);
	free(file->path);
	free(file);
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name)
{
	size_t names;
	GElf_Shdr header;

	if (elf_getshdrstrndx(file->elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
			continue;

		const char *found = elf_strptr(file->elf, names, header.sh_name);

		if (found && !strcmp(found, name))
			return section;
	}
	return NULL;
}

Elf_Scn *elf_file_section_of_type(const struct elf_file *file, uint32_t type)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == type)
			return section;
	return NULL;
}

Dwarf *elf_file_dwarf(struct elf_file *file)
{
	if (!file->dwarf_tried)
		file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	file->dwarf_tried = true;
	return file->dwarf;
}

struct build_id elf_notes_build_id(struct bytes notes)
{
	struct cursor cursor = cursor_over(notes, 0, BYTE_ORDER == BIG_ENDIAN);

	while (cursor_left(&cursor)) {
		uint32_t name_size = cursor_u32(&cursor), size = cursor_u32(&cursor);
		uint32_t type = cursor_u32(&cursor);
		struct bytes name = cursor_bytes(&cursor, name_size);

		cursor_skip(&cursor, -name_size % 4);

		struct bytes contents = cursor_bytes(&cursor, size);

		if (type == NT_GNU_BUILD_ID && bytes_equal(name, bytes_of("GNU", 4)))
			return build_id_from(contents);
		cursor_skip(&cursor, -size % 4);
	}
	return (struct build_id){};
}
