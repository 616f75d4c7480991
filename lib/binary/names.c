/*
 * What a binary says of an address. There are two questions, find_symbol() and find_frames(), and
 * each asks its sources in turn.
 */
#include "lib/binary/binary.h"
#include "lib/binary/module.h"
#include "lib/binary/plt.h"

static size_t table_size(const struct elf_file *file, uint32_t type)
{
	return elf_section_bytes(elf_file_section_of_type(file, type)).size;
}

static void load_symbols(struct binary *binary)
{
	const struct elf_file *debug_file = binary_debug_file(binary);
	bool is_separate = debug_file && elf_file_section_of_type(debug_file, SHT_SYMTAB);
	const struct elf_file *file = is_separate ? debug_file : binary->file;
	bool is_read = symtab_add_elf(&binary->symbols, file, SHT_SYMTAB);

	if (!is_read && elf_file_section_of_type(file, SHT_SYMTAB))
		faults_add(&binary->faults, FAULT_DAMAGED, file->path,
			   "its symbol table is damaged");
	/* MiniDebugInfo leaves out what the dynamic table has, and so may a partial strip. */
	if (!is_read || (is_separate && debug_file->memory) ||
	    table_size(file, SHT_SYMTAB) < table_size(binary->file, SHT_DYNSYM))
		symtab_add_elf(&binary->symbols, binary->file, SHT_DYNSYM);
	symtab_sort(&binary->symbols);
}

const struct symtab *binary_symbols(struct binary *binary)
{
	BINARY_ENTER(binary);

	if (!binary->file)
		return &binary->kallsyms.table;
	if (!binary->tried.symbols && binary->status == BINARY_FOUND)
		load_symbols(binary);
	binary->tried.symbols = true;
	return &binary->symbols;
}

struct debuginfo *binary_debuginfo(struct binary *binary)
{
	BINARY_ENTER(binary);

	Dwarf *dwarf = binary->tried.debuginfo ? NULL : binary_dwarf(binary, DWARF_LINES);

	if (dwarf)
		binary->debuginfo = debuginfo_create(dwarf);
	binary->tried.debuginfo = true;
	return binary->debuginfo;
}

static bool find_symbol(struct binary *binary, uint64_t vaddr, struct symbol *symbol)
{
	if (symtab_find(binary_symbols(binary), vaddr, symbol))
		return true;
	if (!binary->tried.stubs && plt_holds(binary->file, vaddr)) {
		plt_add_stubs(&binary->stubs, binary->file, &binary->symbols);
		binary->tried.stubs = true;
	}
	return symtab_find(&binary->stubs, vaddr, symbol);
}

static void find_frames(struct binary *binary, uint64_t vaddr, struct debug_frames *frames)
{
	struct debuginfo *info = binary_debuginfo(binary);

	if (!info)
		return;
	debuginfo_find(info, vaddr, frames);

	struct debug_faults faults = debuginfo_take_faults(info);

	if (faults.damaged)
		faults_add(&binary->faults, FAULT_DAMAGED,
			   (binary_dwarf_file(binary) ?: binary->file)->path,
			   "its DWARF is damaged, so lines and inlined calls are missing");
	if (faults.lost_split_file)
		faults_add(&binary->faults, FAULT_MISSING, binary->name,
			   "its split DWARF file %s is gone or of another build, so inlined calls "
			   "are missing; put it beside the binary",
			   faults.lost_split_file);
}

enum binary_status binary_name(struct binary *binary, uint64_t offset, bool with_lines,
			       struct binary_names *names)
{
	BINARY_ENTER(binary);
	uint64_t vaddr;

	*names = (struct binary_names){ .frames = names->frames };
	names->frames.count = 0;
	if (binary->status != BINARY_FOUND)
		return binary->status;
	if (!binary_vaddr(binary, offset, &vaddr))
		return BINARY_NO_NAME;
	names->has_vaddr = true;
	names->vaddr = vaddr - (binary->file->is_module ? MODULE_BASE : 0);
	if (find_symbol(binary, vaddr, &names->symbol))
		names->symbol.start += offset - vaddr;
	if (with_lines)
		find_frames(binary, vaddr, &names->frames);
	/* With no symbol, the debug information's name will do, though its start is not known. */
	if (!names->symbol.name && names->frames.count)
		names->symbol = (struct symbol){ offset, names->frames.items[0].name };
	return names->symbol.name ? BINARY_FOUND : BINARY_NO_NAME;
}
