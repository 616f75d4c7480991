/* Finds .eh_frame, .debug_frame and Go's table. */
#include "lib/binary/cfi.h"

#include "lib/base/cursor.h"
#include "lib/binary/binary.h"
#include "lib/binary/fdes.h"
#include "lib/golang/find.h"

#define SECTION_NAMES "\0.eh_frame"

struct wrapper {
	Elf64_Ehdr header;
	Elf64_Shdr sections[3];
	char names[sizeof(SECTION_NAMES)];
	_Alignas(uint64_t) uint8_t eh_frame[];
};

/*
 * libdw stops at a terminator, and BOLT leaves one between the new FDEs and the old. Its zeroes are
 * also instructions that do nothing, so the entry before can take them in.
 */
static void hide_terminators(uint8_t *table, size_t size, bool big_endian)
{
	struct cursor cursor = cursor_over(bytes_of(table, size), 0, big_endian);

	for (uint8_t *last = NULL; cursor_left(&cursor) >= sizeof(uint32_t);) {
		uint8_t *entry = table + size - cursor_left(&cursor);
		uint32_t length = cursor_u32(&cursor);

		cursor_skip(&cursor, length);
		if (length) {
			last = entry;
		} else if (last) {
			length = (uint32_t)(entry - last);
			memcpy(last, &length, sizeof(length));
		}
	}
}

struct loose_eh_frame loose_eh_frame_open(const struct eh_frame *table, uint16_t elf_machine)
{
	if (!table->bytes.size || table->word_size != 8 ||
	    table->big_endian != (BYTE_ORDER == BIG_ENDIAN))
		return (struct loose_eh_frame){};

	size_t size = sizeof(struct wrapper) + table->bytes.size;
	struct wrapper *wrapper = xmalloc(size);

	*wrapper = (struct wrapper){
		.header = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
					 table->big_endian ? ELFDATA2MSB : ELFDATA2LSB,
					 EV_CURRENT },
			    .e_type = ET_DYN,
			    .e_machine = elf_machine,
			    .e_shoff = offsetof(struct wrapper, sections),
			    .e_shentsize = sizeof(Elf64_Shdr),
			    .e_shnum = ARRAY_SIZE(wrapper->sections),
			    .e_shstrndx = 1 },
		.sections[1] = { .sh_type = SHT_STRTAB,
				 .sh_offset = offsetof(struct wrapper, names),
				 .sh_size = sizeof(wrapper->names) },
		.sections[2] = { .sh_name = 1,
				 .sh_type = SHT_PROGBITS,
				 .sh_addr = table->vaddr,
				 .sh_offset = offsetof(struct wrapper, eh_frame),
				 .sh_size = table->bytes.size },
		.names = SECTION_NAMES,
	};
	memcpy(wrapper->eh_frame, table->bytes.data, table->bytes.size);
	hide_terminators(wrapper->eh_frame, table->bytes.size, table->big_endian);

	struct elf_file *file = elf_file_adopt(".eh_frame", wrapper, size);

	return (struct loose_eh_frame){ file, file ? dwarf_getcfi_elf(file->elf) : NULL };
}

void loose_eh_frame_close(struct loose_eh_frame *loose)
{
	dwarf_cfi_end(loose->cfi);
	elf_file_close(loose->file);
}

void cfi_deinit(struct cfi *cfi)
{
	free(cfi->go);
	dwarf_cfi_end(cfi->eh_frame);
	if (cfi->fdes)
		vector_deinit(cfi->fdes);
	free(cfi->fdes);
	loose_eh_frame_close(&cfi->rest);
}

/* A module's tables have not been relocated. */
static bool is_readable(const struct binary *binary)
{
	return binary->status == BINARY_FOUND && binary->file && !binary->file->is_module;
}

const struct go_table *binary_go_table(struct binary *binary)
{
	BINARY_ENTER(binary);

	if (!is_readable(binary))
		return NULL;
	if (!binary->cfi.tried.go)
		binary->cfi.go = go_table_find(binary->file, &binary->faults);
	binary->cfi.tried.go = true;
	return binary->cfi.go;
}

const struct ranges *binary_fdes(struct binary *binary)
{
	BINARY_ENTER(binary);
	struct cfi *cfi = &binary->cfi;

	if (cfi->fdes)
		return cfi->fdes;
	cfi->fdes = xnew(struct ranges);
	if (is_readable(binary)) {
		struct eh_frame table = eh_frame_of(binary->file);

		cfi->fdes_are_damaged = !eh_frame_list_fdes(&table, cfi->fdes);
	}
	return cfi->fdes;
}

/* Sets `is_damaged` if the table fails in another way than by having no entry. */
static Dwarf_Frame *row_of(Dwarf_CFI *table, uint64_t vaddr, bool *is_damaged)
{
	Dwarf_Frame *row;

	if (!table)
		return NULL;
	if (!dwarf_cfi_addrframe(table, vaddr, &row))
		return row;
	/* libdw keeps the numbers of its errors to itself. */
	*is_damaged |= !bytes_start_with(bytes_of_string(dwarf_errmsg(-1)), "no matching");
	return NULL;
}

static Dwarf_CFI *eh_frame_of_binary(struct binary *binary)
{
	if (!is_readable(binary))
		return NULL;
	if (!binary->cfi.tried.eh_frame)
		binary->cfi.eh_frame = dwarf_getcfi_elf(binary->file->elf);
	binary->cfi.tried.eh_frame = true;
	return binary->cfi.eh_frame;
}

Dwarf_Frame *binary_eh_frame_row(struct binary *binary, uint64_t vaddr)
{
	BINARY_ENTER(binary);
	bool is_damaged = false;

	return row_of(eh_frame_of_binary(binary), vaddr, &is_damaged);
}

/* libdw misses the FDEs that come after a terminator, or that a damaged index leaves out. */
static Dwarf_Frame *missed_row(struct binary *binary, uint64_t vaddr, bool *is_damaged)
{
	struct cfi *cfi = &binary->cfi;
	bool has_fde = ranges_find(binary_fdes(binary), vaddr);

	*is_damaged |= has_fde || cfi->fdes_are_damaged;
	if (has_fde && !cfi->tried.rest) {
		struct eh_frame table = eh_frame_of(binary->file);

		cfi->rest = loose_eh_frame_open(&table, binary->file->header.e_machine);
		cfi->tried.rest = true;
	}
	return has_fde ? row_of(cfi->rest.cfi, vaddr, is_damaged) : NULL;
}

/* Opening DWARF inflates all of it, so look for the section first. */
static Dwarf_CFI *debug_frame_of(struct elf_file *file)
{
	if (!file ||
	    (!elf_file_section(file, ".debug_frame") && !elf_file_section(file, ".zdebug_frame")))
		return NULL;
	return dwarf_getcfi(elf_file_dwarf_part(file, DWARF_FRAMES, NULL));
}

Dwarf_Frame *binary_frame_row(struct binary *binary, uint64_t vaddr)
{
	BINARY_ENTER(binary);
	struct cfi *cfi = &binary->cfi;
	bool is_damaged = false;
	Dwarf_Frame *row = row_of(eh_frame_of_binary(binary), vaddr, &is_damaged) ?:
				   missed_row(binary, vaddr, &is_damaged);

	if (row || binary->status != BINARY_FOUND || !binary->file)
		return row;
	if (!cfi->tried.debug_frame)
		cfi->debug_frame = debug_frame_of(binary->file) ?:
					   debug_frame_of(binary_debug_file(binary));
	cfi->tried.debug_frame = true;
	row = row_of(cfi->debug_frame, vaddr, &is_damaged);
	if (!row && is_damaged)
		faults_add(&binary->faults, FAULT_DAMAGED, binary->file->path,
			   "its unwind tables are damaged, so stacks through it may be cut; give a "
			   "whole copy with --symfs");
	return row;
}
