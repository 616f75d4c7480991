/* All that one binary and its debug files say of an address. */
#include "lib/symbol/binary_names.h"

#include "lib/symbol/plt.h"

void binary_names_deinit(struct binary_names *names)
{
	symtab_deinit(&names->symbols);
	symtab_deinit(&names->stubs);
	debuginfo_destroy(names->debuginfo);
}

static void load_symbols(struct binary_names *names, struct binaries *binaries,
			 struct binary *binary)
{
	const struct elf_file *debug_file = binary_debug_file(binaries, binary);
	bool is_separate = debug_file && elf_file_section_of_type(debug_file, SHT_SYMTAB);
	const struct elf_file *file = is_separate ? debug_file : binary->file;
	bool is_whole = symtab_add_elf(&names->symbols, file, SHT_SYMTAB);

	if (!is_whole && elf_file_section_of_type(file, SHT_SYMTAB))
		notices_raise(&binaries->model->notices, NOTICE_DAMAGED_BINARY, file->path,
			      "its symbol table is damaged");
	/* MiniDebugInfo leaves out what the dynamic table has. */
	if (!is_whole || (is_separate && debug_file->memory))
		symtab_add_elf(&names->symbols, binary->file, SHT_DYNSYM);
	symtab_sort(&names->symbols);
}

bool binary_names_symbol(struct binary_names *names, struct binaries *binaries,
			 struct binary *binary, uint64_t vaddr, struct symbol *symbol)
{
	if (!names->has_symbols)
		load_symbols(names, binaries, binary);
	names->has_symbols = true;
	if (symtab_find(&names->symbols, vaddr, symbol))
		return true;
	if (!names->has_stubs && plt_holds(binary->file, vaddr)) {
		plt_add_stubs(&names->stubs, binary->file, &names->symbols);
		names->has_stubs = true;
	}
	return symtab_find(&names->stubs, vaddr, symbol);
}

void binary_names_frames(struct binary_names *names, struct binaries *binaries,
			 struct binary *binary, uint64_t vaddr, struct debug_frames *frames)
{
	struct notices *notices = &binaries->model->notices;

	if (!names->has_debuginfo) {
		Dwarf *dwarf = binary_dwarf(binaries, binary);

		names->debuginfo = dwarf ? debuginfo_create(dwarf) : NULL;
		names->has_debuginfo = true;
	}
	frames->count = 0;
	if (!names->debuginfo)
		return;
	debuginfo_find(names->debuginfo, vaddr, frames);

	struct debug_faults faults = debuginfo_take_faults(names->debuginfo);

	if (faults.damaged)
		notices_raise(notices, NOTICE_DAMAGED_BINARY,
			      binary_dwarf_file(binaries, binary)->path,
			      "its DWARF is damaged, so lines and inlined calls are missing");
	if (faults.lost_split_file)
		notices_raise(
			notices, NOTICE_MISSING_BINARY, binary->name,
			"its split DWARF file %s is gone or of another build, so inlined calls "
			"are missing; put it beside the binary",
			faults.lost_split_file);
}
