/* Finds .eh_frame and .debug_frame. */
#include "lib/binary/cfi.h"

#include "lib/binary/binary.h"

void cfi_deinit(struct cfi *cfi)
{
	dwarf_cfi_end(cfi->eh_frame);
}

/* Opening DWARF inflates all of it, so look for the section first. */
static Dwarf_CFI *debug_frame_of(struct elf_file *file)
{
	if (!file ||
	    (!elf_file_section(file, ".debug_frame") && !elf_file_section(file, ".zdebug_frame")))
		return NULL;
	return dwarf_getcfi(elf_file_dwarf(file));
}

Dwarf_Frame *binary_frame_row(struct binary *binary, uint64_t vaddr)
{
	BINARY_ENTER(binary);
	struct cfi *cfi = &binary->cfi;
	Dwarf_Frame *row;

	if (binary->status != BINARY_FOUND || !binary->file)
		return NULL;
	/* A module's .eh_frame has not been relocated. */
	if (!cfi->eh_frame_tried && !binary->file->is_module)
		cfi->eh_frame = dwarf_getcfi_elf(binary->file->elf);
	cfi->eh_frame_tried = true;
	if (!dwarf_cfi_addrframe(cfi->eh_frame, vaddr, &row))
		return row;

	if (!cfi->debug_frame_tried)
		cfi->debug_frame = debug_frame_of(binary->file) ?:
					   debug_frame_of(binary_debug_file(binary));
	cfi->debug_frame_tried = true;
	return dwarf_cfi_addrframe(cfi->debug_frame, vaddr, &row) ? NULL : row;
}
