/* Looks up the symbols of address filters. */
#include <inttypes.h>
#include <unistd.h>

#include "lib/filter/address.h"
#include "lib/object/find.h"
#include "lib/symbol/demangle.h"

struct extent {
	uint64_t start, end;
};

/* Where a filter's symbols are looked up. */
struct haystack {
	const char *name;
	const struct symtab *symbols;
	const struct elf_file *file; /* NULL for the kernel, whose addresses are used as they are */
};

/* A name may be typed as it is in the table, without its version, or demangled. */
static bool is_named(const struct symbol *symbol, const char *name, struct buffer *scratch)
{
	if (bytes_equal(bytes_of(symbol->name, strcspn(symbol->name, "@")), bytes_of_string(name)))
		return true;
	scratch->size = 0;
	return symbol->name[0] == '_' && demangle(symbol->name, scratch) &&
	       !strcmp(buffer_string(scratch), name);
}

static struct error *find_symbol(const struct haystack *haystack,
				 const struct address_symbol *wanted, struct symbol *found)
{
	AUTO_BUFFER struct buffer scratch = {};
	const struct symbol *previous = NULL;
	int count = 0;

	vector_for_each(symbol, &haystack->symbols->symbols) {
		if ((wanted->occurrence == OCCURRENCE_GLOBAL && symbol->binding != STB_GLOBAL) ||
		    (previous && previous->start == symbol->start) ||
		    !is_named(symbol, wanted->name, &scratch))
			continue;
		previous = symbol;
		if (++count == max(wanted->occurrence, 1))
			*found = *symbol;
	}
	if (!count)
		return error_new("%s has no %ssymbol '%s'", haystack->name,
				 wanted->occurrence == OCCURRENCE_GLOBAL ? "global " : "",
				 wanted->name);
	if (count < wanted->occurrence || (count > 1 && wanted->occurrence == OCCURRENCE_ONLY))
		return error_new(
			"%s has %d of '%s'; choose one with #1 to #%d, or #g for the global",
			haystack->name, count, wanted->name, count);
	return NULL;
}

static bool file_offset(const struct elf_file *file, uint64_t vaddr, uint64_t *offset)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && vaddr - segment.p_vaddr < segment.p_filesz) {
			*offset = vaddr - segment.p_vaddr + segment.p_offset;
			return true;
		}
	}
	return false;
}

static struct error *find_extent(const struct haystack *haystack,
				 const struct address_symbol *wanted, struct extent *extent)
{
	struct symbol symbol = {};

	if (haystack->file && !strcmp(wanted->name, "*")) {
		size_t size = 0;

		elf_rawfile(haystack->file->elf, &size);
		*extent = (struct extent){ 0, size };
		return NULL;
	}
	TRY(find_symbol(haystack, wanted, &symbol));
	if (symbol.open_ended)
		symtab_find(haystack->symbols, symbol.start, &symbol);
	extent->start = symbol.start;
	if (haystack->file && !file_offset(haystack->file, symbol.start, &extent->start))
		return error_new("'%s' is not in the contents of %s", wanted->name, haystack->name);
	extent->end = extent->start + symbol.size;
	return NULL;
}

static struct error *resolve_in(const struct haystack *haystack, struct address_filter *filter)
{
	struct extent extent = {};

	if (filter->first.name) {
		TRY(find_extent(haystack, &filter->first, &extent));
		filter->start = extent.start;
		filter->size = filter->size ?: extent.end - extent.start;
	}
	if (filter->last.name) {
		TRY(find_extent(haystack, &filter->last, &extent));
		if (extent.end <= filter->start)
			return error_new("'%s' ends before the range starts, at %#" PRIx64,
					 filter->last.name, filter->start);
		filter->size = extent.end - filter->start;
	}
	return NULL;
}

static struct error *resolve_in_kernel(struct address_filters *filters,
				       struct address_filter *filter,
				       const struct search_paths *paths)
{
	struct symtab *symbols = &filters->kernel.table;
	const char *path = paths->vmlinux ?: paths->kallsyms ?: "/proc/kallsyms";

	if (!symbols->symbols.count && paths->vmlinux) {
		filters->vmlinux = elf_file_open(path);
		if (!filters->vmlinux)
			return error_errno("%s", path);
		symtab_add_elf(symbols, filters->vmlinux, SHT_SYMTAB);
		symtab_sort(symbols);
	} else if (!symbols->symbols.count) {
		TRY(kallsyms_read(&filters->kernel, path));
	}
	return error_wrap(resolve_in(&(struct haystack){ path, symbols, NULL }, filter),
			  "without '@ FILE', a symbol is the kernel's");
}

static struct error *resolve_in_file(struct address_filter *filter,
				     const struct search_paths *paths)
{
	bool has_symbols = filter->first.name || filter->last.name;
	AUTO_FREE char *in_symfs = paths->symfs ? xasprintf("%s/%s", paths->symfs, filter->file) :
						  NULL;
	const char *path = in_symfs && !access(in_symfs, F_OK) ? in_symfs : filter->file;
	struct elf_file *file = elf_file_open(path);

	if (!file)
		return has_symbols ? error_errno("%s", path) : NULL;
	filter->real_path = realpath(path, NULL);
	filter->build_id = file->build_id;

	struct elf_file *debug_file = has_symbols ? find_debug_file(paths, file) : NULL;
	struct symtab symbols = {};

	if (!symtab_add_elf(&symbols, debug_file, SHT_SYMTAB) &&
	    !symtab_add_elf(&symbols, file, SHT_SYMTAB))
		symtab_add_elf(&symbols, file, SHT_DYNSYM);
	symtab_sort(&symbols);

	struct error *error = resolve_in(&(struct haystack){ path, &symbols, file }, filter);

	symtab_deinit(&symbols);
	elf_file_close(debug_file);
	elf_file_close(file);
	return error;
}

struct error *address_filters_resolve(struct address_filters *filters,
				      const struct search_paths *paths)
{
	vector_for_each(filter, &filters->all) {
		if (filter->file)
			TRY(resolve_in_file(filter, paths));
		else if (filter->first.name || filter->last.name)
			TRY(resolve_in_kernel(filters, filter, paths));
	}
	return NULL;
}
