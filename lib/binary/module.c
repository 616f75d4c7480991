/* Placing and relocating kernel modules. */
#include "lib/binary/module.h"

#include "lib/binary/elf_file.h"

/* The relocations that DWARF needs: of an address, and of an offset into another section. */
static const struct {
	uint16_t machine;
	uint32_t type;
	uint8_t size;
} absolute_relocations[] = {
	{ EM_X86_64, R_X86_64_64, 8 },
	{ EM_X86_64, R_X86_64_32, 4 },
	{ EM_AARCH64, R_AARCH64_ABS64, 8 },
	{ EM_AARCH64, R_AARCH64_ABS32, 4 },
	{ EM_S390, R_390_64, 8 },
	{ EM_S390, R_390_32, 4 },
	{ EM_386, R_386_32, 4 },
	{ EM_ARM, R_ARM_ABS32, 4 },
};

void module_lay_out(Elf *elf)
{
	uint64_t next_code = MODULE_BASE, next_other = MODULE_REST;
	bool known = true;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		struct bytes name = bytes_of_string(elf_section_name(elf, &header));
		uint64_t alignment = max(header.sh_addralign, 1);

		/* The kernel sizes a PLT as it loads the module, which moves all that follows. */
		known &= !bytes_equal(name, bytes_of_string(".plt"));

		bool stays = (header.sh_flags & SHF_EXECINSTR) && !bytes_start_with(name, ".init");
		uint64_t *next = known && stays ? &next_code : &next_other;

		header.sh_addr = 0;
		if (header.sh_flags & SHF_ALLOC) {
			header.sh_addr = (*next + alignment - 1) / alignment * alignment;
			*next = header.sh_addr + header.sh_size;
		}
		gelf_update_shdr(section, &header);
	}
}

static size_t relocation_size(uint16_t machine, uint64_t type)
{
	for (size_t i = 0; i < ARRAY_SIZE(absolute_relocations); i++)
		if (absolute_relocations[i].machine == machine &&
		    absolute_relocations[i].type == type)
			return absolute_relocations[i].size;
	return 0;
}

static void apply(Elf *elf, Elf_Scn *section, const GElf_Shdr *header, uint8_t *contents,
		  size_t size)
{
	Elf_Data *entries = elf_getdata(section, NULL);
	Elf_Data *symbols = elf_getdata(elf_getscn(elf, header->sh_link), NULL);
	GElf_Ehdr file;
	GElf_Rela entry;

	if (!gelf_getehdr(elf, &file))
		return;

	bool big_endian = file.e_ident[EI_DATA] == ELFDATA2MSB;

	for (int i = 0; elf_relocation(entries, i, &entry); i++) {
		size_t width = relocation_size(file.e_machine, GELF_R_TYPE(entry.r_info));
		GElf_Shdr target;
		GElf_Sym symbol;

		if (!width || entry.r_offset > size || width > size - entry.r_offset ||
		    !gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol) ||
		    !gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &target))
			continue;

		uint8_t *at = contents + entry.r_offset;
		uint64_t value = target.sh_addr + symbol.st_value + (uint64_t)entry.r_addend;

		if (header->sh_type == SHT_REL)
			value += load_u32(at, big_endian);
		for (size_t byte = 0; byte < width; byte++)
			at[big_endian ? width - 1 - byte : byte] = (uint8_t)(value >> 8 * byte);
	}
}

void module_relocate(Elf *elf, Elf_Scn *section, uint8_t *contents, size_t size)
{
	GElf_Shdr header;

	for (Elf_Scn *other = NULL; (other = elf_nextscn(elf, other));)
		if (gelf_getshdr(other, &header) && header.sh_info == elf_ndxscn(section) &&
		    (header.sh_type == SHT_RELA || header.sh_type == SHT_REL))
			apply(elf, other, &header, contents, size);
}
