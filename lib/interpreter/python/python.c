/* Recognizes CPython by what it exports, which even a stripped program or libpython does. */
#include "lib/interpreter/python/python.h"

#include "lib/base/cursor.h"
#include "lib/interpreter/interpreter.h"

/* The vaddr of a symbol that the binary defines, or 0. An embedding program may not export it. */
static uint64_t find_symbol(const struct binary *binary, const char *name)
{
	Elf_Scn *section = elf_file_section_of_type(binary->file, SHT_DYNSYM);
	Elf_Data *symbols = elf_getdata(section, NULL);
	GElf_Shdr header;
	GElf_Sym symbol;
	uint64_t value;

	for (int i = 1; gelf_getshdr(section, &header) && gelf_getsym(symbols, i, &symbol); i++) {
		if (symbol.st_shndx == SHN_UNDEF || GELF_ST_TYPE(symbol.st_info) != STT_OBJECT)
			continue;

		const char *its_name = elf_strptr(binary->file->elf, header.sh_link,
						  symbol.st_name);

		if (its_name && !strcmp(its_name, name))
			return symbol.st_value;
	}
	return elf_file_symbol(binary->file, name, &value) ? value : 0;
}

static struct bytes bytes_at(const struct binary *binary, uint64_t vaddr)
{
	uint64_t offset;

	return vaddr && binary_offset(binary, vaddr, &offset) ? binary_bytes(binary, offset) :
								(struct bytes){};
}

static bool recognize(struct binary *binary, uint64_t base, struct interpreter_layout *layout,
		      char **warning)
{
	uint64_t runtime = find_symbol(binary, "_PyRuntime");
	uint64_t code_type = runtime ? find_symbol(binary, "PyCode_Type") : 0;

	if (!code_type)
		return false;

	/* Py_Version came with 3.11. */
	struct cursor cursor = cursor_over(bytes_at(binary, find_symbol(binary, "Py_Version")), 0,
					   false);
	uint64_t version = cursor_u64(&cursor);

	if (python_find_layout(version, bytes_at(binary, runtime), &layout->python)) {
		layout->python.runtime = runtime - base;
		layout->python.code_type = code_type - base;
		return true;
	}

	AUTO_FREE char *which = version ? xasprintf("this build of Python %d.%d",
						    (uint8_t)(version >> 24),
						    (uint8_t)(version >> 16)) :
					  xasprintf("a Python before 3.%d", PYTHON_MINOR_FIRST);

	*warning = xasprintf("cannot read the calls of %s, so its stacks have only native frames; "
			     "the releases of 3.%d to 3.%d work",
			     which, PYTHON_MINOR_FIRST, PYTHON_MINOR_LAST);
	return false;
}

const struct interpreter interpreter_python = {
	.language = LANGUAGE_PYTHON,
	.recognize = recognize,
	.line_at = python_line_at,
};
