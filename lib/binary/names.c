/*
 * What a binary says of an address. There are two questions, find_symbol() and find_frames(), and
 * each asks its sources in turn.
 */
#include "lib/golang/names.h"
#include "lib/binary/binary.h"
#include "lib/binary/demangle.h"
#include "lib/binary/module.h"
#include "lib/binary/plt.h"

/* A smaller symbol table is read sooner than the cache's file would be. */
#define COSTLY_TABLE_SIZE KIB(256)

#define LABELS_MAX 1024 /* in one function */

static size_t table_size(const struct elf_file *file, uint32_t type)
{
	return elf_section_bytes(elf_file_section_of_type(file, type)).size;
}

/* Sorts, unless the cache has the table. The names stay in the file. */
static bool load_large_table(struct binary *binary, const struct elf_file *file)
{
	struct cache *cache = &binary->finder->cache;
	AUTO_FREE char *of_file = elf_file_cache_key(file), *key = xasprintf("%s.symbols", of_file);
	CLEANUP(cache_entry_deinit) struct cache_entry entry = {};
	AUTO_BUFFER struct buffer packed = {};

	if (cache_get(cache, key, &entry) &&
	    symtab_unpack(&binary->symbols, entry.parts[0], elf_file_image(file)))
		return true;
	if (!symtab_add_elf(&binary->symbols, file, SHT_SYMTAB))
		return false;
	symtab_sort(&binary->symbols);
	symtab_pack(&binary->symbols, elf_file_image(file), &packed);
	cache_put(cache, key, (struct bytes[]){ buffer_view(&packed) }, 1);
	return true;
}

static void load_symbols(struct binary *binary)
{
	const struct elf_file *debug_file = binary_debug_file(binary);
	bool is_separate = debug_file && elf_file_section_of_type(debug_file, SHT_SYMTAB);
	const struct elf_file *file = is_separate ? debug_file : binary->file;
	size_t size = table_size(file, SHT_SYMTAB);
	bool uses_cache = binary->finder->cache.folder && size >= COSTLY_TABLE_SIZE &&
			  elf_file_is_mapped(file) && !file->is_module;
	bool is_read = uses_cache ? load_large_table(binary, file) :
				    symtab_add_elf(&binary->symbols, file, SHT_SYMTAB);

	if (!is_read && elf_file_section_of_type(file, SHT_SYMTAB))
		faults_add(&binary->faults, FAULT_DAMAGED, file->path,
			   "its symbol table is damaged");
	/* MiniDebugInfo leaves out what the dynamic table has, and so may a partial strip. */
	if (!is_read || (is_separate && debug_file->memory) ||
	    size < table_size(binary->file, SHT_DYNSYM))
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

static bool is_label(const struct symbol *symbol)
{
	return symbol->open_ended && symbol->is_untyped && symbol->binding == STB_LOCAL;
}

/* With no FDE to tell: if the function has a type, or the label its name and a dot, as in NASM. */
static bool seems_to_own(const struct symbol *function, const struct symbol *label)
{
	size_t size = strlen(function->name);

	return (!function->is_untyped && !function->is_data) ||
	       (!strncmp(label->name, function->name, size) && label->name[size] == '.');
}

/*
 * Assembly need not give its functions a type or a size, and then a label inside one looks like
 * another. This goes back to the function, and gives it a size that takes in all its labels.
 */
static void skip_labels(struct binary *binary, uint64_t vaddr, struct symbol *symbol)
{
	const struct symtab *table = &binary->symbols;
	uint64_t start = 0, end = UINT64_MAX;
	bool has_fde = binary_function_bounds(binary, vaddr, &start, &end);
	struct symbol other = *symbol;

	for (int i = 0; i < LABELS_MAX && is_label(&other) && other.start > start; i++) {
		if (!symtab_find(table, other.start - 1, &other) || other.start < start ||
		    !other.open_ended)
			break;
		if (has_fde ? other.start == start || !is_label(&other) :
			      seems_to_own(&other, symbol)) {
			*symbol = other;
			break;
		}
	}
	for (int i = 0;
	     i < LABELS_MAX && symtab_find(table, symbol->start + symbol->size, &other) &&
	     other.start == symbol->start + symbol->size && is_label(&other) &&
	     (has_fde ? other.start < end && symbol->start >= start : seems_to_own(symbol, &other));
	     i++)
		symbol->size += other.size;
}

static bool find_symbol(struct binary *binary, uint64_t vaddr, struct symbol *symbol)
{
	if (symtab_find(binary_symbols(binary), vaddr, symbol)) {
		if (symbol->open_ended)
			skip_labels(binary, vaddr, symbol);
		return true;
	}
	if (go_find_symbol(binary, vaddr, symbol))
		return true;
	if (!binary->tried.stubs && plt_holds(binary->file, vaddr)) {
		plt_add_stubs(&binary->stubs, binary->file, &binary->symbols);
		binary->tried.stubs = true;
	}
	return symtab_find(&binary->stubs, vaddr, symbol);
}

static void find_frames(struct binary *binary, uint64_t vaddr, struct debug_frames *frames)
{
	if (go_find_frames(binary, vaddr, frames))
		return;

	struct debuginfo *info = binary_debuginfo(binary);

	if (!info)
		return;

	struct debug_faults faults = debuginfo_find(info, vaddr, frames);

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

/* GNU ld cannot fold functions. The others leave their mark, which a debug file keeps. */
static bool linker_may_fold(const struct elf_file *file)
{
	struct bytes comment = elf_section_bytes(elf_file_section(file, ".comment"));

	return elf_file_section(file, ".note.gnu.gold-version") ||
	       memmem(comment.data, comment.size, "LLD ", 4) ||
	       memmem(comment.data, comment.size, "mold ", 5);
}

/* DWARF has no mangled name for what is local to a file. */
static bool is_symbol_of(const struct symbol *symbol, const char *name, bool may_demangle)
{
	AUTO_BUFFER struct buffer plain = {};

	return bytes_equal(symbol_unversioned_name(symbol), bytes_of_string(name)) ||
	       (may_demangle && demangle(symbol->name, &plain) &&
		bytes_equal(buffer_view(&plain), bytes_of_string(name)));
}

/*
 * Identical functions may share their code, and DWARF then tells of one. Its lines and inlined
 * calls must not go under the name of another. A mere alias is the same function, and keeps its
 * name.
 */
static void agree_with_dwarf(struct binary *binary, uint64_t vaddr, const char *name,
			     struct symbol *symbol)
{
	const struct symbol *aliases;
	size_t count = symtab_aliases(&binary->symbols, symbol->start, &aliases);
	const struct elf_file *file = count > 1 && binary->debuginfo ? binary_dwarf_file(binary) :
								       NULL;

	if (!file || is_symbol_of(symbol, name, false) ||
	    !(linker_may_fold(file) ||
	      debuginfo_lacks_code_of(binary->debuginfo, vaddr, symbol_unversioned_name(symbol))))
		return;
	for (size_t i = 0; i < 2 * count; i++) {
		if (!aliases[i % count].open_ended &&
		    is_symbol_of(&aliases[i % count], name, i >= count)) {
			*symbol = aliases[i % count];
			return;
		}
	}
}

bool binary_has_lines_at_hand(struct binary *binary, uint64_t offset)
{
	BINARY_ENTER(binary);
	uint64_t vaddr;

	return binary->status != BINARY_FOUND || !binary_vaddr(binary, offset, &vaddr) ||
	       binary_go_table(binary) || !binary_debuginfo(binary) ||
	       debuginfo_is_at_hand(binary->debuginfo, vaddr);
}

void binary_prepare_lines(struct binary *binary, const uint64_t *offsets, size_t count)
{
	BINARY_ENTER(binary);
	AUTO_FREE uint64_t *vaddrs = xcalloc(count, sizeof(*vaddrs));
	size_t found = 0;

	for (size_t i = 0; i < count; i++)
		found += binary_vaddr(binary, offsets[i], &vaddrs[found]);
	if (binary_debuginfo(binary))
		debuginfo_prepare(binary->debuginfo, vaddrs, found);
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

	bool has_symbol = find_symbol(binary, vaddr, &names->symbol);

	if (with_lines)
		find_frames(binary, vaddr, &names->frames);

	const char *dwarf_name = names->frames.count ? names->frames.items[0].name : NULL;

	/* With no symbol, the debug information's name will do, though its start is not known. */
	if (!has_symbol)
		names->symbol = (struct symbol){ vaddr, dwarf_name };
	else if (dwarf_name)
		agree_with_dwarf(binary, vaddr, dwarf_name, &names->symbol);
	names->symbol.start += offset - vaddr;
	return names->symbol.name ? BINARY_FOUND : BINARY_NO_NAME;
}
