/* The entries of .eh_frame, as the Linux Standard Base describes them. */
#include "lib/binary/fdes.h"

#include <dwarf.h>

#include "lib/base/cursor.h"

#define POINTER_FORMAT 0x0f
#define POINTER_BASE 0x70

static uint64_t take_number(const struct eh_frame *table, struct cursor *cursor, uint8_t encoding)
{
	switch (encoding & POINTER_FORMAT) {
	case DW_EH_PE_absptr:
		return table->word_size == 8 ? cursor_u64(cursor) : cursor_u32(cursor);
	case DW_EH_PE_uleb128: return cursor_varint(cursor);
	case DW_EH_PE_udata2: return cursor_u16(cursor);
	case DW_EH_PE_sdata2: return (uint64_t)(int16_t)cursor_u16(cursor);
	case DW_EH_PE_udata4: return cursor_u32(cursor);
	case DW_EH_PE_sdata4: return (uint64_t)(int32_t)cursor_u32(cursor);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8: return cursor_u64(cursor);
	default: cursor_fail(cursor); return 0;
	}
}

static uint64_t take_address(const struct eh_frame *table, struct cursor *cursor, uint8_t encoding)
{
	uint64_t here = table->vaddr + (uint64_t)(cursor->at - table->bytes.data);
	uint64_t address = take_number(table, cursor, encoding);

	if ((encoding & POINTER_BASE) == DW_EH_PE_pcrel)
		address += here;
	return table->word_size == 8 ? address : (uint32_t)address;
}

/* Empty for a terminator. */
static struct cursor take_entry(struct cursor *cursor)
{
	uint64_t size = cursor_u32(cursor);

	return cursor_over(cursor_bytes(cursor, size == UINT32_MAX ? cursor_u64(cursor) : size), 0,
			   cursor->big_endian);
}

/* How the FDEs of the CIE at an offset write their addresses. DW_EH_PE_omit if it is no CIE. */
static uint8_t address_encoding(const struct eh_frame *table, uint64_t offset)
{
	struct cursor all = cursor_over(table->bytes, 0, table->big_endian);

	cursor_skip(&all, offset);

	struct cursor cie = take_entry(&all);
	uint32_t id = cursor_u32(&cie);
	uint8_t version = cursor_u8(&cie), encoding = DW_EH_PE_absptr;
	struct bytes letters = cursor_string(&cie);

	cursor_varint(&cie); /* the alignment of code */
	cursor_varint(&cie); /* and of data */
	if (version == 1) /* the register of the return address */
		cursor_u8(&cie);
	else
		cursor_varint(&cie);
	for (size_t i = 0; i < letters.size; i++) {
		switch (letters.data[i]) {
		case 'z': cursor_varint(&cie); break;
		case 'L': cursor_u8(&cie); break;
		case 'P': take_number(table, &cie, cursor_u8(&cie)); break;
		case 'R': encoding = cursor_u8(&cie); break;
		default: break;
		}
	}
	return id || cie.failed ? DW_EH_PE_omit : encoding;
}

bool eh_frame_list_fdes(const struct eh_frame *table, struct ranges *fdes)
{
	struct cursor cursor = cursor_over(table->bytes, 0, table->big_endian);
	uint64_t known_cie = UINT64_MAX;
	uint8_t encoding = DW_EH_PE_omit;
	bool is_whole = true;

	while (cursor_left(&cursor) >= sizeof(uint32_t)) {
		uint32_t offset = (uint32_t)(cursor.at - table->bytes.data);
		struct cursor entry = take_entry(&cursor);
		uint64_t here = (uint64_t)(entry.at - table->bytes.data);

		if (!cursor_left(&entry) && table->has_no_size)
			break;

		uint32_t to_cie = cursor_u32(&entry);

		if (!to_cie)
			continue;
		if (here - to_cie != known_cie)
			encoding = address_encoding(table, here - to_cie);
		known_cie = here - to_cie;

		uint64_t start = take_address(table, &entry, encoding);
		uint64_t end = start + take_number(table, &entry, encoding);

		is_whole &= !entry.failed;
		if (!entry.failed && start < end)
			vector_push(fdes, (struct range){ start, end, offset });
	}
	ranges_sort(fdes);
	return is_whole && !cursor.failed;
}

struct eh_frame eh_frame_of(const struct elf_file *file)
{
	Elf_Scn *section = elf_file_section(file, ".eh_frame");
	struct eh_frame table = { .word_size = file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4,
				  .big_endian = elf_file_is_big_endian(file) };
	GElf_Shdr header;
	GElf_Phdr index;

	if (gelf_getshdr(section, &header)) {
		table.bytes = elf_section_bytes(section);
		table.vaddr = header.sh_addr;
	} else if (elf_file_segment(file, PT_GNU_EH_FRAME, &index)) {
		table.bytes = elf_file_loaded_at(file, index.p_vaddr);
		table.vaddr = index.p_vaddr;

		/* The index has a version, three encodings, and the table's address. */
		struct cursor cursor = cursor_over(table.bytes, 0, table.big_endian);
		struct bytes start = cursor_bytes(&cursor, 4);

		table.vaddr = take_address(&table, &cursor, start.size ? start.data[1] : 0);
		table.bytes = elf_file_loaded_at(file, cursor.failed ? UINT64_MAX : table.vaddr);
		table.has_no_size = true;
	}
	return table;
}
