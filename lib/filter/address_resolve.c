/* Looks up the symbols of address filters. */
#include <assert.h>
#include <inttypes.h>
#include <unistd.h>

#include "lib/binary/demangle.h"
#include "lib/binary/running.h"
#include "lib/filter/address.h"

struct extent {
	uint64_t start, end;
};

/* A name may be typed as it is in the table, without its version, or demangled. */
static bool is_named(const struct symbol *symbol, const char *name, struct buffer *scratch)
{
	if (bytes_equal(symbol_unversioned_name(symbol), bytes_of_string(name)))
		return true;
	scratch->size = 0;
	return symbol->name[0] == '_' && demangle(symbol->name, scratch) &&
	       !strcmp(buffer_string(scratch), name);
}

static struct error *find_symbol(struct binary *binary, const struct address_symbol *wanted,
				 struct symbol *found)
{
	AUTO_BUFFER struct buffer scratch = {};
	const struct symtab *symbols = binary_symbols(binary);
	const struct symbol *previous = NULL;
	int count = 0;

	vector_for_each(symbol, &symbols->symbols) {
		if ((wanted->occurrence == OCCURRENCE_GLOBAL && symbol->binding != STB_GLOBAL) ||
		    (previous && previous->start == symbol->start) ||
		    !is_named(symbol, wanted->name, &scratch))
			continue;
		previous = symbol;
		if (++count == max(wanted->occurrence, 1))
			*found = *symbol;
	}
	if (!count)
		return error_new("%s has no %ssymbol '%s'", binary->name,
				 wanted->occurrence == OCCURRENCE_GLOBAL ? "global " : "",
				 wanted->name);
	if (count < wanted->occurrence || (count > 1 && wanted->occurrence == OCCURRENCE_ONLY))
		return error_new(
			"%s has %d of '%s'; choose one with #1 to #%d, or #g for the global",
			binary->name, count, wanted->name, count);
	return NULL;
}

static struct error *find_extent(struct binary *binary, const struct address_symbol *wanted,
				 struct extent *extent)
{
	struct symbol symbol = {};

	if (binary->kind == BINARY_PROGRAM && !strcmp(wanted->name, "*")) {
		*extent = (struct extent){ 0, binary_bytes(binary, 0).size };
		return NULL;
	}
	TRY(find_symbol(binary, wanted, &symbol));
	if (symbol.open_ended)
		symtab_find(binary_symbols(binary), symbol.start, &symbol);
	extent->start = symbol.start;
	if (binary->kind == BINARY_PROGRAM && !binary_offset(binary, symbol.start, &extent->start))
		return error_new("'%s' is not in the contents of %s", wanted->name, binary->name);
	extent->end = extent->start + symbol.size;
	return NULL;
}

struct error *address_filter_resolve_in(struct binary *binary, struct address_filter *filter)
{
	struct extent extent = {};

	if (filter->first.name) {
		TRY(find_extent(binary, &filter->first, &extent));
		filter->start = extent.start;
		filter->size = filter->given_size ?: extent.end - extent.start;
	}
	if (filter->last.name) {
		TRY(find_extent(binary, &filter->last, &extent));
		if (extent.end <= filter->start)
			return error_new("'%s' ends before the range starts, at %#" PRIx64,
					 filter->last.name, filter->start);
		filter->size = extent.end - filter->start;
	}
	return NULL;
}

struct error *address_open_kallsyms(const char *path, struct binary **kernel)
{
	CLEANUP(kallsyms_deinit) struct kallsyms kallsyms = {};

	TRY(kallsyms_read(&kallsyms, path));
	if (kallsyms_flaw(&kallsyms))
		return error_new("%s %s", path, kallsyms_flaw(&kallsyms));
	*kernel = binary_of_kallsyms(path, &kallsyms);
	return NULL;
}

static struct error *resolve_in_kernel(struct address_filters *filters,
				       struct address_filter *filter)
{
	const struct search_paths *paths = filters->finder.paths;

	if (!filters->kernel && paths->vmlinux)
		TRY(binary_open(&filters->finder, BINARY_KERNEL, paths->vmlinux, &filters->kernel));
	if (!filters->kernel)
		TRY(address_open_kallsyms(paths->kallsyms ?: RUNNING_KALLSYMS, &filters->kernel));
	assert(filters->kernel);
	return error_wrap(address_filter_resolve_in(filters->kernel, filter),
			  "without '@ FILE', a symbol is the kernel's");
}

static struct error *resolve_in_file(struct finder *finder, struct address_filter *filter)
{
	const char *symfs = finder->paths->symfs;
	AUTO_FREE char *in_symfs = symfs ? xasprintf("%s/%s", symfs, filter->file) : NULL;
	const char *path = in_symfs && !access(in_symfs, F_OK) ? in_symfs : filter->file;
	struct binary *binary = NULL;
	struct error *error = binary_open(finder, BINARY_PROGRAM, path, &binary);

	if (binary) {
		filter->real_path = realpath(path, NULL);
		filter->build_id = binary->file->build_id;
		error = address_filter_resolve_in(binary, filter);
	} else if (!address_filter_has_symbols(filter)) {
		error_free(TAKE(error));
	}
	binary_close(binary);
	return error;
}

struct error *address_filters_resolve(struct address_filters *filters,
				      const struct search_paths *paths)
{
	finder_init(&filters->finder, paths);
	vector_for_each(filter, &filters->all) {
		filter->given_size = filter->size;

		bool has_symbols = address_filter_has_symbols(filter);
		struct error *error = filter->file ? resolve_in_file(&filters->finder, filter) :
				      has_symbols  ? resolve_in_kernel(filters, filter) :
						     NULL;

		filter->is_left_open = error && paths->buildid_dir &&
				       (filter->file || !(paths->kallsyms || paths->vmlinux));
		if (!filter->is_left_open)
			TRY(error);
		error_free(error);
	}
	return NULL;
}
