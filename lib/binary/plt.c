/*
 * A stub jumps through a slot of the GOT, and the slot's relocation names the function. Reading
 * the jump, where we can, makes every linker's layout alike.
 */
#include "lib/binary/plt.h"

#include "lib/base/table.h"

static const char *const section_names[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };

struct slot {
	uint64_t address;
	const char *name;
};

struct plt {
	const struct elf_file *file;
	const struct symtab *symbols;
	struct symtab *stubs;
	uint64_t got; /* what i386 code has in %ebx */
	TABLE(struct slot) slots;
	VECTOR(const char *) lazy; /* the names in the order of .rela.plt */
};

bool plt_holds(const struct elf_file *file, uint64_t address)
{
	GElf_Shdr header;

	for (size_t i = 0; i < ARRAY_SIZE(section_names); i++)
		if (gelf_getshdr(elf_file_section(file, section_names[i]), &header) &&
		    address - header.sh_addr < header.sh_size)
			return true;
	return false;
}

static const char *target_name(const struct plt *plt, const GElf_Shdr *relocations,
			       const GElf_Rela *entry)
{
	Elf_Scn *table = elf_getscn(plt->file->elf, relocations->sh_link);
	struct symbol chooser;
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!GELF_R_SYM(entry->r_info))
		return symtab_find(plt->symbols, (uint64_t)entry->r_addend, &chooser) ?
			       chooser.name :
			       NULL;
	if (!gelf_getshdr(table, &header) ||
	    !gelf_getsym(elf_getdata(table, NULL), (int)GELF_R_SYM(entry->r_info), &symbol))
		return NULL;
	return elf_strptr(plt->file->elf, header.sh_link, symbol.st_name);
}

static void read_slots(struct plt *plt)
{
	const struct elf_file *file = plt->file;
	Elf_Scn *lazy = elf_file_section(file, ".rela.plt") ?: elf_file_section(file, ".rel.plt");
	GElf_Shdr header, got = {};
	GElf_Rela entry;

	gelf_getshdr(elf_file_section(file, ".got"), &got);
	plt->got = gelf_getshdr(elf_file_section(file, ".got.plt"), &header) ? header.sh_addr :
									       got.sh_addr;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header) ||
		    (header.sh_type != SHT_RELA && header.sh_type != SHT_REL))
			continue;

		Elf_Data *entries = elf_getdata(section, NULL);

		for (int i = 0; elf_relocation(entries, i, &entry); i++) {
			if (section != lazy && entry.r_offset - got.sh_addr >= got.sh_size &&
			    entry.r_offset - plt->got >= MIB(1))
				continue;

			uint32_t row = table_intern(&plt->slots, &entry.r_offset);

			plt->slots.rows[row].name = target_name(plt, &header, &entry);
			if (section == lazy)
				vector_push(&plt->lazy, plt->slots.rows[row].name);
		}
	}
}

static const char *slot_name(struct plt *plt, uint64_t address)
{
	uint32_t row = table_find(&plt->slots, &address);

	return row ? plt->slots.rows[row].name : NULL;
}

static const char *lazy_name(const struct plt *plt, uint64_t index)
{
	return index < plt->lazy.count ? plt->lazy.items[index] : NULL;
}

static void add_stub(struct plt *plt, uint64_t start, uint32_t size, const char *name)
{
	if (name && *name)
		vector_push(&plt->stubs->symbols,
			    (struct symbol){ start, name, size, STB_GLOBAL, .is_stub = true });
}

static const char *name_x86_stub(struct plt *plt, const uint8_t *code, size_t size,
				 uint64_t address)
{
	bool is_i386 = plt->file->header.e_machine == EM_386;
	const char *name = NULL;

	for (size_t at = 0; !name && at + 6 <= size; at++) {
		uint64_t operand = (uint64_t)(int32_t)load_le32(code + at + 2);

		if (code[at] == 0xff && code[at + 1] == 0x25) /* jmp *slot */
			name = slot_name(plt,
					 is_i386 ? (uint32_t)operand : address + at + 6 + operand);
		else if (code[at] == 0xff && code[at + 1] == 0xa3) /* jmp *slot(%ebx) */
			name = slot_name(plt, plt->got + operand);
	}
	/* Beside .plt.sec, a stub in .plt is endbr, a push of its relocation, and a jump. */
	if (!name && size >= 9 && code[0] == 0xf3 && code[4] == 0x68)
		name = lazy_name(plt, load_le32(code + 5) / (is_i386 ? sizeof(Elf32_Rel) : 1));
	return name;
}

static void add_x86_stubs(struct plt *plt, struct bytes code, uint64_t address)
{
	/* A short stub is the jump and a two-byte nop. */
	uint32_t size = code.size >= 8 && load_le16(code.data + 6) == 0x9066 ? 8 : 16;

	for (size_t at = 0; at + size <= code.size; at += size)
		add_stub(plt, address + at, size,
			 name_x86_stub(plt, code.data + at, size, address + at));
}

/* Each is perhaps "bti c", then "adrp x16, page" and "ldr x17, [x16, offset]", and a few more. */
static void add_arm64_stubs(struct plt *plt, struct bytes code, uint64_t address)
{
	for (size_t at = 0; at + 8 <= code.size; at += 4) {
		uint32_t adrp = load_le32(code.data + at), ldr = load_le32(code.data + at + 4);

		if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
			continue;

		uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
		uint64_t page = ((address + at) >> 12) + (pages ^ BIT(20)) - BIT(20);
		bool has_bti = at && load_le32(code.data + at - 4) == 0xd503245f;
		bool has_pac = at + 16 <= code.size && load_le32(code.data + at + 12) == 0xd503219f;

		add_stub(plt, address + at - (has_bti ? 4 : 0), has_bti || has_pac ? 24 : 16,
			 slot_name(plt, (page << 12) + 8 * (ldr >> 10 & 0xfff)));
	}
}

/* Elsewhere the stubs follow a header in the order of their relocations, if the sizes agree. */
static void add_uniform_stubs(struct plt *plt, struct bytes code, uint64_t address)
{
	static const struct {
		uint16_t machine;
		uint8_t header_size, stub_size;
	} layouts[] = {
		{ EM_ARM, 20, 12 }, { EM_ARM, 32, 16 }, { EM_S390, 32, 32 }, { EM_RISCV, 32, 16 }
	};

	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
		uint32_t first = layouts[i].header_size, size = layouts[i].stub_size;

		if (layouts[i].machine != plt->file->header.e_machine ||
		    code.size != first + size * plt->lazy.count)
			continue;
		for (size_t stub = 0; stub < plt->lazy.count; stub++)
			add_stub(plt, address + first + stub * size, size, lazy_name(plt, stub));
	}
}

void plt_add_stubs(struct symtab *stubs, const struct elf_file *file, const struct symtab *symbols)
{
	struct plt plt = { .file = file, .symbols = symbols, .stubs = stubs };
	GElf_Shdr header;

	read_slots(&plt);
	for (size_t i = 0; i < ARRAY_SIZE(section_names); i++) {
		Elf_Scn *section = elf_file_section(file, section_names[i]);
		struct bytes code = elf_section_bytes(section);

		if (!gelf_getshdr(section, &header))
			continue;
		switch (file->header.e_machine) {
		case EM_X86_64:
		case EM_386: add_x86_stubs(&plt, code, header.sh_addr); break;
		case EM_AARCH64: add_arm64_stubs(&plt, code, header.sh_addr); break;
		default: add_uniform_stubs(&plt, code, header.sh_addr); break;
		}
	}
	symtab_sort(stubs);
	table_deinit(&plt.slots);
	vector_deinit(&plt.lazy);
}
