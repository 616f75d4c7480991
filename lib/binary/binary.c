/* Opening a binary, its addresses, and the files that go with it. */
#include "lib/binary/binary.h"

#include <errno.h>

#include "lib/base/cursor.h"
#include "lib/binary/find/find.h"
#include "lib/binary/find/find_debug.h"
#include "lib/binary/module.h"
#include "lib/binary/ranges.h"

#define NO_CONTENTS UINT64_MAX

static struct binary *create(struct finder *finder, enum binary_kind kind, const char *name)
{
	struct binary *binary = xnew(struct binary);

	*binary = (struct binary){ .kind = kind,
				   .name = xstrdup(name),
				   .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
				   .finder = finder };
	return binary;
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	cfi_deinit(&binary->cfi);
	debuginfo_destroy(binary->debuginfo);
	kallsyms_deinit(&binary->kallsyms);
	symtab_deinit(&binary->symbols);
	symtab_deinit(&binary->stubs);
	elf_file_close(binary->debug_file);
	elf_file_close(binary->file);
	elf_file_close(binary->shared_dwarf);
	vector_deinit(&binary->segments);
	faults_deinit(&binary->faults);
	free(binary->name);
	free(binary);
}

static void read_segments(struct binary *binary)
{
	bool has_code = elf_file_has_code(binary->file);

	for (struct load_segment load = {}; elf_file_next_load(binary->file, &load);)
		vector_push(&binary->segments,
			    (struct segment){ load.offset, load.vaddr, load.size,
					      has_code ? load.offset : NO_CONTENTS });
}

/* Each boot moves the kernel, so its offsets count from a symbol. Debug files have no contents. */
static void read_kernel_segments(struct binary *binary, const char *anchor)
{
	uint64_t base = 0;
	GElf_Phdr header;

	if (anchor && !elf_file_symbol(binary->file, anchor, &base)) {
		faults_add(&binary->faults, FAULT_DAMAGED, binary->file->path,
			   "lacks the symbol by which the recording places the kernel");
		return;
	}
	for (int i = 0; gelf_getphdr(binary->file->elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			vector_push(&binary->segments,
				    (struct segment){
					    header.p_vaddr - base, header.p_vaddr, header.p_memsz,
					    header.p_filesz ? header.p_offset : NO_CONTENTS });
}

/* Its code is of no use before relocation, so no segment says where that is. */
static void read_module_segments(struct binary *binary)
{
	GElf_Shdr header;

	elf_file_make_module(binary->file);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->file->elf, section));)
		if (binary->file->is_module && gelf_getshdr(section, &header) &&
		    module_is_placed_as_loaded(header.sh_addr))
			vector_push(&binary->segments,
				    (struct segment){ header.sh_addr - MODULE_BASE, header.sh_addr,
						      header.sh_size, NO_CONTENTS });
}

static void take_file(struct binary *binary, struct elf_file *file, const char *anchor)
{
	binary->file = file;
	binary->arch = arch_by_elf(file->header.e_machine);
	if (binary->kind == BINARY_KERNEL)
		read_kernel_segments(binary, anchor);
	else if (binary->kind == BINARY_MODULE)
		read_module_segments(binary);
	else
		read_segments(binary);
}

struct binary *binary_find(struct finder *finder, const struct binary_identity *identity)
{
	struct binary *binary = create(finder, identity->kind, identity->name);
	struct elf_file *file = NULL;

	binary->status = find_binary(finder, &binary->faults, identity, &file);
	if (file)
		take_file(binary, file, identity->anchor);
	return binary;
}

struct error *binary_open(struct finder *finder, enum binary_kind kind, const char *path,
			  struct binary **binary)
{
	struct elf_file *file = elf_file_open(path);

	if (!file && errno != ENOEXEC)
		return error_errno("%s", path);
	if (!file)
		return error_new("%s: not an ELF file%s", path,
				 kind == BINARY_KERNEL ?
					 ": give a vmlinux, which is not compressed" :
					 "");
	if (elf_file_is_cut(file)) {
		elf_file_close(file);
		return error_new("%s: the ELF file is cut or damaged", path);
	}
	*binary = create(finder, kind, path);
	take_file(*binary, file, NULL);
	return NULL;
}

struct binary *binary_of_kallsyms(const char *name, struct kallsyms *kallsyms)
{
	struct binary *binary = create(NULL, BINARY_KERNEL, name);

	binary->kallsyms = *kallsyms;
	*kallsyms = (struct kallsyms){};
	return binary;
}

struct binary *binary_of_nothing(const char *name)
{
	struct binary *binary = create(NULL, BINARY_PROGRAM, name);

	binary->status = BINARY_NO_FILE;
	return binary;
}

static void check_file(struct binary *binary, const struct elf_file *file)
{
	if (!file || !elf_file_was_overwritten(file))
		return;
	binary->status = BINARY_WRONG_BUILD;
	faults_add(&binary->faults, FAULT_WRONG_BUILD, file->path,
		   "overwritten while it was being read, so what came from it may be wrong; run "
		   "again on a copy of the recorded build");
}

/* The coarse clock ticks every few milliseconds, and is far cheaper than stat(). */
struct binary *binary_enter(struct binary *binary)
{
	struct timespec now;

	pthread_mutex_lock(&binary->lock);
	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	if (now.tv_nsec != binary->checked.tv_nsec || now.tv_sec != binary->checked.tv_sec) {
		binary->checked = now;
		check_file(binary, binary->file);
		check_file(binary, binary->debug_file);
		check_file(binary, binary->shared_dwarf);
	}
	return binary;
}

void binary_leave(struct binary **binary)
{
	pthread_mutex_unlock(&(*binary)->lock);
}

void binary_check_files(struct binary *binary)
{
	pthread_mutex_lock(&binary->lock);
	binary->checked = (struct timespec){};
	pthread_mutex_unlock(&binary->lock);

	BINARY_ENTER(binary);
}

bool binary_take_fault(struct binary *binary, struct fault *fault)
{
	BINARY_ENTER(binary);

	return faults_take(&binary->faults, fault);
}

struct elf_file *binary_debug_file(struct binary *binary)
{
	BINARY_ENTER(binary);

	if (binary->status == BINARY_FOUND && binary->file && !binary->tried.debug_file)
		binary->debug_file =
			find_debug_file(binary->finder, &binary->faults, binary->file, binary->name) ?:
				find_mini_debug_info(&binary->faults, binary->file, binary->name);
	binary->tried.debug_file = true;
	return binary->debug_file;
}

struct elf_file *binary_dwarf_file(struct binary *binary)
{
	BINARY_ENTER(binary);

	if (binary->status != BINARY_FOUND || !binary->file)
		return NULL;
	if (elf_file_has_dwarf(binary->file))
		return binary->file;

	struct elf_file *debug_file = binary_debug_file(binary);

	return debug_file && elf_file_has_dwarf(debug_file) ? debug_file : NULL;
}

/* The link is a path and a build ID. False if the DWARF needs such a file, and there is none. */
static bool find_linked_dwarf(struct binary *binary, const struct elf_file *file)
{
	struct cursor link = cursor_over(
		elf_section_bytes(elf_file_section(file, ".gnu_debugaltlink")), 0, false);
	const char *name = (const char *)cursor_string(&link).data;

	if (!cursor_left(&link))
		return true;
	if (!binary->tried.shared_dwarf)
		binary->shared_dwarf = find_shared_dwarf(binary->finder, &binary->faults, file,
							 name, build_id_from(cursor_rest(&link)));
	binary->tried.shared_dwarf = true;
	if (!binary->shared_dwarf)
		faults_add(&binary->faults, FAULT_MISSING, name,
			   "not found, and the DWARF of %s needs it; say where it is with "
			   "--debug-dir",
			   binary->name);
	return binary->shared_dwarf;
}

Dwarf *binary_dwarf(struct binary *binary, enum dwarf_part part)
{
	BINARY_ENTER(binary);
	struct elf_file *file = binary_dwarf_file(binary);

	if (!file || !find_linked_dwarf(binary, file))
		return NULL;

	struct pool *pool = &binary->finder->pool;
	struct elf_file *shared_file = binary->shared_dwarf;
	Dwarf *dwarf = elf_file_dwarf_part(file, part, pool);
	Dwarf *shared = shared_file ? elf_file_dwarf_part(shared_file, part, pool) : NULL;

	if (!dwarf || (shared_file && !shared)) {
		faults_add(&binary->faults, FAULT_DAMAGED, (dwarf ? shared_file : file)->path,
			   "its DWARF is damaged");
		return NULL;
	}
	/* Left to itself, libdw would open whichever file has the name, of any build. */
	if (shared)
		dwarf_setalt(dwarf, shared);
	return dwarf;
}

struct debuginfo *binary_debuginfo(struct binary *binary)
{
	BINARY_ENTER(binary);
	struct elf_file *file = binary->tried.debuginfo ? NULL : binary_dwarf_file(binary);

	if (file && find_linked_dwarf(binary, file))
		binary->debuginfo = debuginfo_create(binary, file, binary->shared_dwarf);
	binary->tried.debuginfo = true;
	return binary->debuginfo;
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

bool binary_function_bounds(struct binary *binary, uint64_t vaddr, uint64_t *start, uint64_t *end)
{
	const struct range *fde = ranges_find(binary_fdes(binary), vaddr);

	if (fde) {
		*start = fde->start;
		*end = fde->end;
	}
	return fde;
}

static uint64_t file_offset_of(const struct binary *binary, uint64_t offset)
{
	vector_for_each(segment, &binary->segments)
		if (offset - segment->offset < segment->size && segment->file_offset != NO_CONTENTS)
			return offset - segment->offset + segment->file_offset;
	return NO_CONTENTS;
}

struct bytes binary_bytes(const struct binary *binary, uint64_t offset)
{
	struct bytes image = binary->file && binary->status == BINARY_FOUND ?
				     elf_file_image(binary->file) :
				     bytes_of("", 0);

	if (binary->kind == BINARY_KERNEL || binary->kind == BINARY_MODULE ||
	    (binary->segments.count && binary->segments.items->file_offset == NO_CONTENTS))
		offset = file_offset_of(binary, offset);
	return offset < image.size ? bytes_of(image.data + offset, image.size - offset) :
				     bytes_of("", 0);
}
