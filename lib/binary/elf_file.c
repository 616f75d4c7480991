/* An open ELF file. */
#include "lib/binary/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "lib/base/cursor.h"
#include "lib/base/file.h"
#include "lib/binary/dwarf/section.h"
#include "lib/binary/module.h"

struct named_section {
	struct section section;
	char name[];
};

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

static Elf *begin(const char *path, int fd, Elf_Cmd access)
{
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, access, NULL);

	if (elf_kind(elf) == ELF_K_ELF || !strstr(path, ".ko."))
		return elf;
	/* Distributions compress kernel modules as whole files. */
	elf_end(elf);
	return dwelf_elf_begin(fd);
}

struct elf_file *elf_file_open(const char *path)
{
	AUTO_CLOSE int fd = file_open_regular(path);
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		return NULL;

	Elf *elf = begin(path, fd, ELF_C_READ_MMAP);

	if (elf)
		elf_cntl(elf, ELF_C_FDREAD);

	struct elf_file *file = wrap(path, elf, NULL);

	if (file)
		file->status = status;
	return file;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool elf_file_was_overwritten(const struct elf_file *file)
{
	const struct stat *then = &file->status;
	struct stat now;

	return !stat(file->path, &now) && is_same_file(&now, then) &&
	       (now.st_size != then->st_size || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
		now.st_mtim.tv_nsec != then->st_mtim.tv_nsec);
}

bool elf_file_is_still_there(const struct elf_file *file)
{
	struct stat now;

	return !bytes_start_with(bytes_of_string(file->path), "/proc/") &&
	       !stat(file->path, &now) && is_same_file(&now, &file->status);
}

Elf *elf_file_reopen(const struct elf_file *file, int fd)
{
	struct stat status;

	if (fstat(fd, &status) || !is_same_file(&status, &file->status))
		return NULL;
	return begin(file->path, fd, ELF_C_READ_MMAP_PRIVATE);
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
	for (size_t i = 0; i < DWARF_PART_COUNT; i++)
		dwarf_view_close(&file->views[i]);
	vector_for_each(known, &file->debug_sections) {
		section_deinit(&(*known)->section);
		free(*known);
	}
	vector_deinit(&file->debug_sections);
	elf_end(file->elf);
	free(file->memory);
	free(file->path);
	free(file);
}

void elf_file_make_module(struct elf_file *file)
{
	file->is_module = file->header.e_type == ET_REL;
	if (file->is_module)
		module_lay_out(file->elf);
}

bool elf_file_is_inode(const struct elf_file *file, uint64_t inode, uint64_t generation)
{
	return file->status.st_ino == inode &&
	       (!generation || (file_generation(file->path) ?: generation) == generation);
}

bool elf_file_is_cut(const struct elf_file *file)
{
	const GElf_Ehdr *header = &file->header;
	uint64_t size = elf_file_image(file).size;

	return header->e_shoff > size || header->e_phoff > size ||
	       (uint64_t)header->e_shnum * header->e_shentsize > size - header->e_shoff ||
	       (uint64_t)header->e_phnum * header->e_phentsize > size - header->e_phoff;
}

/* Where libelf cannot map a file it reads it, into memory from malloc(), which starts no page. */
bool elf_file_is_mapped(const struct elf_file *file)
{
	struct bytes image = elf_file_image(file);

	return !file->memory && image.size == (size_t)file->status.st_size &&
	       (uintptr_t)image.data % (size_t)getpagesize() == 0;
}

/* Stripping, compressing and damage keep the build ID, so that is not enough. */
char *elf_file_cache_key(const struct elf_file *file)
{
	const struct stat *status = &file->status;
	struct timespec time = file->build_id.size ? status->st_mtim : status->st_ctim;
	struct buffer key = {};

	buffer_put_hex_bytes(&key, build_id_view(&file->build_id));
	if (!key.size)
		buffer_printf(&key, "%" PRIx64 "-%" PRIx64, (uint64_t)status->st_dev,
			      (uint64_t)status->st_ino);
	buffer_printf(&key, "-%" PRIx64 "-%llx", (uint64_t)status->st_size,
		      (uint64_t)time.tv_sec * NSEC_PER_SEC + (uint64_t)time.tv_nsec);
	return buffer_string(&key);
}

bool elf_file_has_code(const struct elf_file *file)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR))
			return header.sh_type != SHT_NOBITS;
	return true;
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
	return elf_file_section(file, ".debug_info") || elf_file_section(file, ".zdebug_info");
}

struct bytes elf_file_image(const struct elf_file *file)
{
	size_t size = 0;
	const char *image = elf_rawfile(file->elf, &size);

	return bytes_of(image ? image : "", image ? size : 0);
}

bool elf_file_segment(const struct elf_file *file, uint32_t type, GElf_Phdr *header)
{
	for (int i = 0; gelf_getphdr(file->elf, i, header); i++)
		if (header->p_type == type)
			return true;
	return false;
}

/*
 * In a debug file, objcopy has changed the segments' offsets. So we work out where the linker had
 * put them: each at the next offset that suits its alignment.
 */
bool elf_file_next_load(const struct elf_file *file, struct load_segment *load)
{
	GElf_Phdr header;

	do
		if (!gelf_getphdr(file->elf, load->next++, &header))
			return false;
	while (header.p_type != PT_LOAD);

	uint64_t end = load->offset + load->size;
	bool has_code = elf_file_has_code(file);

	load->offset = has_code ? header.p_offset :
				  end + ((header.p_vaddr - end) & (max(header.p_align, 1) - 1));
	load->size = has_code ? header.p_filesz : header.p_memsz;
	load->vaddr = header.p_vaddr;
	load->is_code = header.p_flags & PF_X;
	return true;
}

struct bytes elf_file_loaded_at(const struct elf_file *file, uint64_t vaddr)
{
	struct cursor image = cursor_over(elf_file_image(file), 0, false);
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++) {
		uint64_t within = vaddr - header.p_vaddr;

		if (header.p_type == PT_LOAD && within < header.p_filesz) {
			cursor_skip(&image, header.p_offset + within);
			return cursor_bytes(&image, header.p_filesz - within);
		}
	}
	return bytes_of("", 0);
}

const char *elf_section_name(Elf *elf, const GElf_Shdr *header)
{
	size_t names;

	return elf_getshdrstrndx(elf, &names) ? NULL : elf_strptr(elf, names, header->sh_name);
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
		    !strcmp(elf_section_name(file->elf, &header) ?: "", name))
			return section;
	return NULL;
}

struct section *elf_file_debug_section(struct elf_file *file, const char *name)
{
	vector_for_each(known, &file->debug_sections)
		if (!strcmp((*known)->name, name))
			return &(*known)->section;

	struct named_section *added = xmalloc(sizeof(*added) + strlen(name) + 1);
	AUTO_FREE char *plain = xasprintf(".%s", name), *gnu = xasprintf(".z%s", name);

	memcpy(added->name, name, strlen(name) + 1);
	section_init(&added->section, file,
		     elf_file_section(file, plain) ?: elf_file_section(file, gnu));
	vector_push(&file->debug_sections, added);
	return &added->section;
}

Elf_Scn *elf_file_section_of_type(const struct elf_file *file, uint32_t type)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == type)
			return section;
	return NULL;
}

bool elf_file_symbol(const struct elf_file *file, const char *name, uint64_t *value)
{
	Elf_Scn *section = elf_file_section_of_type(file, SHT_SYMTAB);
	Elf_Data *entries = elf_getdata(section, NULL);
	GElf_Shdr header;
	GElf_Sym entry;

	for (int i = 0; gelf_getshdr(section, &header) && gelf_getsym(entries, i, &entry); i++) {
		const char *found = elf_strptr(file->elf, header.sh_link, entry.st_name);

		if (found && !strcmp(found, name)) {
			*value = entry.st_value;
			return true;
		}
	}
	return false;
}

struct bytes elf_section_bytes(Elf_Scn *section)
{
	const Elf_Data *data = elf_rawdata(section, NULL);

	return data && data->d_buf ? bytes_of(data->d_buf, data->d_size) : bytes_of("", 0);
}

bool elf_relocation(Elf_Data *entries, int index, GElf_Rela *entry)
{
	GElf_Rel plain;

	if (!entries || entries->d_type != ELF_T_REL)
		return gelf_getrela(entries, index, entry);
	if (!gelf_getrel(entries, index, &plain))
		return false;
	*entry = (GElf_Rela){ .r_offset = plain.r_offset, .r_info = plain.r_info };
	return true;
}

Dwarf *elf_file_dwarf_part(struct elf_file *file, enum dwarf_part part, struct pool *pool)
{
	struct dwarf_view *view = &file->views[file->views[DWARF_WHOLE].tried ? DWARF_WHOLE : part];

	if (!view->tried)
		dwarf_view_open(view, file, part, pool);
	return view->dwarf;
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
