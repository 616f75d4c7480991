/* The code that probes go into: what all kinds share, and programs and libraries. */
#include "lib/probe/image.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <glob.h>

#include "lib/disasm/disasm.h"
#include "lib/object/find_debug.h"

#define LIBRARY_FOLDERS "/usr/local/lib:/usr/lib/*-linux-*:/usr/lib64:/usr/lib:/lib64:/lib"

/* The first file of that name in folders between colons, which may be globs. For free(). */
static char *search_folders(const char *folders, const char *name)
{
	char *found = NULL;

	for (const char *at = folders; !found && at && *at; at += strspn(at, ":")) {
		int size = (int)strcspn(at, ":");
		AUTO_FREE char *pattern = xasprintf("%.*s/%s", size, at, name);
		glob_t matches = {};

		if (!glob(pattern, 0, NULL, &matches))
			found = realpath(matches.gl_pathv[0], NULL);
		globfree(&matches);
		at += size;
	}
	return found;
}

static char *find_path(const char *path)
{
	const char *places[] = { getenv("PATH"), getenv("LD_LIBRARY_PATH"), LIBRARY_FOLDERS };
	/* The links under /proc/PID lead into other mount namespaces, and realpath() would not. */
	char *found = strncmp(path, "/proc/", 6) ? realpath(path, NULL) : xstrdup(path);

	for (size_t i = 0; !found && !strchr(path, '/') && i < ARRAY_SIZE(places); i++) {
		found = search_folders(places[i], path);
		errno = ENOENT;
	}
	return found;
}

struct error *image_read_file(struct image *image)
{
	const struct elf_file *file = image->file;
	GElf_Shdr header;

	image->probing = arch_probing(arch_by_elf(file->header.e_machine));
	if (!image->probing)
		return error_new("%s: probes work on x86-64, i386 and arm64, and this is for ELF "
				 "machine %u",
				 file->path, file->header.e_machine);
	if (!elf_file_has_dwarf(file))
		image->debug_file = finder_debug_file(&image->finder, file, file->path) ?:
					    finder_mini_debug_info(&image->finder, file,
								   file->path);
	if (file->header.e_type == ET_REL)
		return NULL;
	if (!symtab_add_elf(&image->symbols, file, SHT_SYMTAB))
		symtab_add_elf(&image->symbols, image->debug_file, SHT_SYMTAB);
	symtab_add_elf(&image->symbols, file, SHT_DYNSYM);
	symtab_sort(&image->symbols);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
			vector_push(&image->code,
				    (struct range){ header.sh_addr,
						    header.sh_addr + header.sh_size });
	ranges_sort(&image->code);
	return NULL;
}

struct error *image_open_user(struct image *image, const char *path)
{
	AUTO_FREE char *found = find_path(path);

	if (!found || !(image->file = elf_file_open(found)))
		return errno == ENOEXEC ? error_new("%s: not an ELF file", path) :
					  error_errno("%s", path);
	if (image->file->header.e_type == ET_REL)
		return error_new("%s: not a program or a shared library; for a module, use -m",
				 path);
	if (elf_file_is_cut(image->file))
		return error_new("%s: the ELF file is cut or damaged", path);
	image->kind = IMAGE_USER;
	image->name = image->file->path;
	return image_read_file(image);
}

struct image *image_create(const struct search_paths *paths)
{
	struct image *image = xnew(struct image);

	image->finder = (struct finder){ paths, &image->notices };
	return image;
}

void image_destroy(struct image *image)
{
	if (!image)
		return;
	debuginfo_destroy(image->debuginfo);
	dwarf_cfi_end(image->eh_frame);
	dwfl_end(image->relocated);
	elf_file_close(image->debug_file);
	elf_file_close(image->file);
	symtab_deinit(&image->symbols);
	vector_deinit(&image->code);
	strings_deinit(&image->names);
	vector_deinit(&image->by_name);
	strings_deinit(&image->arena);
	finder_deinit(&image->finder);
	notices_deinit(&image->notices);
	elf_file_close(image->shared_dwarf);
	free(image);
}

static Dwarf *open_dwarf(struct image *image, struct elf_file *file)
{
	Dwarf *dwarf = elf_file_has_dwarf(file) ? elf_file_dwarf(file) : NULL;
	const char *name;
	const void *id;
	ssize_t size = dwarf ? dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &id) : 0;

	if (size <= 0)
		return dwarf;
	image->shared_dwarf = finder_shared_dwarf(&image->finder, file, name,
						  build_id_from(bytes_of(id, (size_t)size)));
	if (!image->shared_dwarf || !elf_file_dwarf(image->shared_dwarf))
		return NULL;
	dwarf_setalt(dwarf, elf_file_dwarf(image->shared_dwarf));
	return dwarf;
}

Dwarf *image_dwarf(struct image *image)
{
	if (!image->dwarf_tried && image->file)
		image->dwarf = open_dwarf(image, image->debug_file ?: image->file);
	image->dwarf_tried = true;
	return image->dwarf;
}

struct error *image_need_dwarf(struct image *image)
{
	static const char *const advice[] = {
		[IMAGE_USER] = "build it with -g, install its debug package, or use --debug-dir",
		[IMAGE_KERNEL] = "install its debug package, or give a vmlinux with -k",
		[IMAGE_MODULE] =
			"install the kernel's debug package, or give -m a file built with -g",
	};

	if (image_dwarf(image))
		return NULL;

	/* The search for a debug file has noted what it found and could not use. */
	struct notice notice;

	if (notices_take(&image->notices, &notice))
		return error_new("%s%.*s: %.*s",
				 notice.kind == NOTICE_WRONG_BUILD ? "mismatching build ID: " : "",
				 BYTES_ARG(notice.subject), BYTES_ARG(notice.detail));
	return error_new("%s has no debug information: %s", image->name, advice[image->kind]);
}

struct debuginfo *image_debuginfo(struct image *image)
{
	if (!image->debuginfo && image_dwarf(image))
		image->debuginfo = debuginfo_create(image->dwarf);
	return image->debuginfo;
}

bool image_frame_rule(struct image *image, uint64_t address, uint64_t *number, int64_t *offset)
{
	AUTO_FREE Dwarf_Frame *frame = NULL;
	Dwarf_Op *operations;
	size_t count;

	if (!image->eh_frame && !image->relocated)
		image->eh_frame = dwarf_getcfi_elf(image->file->elf);
	if (dwarf_cfi_addrframe(image->eh_frame, address, &frame) &&
	    dwarf_cfi_addrframe(dwarf_getcfi(image->dwarf), address, &frame))
		return false;
	if (dwarf_frame_cfa(frame, &operations, &count) || count != 1 ||
	    operations->atom != DW_OP_bregx)
		return false;
	*number = operations->number;
	*offset = (int64_t)operations->number2;
	return true;
}

static bool translate(const struct image *image, uint64_t from, bool to_offset, uint64_t *to)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(image->file->elf, i, &header); i++) {
		uint64_t within = from - (to_offset ? header.p_vaddr : header.p_offset);

		if (header.p_type == PT_LOAD && within < header.p_filesz) {
			*to = within + (to_offset ? header.p_offset : header.p_vaddr);
			return true;
		}
	}
	return false;
}

bool image_offset_of(const struct image *image, uint64_t address, uint64_t *offset)
{
	return translate(image, address, true, offset);
}

bool image_address_of(const struct image *image, uint64_t offset, uint64_t *address)
{
	return translate(image, offset, false, address);
}

static void index_names(struct image *image)
{
	vector_for_each(symbol, &image->symbols.symbols) {
		string_id id = strings_intern(&image->names, bytes_of_string(symbol->name));

		if (id > image->by_name.count)
			vector_push(&image->by_name, (struct named_symbol){ symbol, true });
		else if (id && image->by_name.items[id - 1].first->start != symbol->start)
			image->by_name.items[id - 1].is_unique = false;
	}
}

struct named_symbol image_symbol(struct image *image, const char *name)
{
	if (!image->by_name.count)
		index_names(image);

	string_id id = strings_find(&image->names, bytes_of_string(name));

	return id ? image->by_name.items[id - 1] : (struct named_symbol){};
}

bool image_splits_instruction(const struct image *image, uint64_t offset)
{
	const struct arch *arch = image->probing->arch;
	struct bytes file = elf_file_image(image->file);
	struct x86_instruction instruction;
	struct symbol symbol;
	uint64_t address, at;

	if (!image_address_of(image, offset, &address) ||
	    !symtab_find(&image->symbols, address, &symbol) ||
	    !image_offset_of(image, symbol.start, &at))
		return false;
	if (arch == &arch_arm64)
		return offset % 4;
	for (; at < offset; at += instruction.size)
		if (at >= file.size || !disasm_decode(bytes_of(file.data + at, file.size - at),
						      arch->word_size * 8, at, &instruction))
			return false;
	return at > offset;
}

bool image_is_indirect(const struct image *image, uint64_t address)
{
	Elf_Scn *section = image->file ? elf_file_section_of_type(image->file, SHT_DYNSYM) : NULL;
	Elf_Data *entries = section ? elf_getdata(section, NULL) : NULL;
	GElf_Sym entry;

	for (int i = 0; entries && gelf_getsym(entries, i, &entry); i++)
		if (entry.st_value == address && GELF_ST_TYPE(entry.st_info) == STT_GNU_IFUNC)
			return true;
	return false;
}
