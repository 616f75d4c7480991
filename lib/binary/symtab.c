/* Symbols sorted by address. */
#include "lib/binary/symtab.h"

#include <assert.h>

#include "lib/base/sort.h"
#include "lib/binary/dynamic.h"

/* How many symbols may lie inside a function without hiding it. */
#define NESTED_MAX 32

void symtab_deinit(struct symtab *table)
{
	vector_deinit(&table->symbols);
}

static bool names_an_address(const GElf_Sym *symbol)
{
	int type = GELF_ST_TYPE(symbol->st_info), visibility = GELF_ST_VISIBILITY(symbol->st_other);

	if (!symbol->st_name || symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS)
		return false;
	if (type == STT_NOTYPE)
		return visibility != STV_HIDDEN && visibility != STV_INTERNAL;
	return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT;
}

/* What is left of its section after a symbol that has no size; 0 for one that is no use. */
static uint64_t room_after(const struct elf_file *file, const GElf_Sym *symbol, const char *name)
{
	GElf_Shdr section;

	/* Names in $ mark code and data for Arm's and RISC-V's disassemblers. */
	if (name[0] == '$' || !gelf_getshdr(elf_getscn(file->elf, symbol->st_shndx), &section) ||
	    !(section.sh_flags & SHF_ALLOC) ||
	    symbol->st_value - section.sh_addr >= section.sh_size)
		return 0;
	return section.sh_addr + section.sh_size - symbol->st_value;
}

/* Turns a symbol's value into its address, if it has one. */
static bool resolve_value(const struct elf_file *file, GElf_Sym *symbol)
{
	GElf_Shdr section;

	if (file->header.e_machine == EM_ARM && GELF_ST_TYPE(symbol->st_info) == STT_FUNC)
		symbol->st_value &= ~BIT(0); /* which marks Thumb code */
	if (!file->is_module)
		return true;
	if (!gelf_getshdr(elf_getscn(file->elf, symbol->st_shndx), &section))
		return false;
	symbol->st_value += section.sh_addr;
	return section.sh_addr;
}

static Elf_Data *find_entries(const struct elf_file *file, uint32_t section_type,
			      struct bytes *names)
{
	Elf_Scn *section = elf_file_section_of_type(file, section_type);
	GElf_Shdr header;

	if (!gelf_getshdr(section, &header))
		return section_type == SHT_DYNSYM ? dynamic_symbols(file, names) : NULL;
	*names = elf_section_bytes(elf_getscn(file->elf, header.sh_link));
	return elf_getdata(section, NULL);
}

bool symtab_add_elf(struct symtab *table, const struct elf_file *file, uint32_t section_type)
{
	struct bytes names = {};
	Elf_Data *entries = file ? find_entries(file, section_type, &names) : NULL;
	GElf_Sym entry;

	if (!entries || !names.size || names.data[names.size - 1])
		return false;
	vector_reserve(&table->symbols, table->symbols.count + entries->d_size / sizeof(Elf32_Sym));
	for (int i = 0; gelf_getsym(entries, i, &entry); i++) {
		if (!names_an_address(&entry) || entry.st_name >= names.size)
			continue;

		const char *name = (const char *)names.data + entry.st_name;

		if (!resolve_value(file, &entry))
			continue;

		int type = GELF_ST_TYPE(entry.st_info);
		uint64_t size = entry.st_size ? entry.st_size : room_after(file, &entry, name);

		if (size)
			vector_push(&table->symbols,
				    (struct symbol){ .start = entry.st_value,
						     .name = name,
						     .size = (uint32_t)min(size, UINT32_MAX),
						     .binding = GELF_ST_BIND(entry.st_info),
						     .open_ended = !entry.st_size,
						     .is_data = type == STT_OBJECT,
						     .is_untyped = type == STT_NOTYPE,
						     .is_indirect = type == STT_GNU_IFUNC });
	}
	return true;
}

void symtab_sort(struct symtab *table)
{
	vector_sort_by_start(&table->symbols);
}

/* Between aliases we choose as perf does, so that both tools print the same names. */
static bool is_better(const struct symbol *later, const struct symbol *earlier)
{
	if (later->open_ended != earlier->open_ended)
		return earlier->open_ended;
	if (later->last_alias_wins)
		return true;
	if ((later->binding == STB_WEAK) != (earlier->binding == STB_WEAK))
		return earlier->binding == STB_WEAK;
	if ((later->binding == STB_GLOBAL) != (earlier->binding == STB_GLOBAL))
		return later->binding == STB_GLOBAL;
	if (strspn(later->name, "_") != strspn(earlier->name, "_"))
		return strspn(later->name, "_") < strspn(earlier->name, "_");
	return strlen(later->name) > strlen(earlier->name);
}

bool symtab_find(const struct symtab *table, uint64_t address, struct symbol *found)
{
	const struct symbol *symbols = table->symbols.items, *best = NULL;
	size_t end = vector_count_up_to(&table->symbols, .start, address);

	for (size_t i = end;
	     i-- && (end - i <= NESTED_MAX || symbols[i].start == symbols[end - 1].start);) {
		const struct symbol *symbol = &symbols[i];

		if (best && !best->open_ended && symbol->start != best->start)
			break;
		if (address - symbol->start >= symbol->size ||
		    (symbol->open_ended && symbol->start != symbols[end - 1].start))
			continue;
		if (!best || !is_better(best, symbol))
			best = symbol;
	}
	if (!best)
		return false;
	*found = *best;
	if (best->open_ended && end < table->symbols.count)
		found->size = (uint32_t)min(best->size, symbols[end].start - best->start);
	return true;
}

bool symtab_address_of(const struct symtab *table, const char *name, uint64_t *address)
{
	vector_for_each(symbol, &table->symbols) {
		if (!strcmp(symbol->name, name)) {
			*address = symbol->start;
			return true;
		}
	}
	return false;
}

size_t symtab_aliases(const struct symtab *table, uint64_t address, const struct symbol **first)
{
	size_t end = vector_count_up_to(&table->symbols, .start, address), start = end;

	while (start && table->symbols.items[start - 1].start == address)
		start--;
	*first = start < end ? &table->symbols.items[start] : NULL;
	return end - start;
}

/* A packed symbol has the offset of its name in place of the pointer. */
void symtab_pack(const struct symtab *table, struct bytes text, struct buffer *packed)
{
	vector_for_each(symbol, &table->symbols) {
		struct symbol copy = *symbol;

		copy.name = (const char *)((uintptr_t)symbol->name - (uintptr_t)text.data);
		assert((uintptr_t)copy.name < text.size);
		buffer_put(packed, &copy, sizeof(copy));
	}
}

bool symtab_unpack(struct symtab *table, struct bytes packed, struct bytes text)
{
	const struct symbol *symbols = (const void *)packed.data;
	const uint8_t *last_end = text.size ? memrchr(text.data, '\0', text.size) : NULL;
	size_t count = packed.size / sizeof(*symbols);

	if (!last_end)
		return false;
	vector_reserve(&table->symbols, count);
	for (size_t i = 0; i < count; i++) {
		uintptr_t offset = (uintptr_t)symbols[i].name;

		if (!offset || offset > (uintptr_t)(last_end - text.data))
			return false;
		table->symbols.items[i] = symbols[i];
		table->symbols.items[i].name = (const char *)text.data + offset;
	}
	table->symbols.count = count;
	return true;
}
