/* The files behind objects. */
#include "lib/object/binary.h"

#include <elfutils/libdwelf.h>

#include "lib/object/find.h"
#include "lib/object/module.h"

void binaries_init(struct binaries *binaries, struct model *model, const struct search_paths *paths)
{
	*binaries = (struct binaries){ .model = model,
				       .paths = paths,
				       .finder = { .paths = paths, .notices = &model->notices } };
}

void binaries_deinit(struct binaries *binaries)
{
	vector_for_each(slot, &binaries->all) {
		struct binary *binary = *slot;

		elf_file_close(binary->debug_file);
		elf_file_close(binary->file);
		elf_file_close(binary->shared_dwarf);
		vector_deinit(&binary->segments);
		free(binary->name);
		free(binary);
	}
	vector_deinit(&binaries->all);
	finder_deinit(&binaries->finder);
	strings_deinit(&binaries->keys);
	memo_deinit(&binaries->by_object);
}

static void read_segments(struct binary *binary)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(binary->file->elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			vector_push(&binary->segments,
				    (struct segment){ header.p_offset, header.p_vaddr,
						      header.p_filesz, header.p_offset });
}

static bool find_symbol(const struct elf_file *file, const char *name, uint64_t *value)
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

/* Each boot moves the kernel, so its offsets count from a symbol. Debug files have no contents. */
static void read_kernel_segments(struct binaries *binaries, struct binary *binary,
				 const struct object *object)
{
	const char *anchor = object_kernel_anchor(object);
	uint64_t base = object->identity.base;
	GElf_Phdr header;

	if (base && !find_symbol(binary->file, *anchor ? anchor : "_text", &base)) {
		notices_raise(&binaries->model->notices, NOTICE_DAMAGED_BINARY, binary->file->path,
			      "lacks the symbol by which the recording places the kernel");
		return;
	}
	for (int i = 0; gelf_getphdr(binary->file->elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			vector_push(&binary->segments,
				    (struct segment){
					    header.p_vaddr - base, header.p_vaddr, header.p_memsz,
					    header.p_filesz ? header.p_offset : UINT64_MAX });
}

/* Its code is of no use before relocation, so no segment says where that is. */
static void read_module_segments(struct binary *binary)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->file->elf, section));)
		if (binary->file->is_module && gelf_getshdr(section, &header) && header.sh_addr)
			vector_push(&binary->segments,
				    (struct segment){ header.sh_addr - MODULE_BASE, header.sh_addr,
						      header.sh_size, UINT64_MAX });
}

static struct binary *binary_create(struct binaries *binaries, const struct object *object)
{
	struct binary *binary = xnew(struct binary);
	enum object_kind kind = object->identity.kind;

	vector_push(&binaries->all, binary);
	binary->id = (uint32_t)binaries->all.count;
	binary->name = xstrdup(object->name);
	binary->status = find_binary(&binaries->finder, binaries->model, object, &binary->file);
	binary->in_kernel = kind == OBJECT_KERNEL || kind == OBJECT_MODULE;
	if (!binary->file)
		return binary;
	binary->arch = arch_by_elf(binary->file->header.e_machine);
	if (kind == OBJECT_KERNEL)
		read_kernel_segments(binaries, binary, object);
	else if (kind == OBJECT_MODULE)
		read_module_segments(binary);
	else
		read_segments(binary);
	return binary;
}

/* Objects that differ only in where or on which machine they were loaded share a binary. */
static void put_key(struct buffer *key, const struct object *object)
{
	const struct object_identity *identity = &object->identity;

	buffer_put_byte(key, (uint8_t)identity->kind);
	buffer_put_blob(key, build_id_view(&identity->build_id));
	buffer_put_blob(key, bytes_of_string(identity->kind == OBJECT_JIT ? "" : object->name));
	if (identity->kind == OBJECT_KERNEL) {
		buffer_put_blob(key, identity->path);
		buffer_put_varint(key, identity->base);
	}
	if (identity->build_id.size)
		return;
	buffer_put_varint(key, identity->machine->id);
	buffer_put_varint(key, identity->inode);
	buffer_put_varint(key, identity->inode_generation);
}

struct binary *binaries_get(struct binaries *binaries, const struct object *object)
{
	struct binary **slot = memo_at(&binaries->by_object, binaries->model->epoch, object->id);

	if (likely(*slot))
		return *slot;

	AUTO_BUFFER struct buffer key = {};

	put_key(&key, object);

	string_id id = strings_intern(&binaries->keys, buffer_view(&key));

	*slot = id <= binaries->all.count ? binaries->all.items[id - 1] :
					    binary_create(binaries, object);
	return *slot;
}

static void check_unchanged(const struct elf_file *file, struct notices *notices)
{
	if (file && elf_file_was_overwritten(file))
		notices_raise(notices, NOTICE_WRONG_BUILD, file->path,
			      "overwritten while it was being read, so what came from it may be "
			      "wrong; run again on a copy of the recorded build");
}

void binaries_check_unchanged(const struct binaries *binaries, struct notices *notices)
{
	vector_for_each(binary, &binaries->all) {
		check_unchanged((*binary)->file, notices);
		check_unchanged((*binary)->debug_file, notices);
		check_unchanged((*binary)->shared_dwarf, notices);
	}
}

struct elf_file *binary_debug_file(struct binaries *binaries, struct binary *binary)
{
	struct finder *finder = &binaries->finder;

	if (!binary->file || binary->debug_file_tried)
		return binary->debug_file;
	binary->debug_file_tried = true;
	binary->debug_file = finder_debug_file(finder, binary->file, binary->name);
	if (!binary->debug_file)
		binary->debug_file = finder_mini_debug_info(finder, binary->file, binary->name);
	return binary->debug_file;
}

struct elf_file *binary_dwarf_file(struct binaries *binaries, struct binary *binary)
{
	if (binary->file && elf_file_has_dwarf(binary->file))
		return binary->file;

	struct elf_file *debug_file = binary_debug_file(binaries, binary);

	return debug_file && elf_file_has_dwarf(debug_file) ? debug_file : NULL;
}

/* Left to itself, libdw would open whichever file has the name, of any build. */
static bool attach_shared_dwarf(struct binaries *binaries, struct binary *binary,
				const struct elf_file *file, Dwarf *dwarf)
{
	const char *name;
	const void *id;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &id);

	if (size <= 0)
		return true;
	if (!binary->shared_dwarf_tried)
		binary->shared_dwarf = finder_shared_dwarf(
			&binaries->finder, file, name, build_id_from(bytes_of(id, (size_t)size)));
	binary->shared_dwarf_tried = true;

	Dwarf *shared = binary->shared_dwarf ?
				elf_file_dwarf_part(binary->shared_dwarf, DWARF_LINES) :
				NULL;

	if (shared)
		dwarf_setalt(dwarf, shared);
	else
		notices_raise(&binaries->model->notices, NOTICE_MISSING_BINARY, name,
			      "not found, and the DWARF of %s needs it; say where it is with "
			      "--debug-dir",
			      binary->name);
	return shared;
}

Dwarf *binary_dwarf(struct binaries *binaries, struct binary *binary)
{
	struct elf_file *file = binary_dwarf_file(binaries, binary);
	Dwarf *dwarf = file ? elf_file_dwarf_part(file, DWARF_LINES) : NULL;

	if (file && !dwarf)
		notices_raise(&binaries->model->notices, NOTICE_DAMAGED_BINARY, file->path,
			      "its DWARF is damaged, so lines and inlined calls are missing");
	return dwarf && attach_shared_dwarf(binaries, binary, file, dwarf) ? dwarf : NULL;
}

bool binary_vaddr(const struct binary *binary, uint64_t offset, uint64_t *vaddr)
{
	vector_for_each(segment, &binary->segments) {
		if (offset - segment->offset < segment->size) {
			*vaddr = offset - segment->offset + segment->vaddr;
			return true;
		}
	}
	return false;
}

bool binary_offset(const struct binary *binary, uint64_t vaddr, uint64_t *offset)
{
	vector_for_each(segment, &binary->segments) {
		if (vaddr - segment->vaddr < segment->size) {
			*offset = vaddr - segment->vaddr + segment->offset;
			return true;
		}
	}
	return false;
}

static uint64_t kernel_file_offset(const struct binary *binary, uint64_t offset)
{
	vector_for_each(segment, &binary->segments)
		if (offset - segment->offset < segment->size && segment->file_offset != UINT64_MAX)
			return offset - segment->offset + segment->file_offset;
	return UINT64_MAX;
}

struct bytes binary_bytes(const struct binary *binary, uint64_t offset)
{
	struct bytes image = binary->file ? elf_file_image(binary->file) : bytes_of("", 0);

	if (binary->in_kernel)
		offset = kernel_file_offset(binary, offset);
	return offset < image.size ? bytes_of(image.data + offset, image.size - offset) :
				     bytes_of("", 0);
}
