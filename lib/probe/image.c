/* The code that probes go into: what all kinds share, and programs and libraries. */
#include "lib/probe/image.h"

#include <dwarf.h>

#include "lib/disasm/disasm.h"

struct error *image_read_binary(struct image *image)
{
	const struct elf_file *file = image->binary->file;
	GElf_Shdr header;

	image->probing = arch_probing(image->binary->arch);
	if (!image->probing)
		return error_new("%s: probes work on x86-64, i386 and arm64, and this is for ELF "
				 "machine %u",
				 file->path, file->header.e_machine);
	image->symbols = binary_symbols(image->binary);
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
	AUTO_FREE char *found = lookup_file(path, &image->user);

	if (!found)
		return error_errno("%s", path);
	TRY(binary_open(&image->finder, BINARY_PROGRAM, found, &image->binary));
	if (image->binary->file->header.e_type == ET_REL)
		return error_new("%s: not a program or a shared library; for a module, use -m",
				 path);
	image->kind = IMAGE_USER;
	image->name = image->binary->name;
	return image_read_binary(image);
}

struct image *image_create(const struct search_paths *paths)
{
	struct image *image = xnew(struct image);

	finder_init(&image->finder, paths);
	return image;
}

void image_destroy(struct image *image)
{
	if (!image)
		return;
	binary_close(image->binary);
	vector_deinit(&image->code);
	strings_deinit(&image->names);
	vector_deinit(&image->by_name);
	strings_deinit(&image->arena);
	finder_deinit(&image->finder);
	free(image);
}

Dwarf *image_dwarf(struct image *image)
{
	return binary_dwarf(image->binary, DWARF_WHOLE);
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
	struct fault fault;

	if (binary_take_fault(image->binary, &fault))
		return error_new("%s%s: %s",
				 fault.kind == FAULT_WRONG_BUILD ? "mismatching build ID: " : "",
				 fault.subject, fault.detail);
	return error_new("%s has no debug information: %s", image->name, advice[image->kind]);
}

struct debuginfo *image_debuginfo(struct image *image)
{
	return image_dwarf(image) ? binary_debuginfo(image->binary) : NULL;
}

bool image_frame_rule(struct image *image, uint64_t address, uint64_t *number, int64_t *offset)
{
	AUTO_FREE Dwarf_Frame *frame = binary_frame_row(image->binary, address);
	Dwarf_Op *operations;
	size_t count;

	if (!frame || dwarf_frame_cfa(frame, &operations, &count) || count != 1 ||
	    operations->atom != DW_OP_bregx)
		return false;
	*number = operations->number;
	*offset = (int64_t)operations->number2;
	return true;
}

static void index_names(struct image *image)
{
	vector_for_each(symbol, &image->symbols->symbols) {
		string_id id = strings_intern(&image->names, symbol_unversioned_name(symbol));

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

bool image_has_code_at_offset(const struct image *image, uint64_t offset)
{
	uint64_t address;

	return !image->code.count ||
	       (binary_vaddr(image->binary, offset, &address) && image_has_code_at(image, address));
}

bool image_splits_instruction(const struct image *image, uint64_t offset)
{
	const struct arch *arch = image->probing->arch;
	struct bytes file = binary_bytes(image->binary, 0);
	struct x86_instruction instruction;
	struct symbol symbol;
	uint64_t address, at;

	if (!binary_vaddr(image->binary, offset, &address) ||
	    !symtab_find(image->symbols, address, &symbol) ||
	    !binary_offset(image->binary, symbol.start, &at))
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
	const struct symtab *table = image->symbols;

	for (size_t i = vector_count_up_to(&table->symbols, .start, address);
	     i-- && table->symbols.items[i].start == address;)
		if (table->symbols.items[i].is_indirect)
			return true;
	return false;
}
