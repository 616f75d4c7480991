/*
 * The table has a section of its own only in some kinds of build, and does not say where the code
 * or the trees of inlined calls are. The runtime's "moduledata" does, and starts with a pointer to
 * the table. So this searches the file's segments for the one, and then for the other.
 */
#include "lib/golang/find.h"

#include "lib/base/cursor.h"

/* The words of moduledata. Releases add members between `text` and the function data. */
enum {
	MODULE_TABLE,
	MODULE_NAMES,
	MODULE_LAST_ADDRESS = 21,
	MODULE_TEXT,
	MODULE_FUNCTION_DATA_FIRST = 38,
	MODULE_WORDS = 48,
};

/* A file that has more things that look like a table, or like a pointer to it, has none. */
#define CANDIDATES_MAX 64

struct search {
	const struct elf_file *file;
	unsigned int word_size;
	bool big_endian;
	struct bytes relocations; /* Elf64_Rela: some linkers put a pointer's value only there */
	unsigned int candidates;

	struct go_table table;
	uint64_t table_vaddr, names_vaddr;
};

struct relocation {
	uint64_t vaddr, value;
};

static uint64_t take_word(const struct search *search, struct cursor *cursor)
{
	return search->word_size == 8 ? cursor_u64(cursor) : cursor_u32(cursor);
}

static struct cursor cursor_at(const struct search *search, uint64_t vaddr, uint64_t size)
{
	struct bytes bytes = elf_file_loaded_at(search->file, vaddr);

	return cursor_over(bytes_of(bytes.data, min(bytes.size, size)), 0, search->big_endian);
}

static struct bytes find_relocations(const struct search *search)
{
	uint64_t vaddr = 0, size = 0;
	GElf_Phdr header;

	if (search->word_size != 8 || !elf_file_segment(search->file, PT_DYNAMIC, &header))
		return (struct bytes){};
	for (struct cursor tags = cursor_at(search, header.p_vaddr, header.p_filesz);
	     cursor_left(&tags);) {
		uint64_t tag = cursor_u64(&tags), value = cursor_u64(&tags);

		vaddr = tag == DT_RELA ? value : vaddr;
		size = tag == DT_RELASZ ? value : size;
	}

	struct cursor all = cursor_at(search, vaddr, size);

	return cursor_rest(&all);
}

/* The next one that refers to no symbol. */
static bool take_relocation(struct cursor *cursor, struct relocation *relocation)
{
	while (cursor_left(cursor) >= sizeof(Elf64_Rela)) {
		relocation->vaddr = cursor_u64(cursor);

		uint64_t info = cursor_u64(cursor);

		relocation->value = cursor_u64(cursor);
		if (!ELF64_R_SYM(info))
			return true;
	}
	return false;
}

static bool try_module(struct search *search, uint64_t vaddr)
{
	struct cursor relocations = cursor_over(search->relocations, 0, search->big_endian);
	struct cursor module = cursor_at(search, vaddr, UINT64_MAX);
	struct go_table *table = &search->table;
	struct relocation relocation;
	uint64_t words[MODULE_WORDS];

	if (++search->candidates > CANDIDATES_MAX)
		return false;
	for (size_t i = 0; i < MODULE_WORDS; i++)
		words[i] = take_word(search, &module);
	while (take_relocation(&relocations, &relocation))
		if (relocation.vaddr - vaddr < sizeof(words))
			words[(relocation.vaddr - vaddr) / sizeof(*words)] = relocation.value;

	/* The second fails if the linker has split the code, and put stubs of its own between. */
	table->text = words[MODULE_TEXT];
	if (words[MODULE_NAMES] != search->names_vaddr ||
	    words[MODULE_LAST_ADDRESS] !=
		    table->text + go_function_offset(table, table->function_count))
		return false;
	for (size_t i = MODULE_FUNCTION_DATA_FIRST; i < MODULE_WORDS; i++) {
		table->function_data = elf_file_loaded_at(search->file, words[i]);
		if (go_table_fits_function_data(table))
			return true;
	}
	table->function_data = (struct bytes){};
	return true;
}

static bool find_module(struct search *search)
{
	struct cursor relocations = cursor_over(search->relocations, 0, search->big_endian);
	struct relocation relocation;
	GElf_Phdr header;

	while (take_relocation(&relocations, &relocation))
		if (relocation.value == search->table_vaddr && try_module(search, relocation.vaddr))
			return true;
	for (int i = 0; gelf_getphdr(search->file->elf, i, &header); i++) {
		if (header.p_type != PT_LOAD || !(header.p_flags & PF_W))
			continue;

		uint64_t vaddr = header.p_vaddr + -header.p_vaddr % search->word_size;

		for (struct cursor data = cursor_at(search, vaddr, UINT64_MAX); cursor_left(&data);
		     vaddr += search->word_size)
			if (take_word(search, &data) == search->table_vaddr &&
			    try_module(search, vaddr))
				return true;
	}
	return false;
}

static bool find_table_from(struct search *search, uint64_t vaddr)
{
	struct bytes bytes = elf_file_loaded_at(search->file, vaddr);

	for (size_t at = -vaddr % search->word_size; at + sizeof(uint32_t) <= bytes.size;
	     at += search->word_size) {
		struct bytes rest = bytes_of(bytes.data + at, bytes.size - at);

		/* Every magic number has this byte, in either order. */
		if (rest.data[1] != 0xff ||
		    !go_table_init(&search->table, rest, search->big_endian))
			continue;
		if (++search->candidates > CANDIDATES_MAX)
			break;
		search->table_vaddr = vaddr + at;
		search->names_vaddr = vaddr + (uint64_t)(search->table.names.data - bytes.data);
		if (find_module(search))
			return true;
	}
	return false;
}

static bool find_table(struct search *search)
{
	Elf_Scn *own = elf_file_section(search->file, ".gopclntab") ?:
			       elf_file_section(search->file, ".data.rel.ro.gopclntab");
	GElf_Shdr section;
	GElf_Phdr segment;

	if (gelf_getshdr(own, &section))
		return find_table_from(search, section.sh_addr);
	for (int i = 0; gelf_getphdr(search->file->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && find_table_from(search, segment.p_vaddr))
			return true;
	return false;
}

struct go_table *go_table_find(const struct elf_file *file, struct faults *faults)
{
	bool is_go = elf_file_section(file, ".go.buildinfo") ||
		     elf_file_section(file, ".gopclntab");
	struct search search = { file, file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4,
				 elf_file_is_big_endian(file) };

	if (!is_go && elf_nextscn(file->elf, NULL))
		return NULL;
	search.relocations = find_relocations(&search);
	if (find_table(&search))
		return memcpy(xnew(struct go_table), &search.table, sizeof(search.table));
	if (is_go && !elf_file_has_dwarf(file))
		faults_add(faults,
			   elf_file_section_of_type(file, SHT_SYMTAB) ? FAULT_DOUBT : FAULT_DAMAGED,
			   file->path,
			   "its Go function table is damaged, or of a release before 1.18 or one "
			   "that is too new; build it without -ldflags='-s -w'");
	return NULL;
}
