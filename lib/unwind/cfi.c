/* Finds .eh_frame, .debug_frame and .ARM.exidx. */
#include "lib/unwind/cfi.h"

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

Dwarf_Frame *cfi_row(struct cfi *cfi, struct binaries *binaries, struct binary *binary,
		     uint64_t vaddr)
{
	Dwarf_Frame *row;

	if (!cfi->eh_frame_tried)
		cfi->eh_frame = dwarf_getcfi_elf(binary->file->elf);
	cfi->eh_frame_tried = true;
	if (!dwarf_cfi_addrframe(cfi->eh_frame, vaddr, &row))
		return row;

	if (!cfi->debug_frame_tried)
		cfi->debug_frame = debug_frame_of(binary->file) ?:
					   debug_frame_of(binary_debug_file(binaries, binary));
	cfi->debug_frame_tried = true;
	return dwarf_cfi_addrframe(cfi->debug_frame, vaddr, &row) ? NULL : row;
}

static struct exidx find_exidx(const struct binary *binary)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(binary->file->elf, i, &header); i++) {
		if (header.p_type != PT_ARM_EXIDX)
			continue;
		vector_for_each(segment, &binary->segments)
			if (header.p_vaddr - segment->vaddr < segment->size)
				return (struct exidx){
					.segment = binary_bytes(binary, segment->offset),
					.segment_vaddr = (uint32_t)segment->vaddr,
					.index_vaddr = (uint32_t)header.p_vaddr,
					.count = (uint32_t)header.p_filesz / EXIDX_ENTRY_SIZE,
					.big_endian = binary->file->header.e_ident[EI_DATA] ==
						      ELFDATA2MSB,
				};
	}
	return (struct exidx){};
}

const struct exidx *cfi_exidx(struct cfi *cfi, const struct binary *binary)
{
	if (!cfi->exidx_tried && binary->arch->frames->has_exidx)
		cfi->exidx = find_exidx(binary);
	cfi->exidx_tried = true;
	return &cfi->exidx;
}
