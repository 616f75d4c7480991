/* The source lines of functions, where they start in the code, and their text. */
#include "lib/probe/lines.h"

#include "lib/base/file.h"
#include "lib/probe/scan.h"

struct instance {
	Dwarf_Die die;
	const char *file;
	uint32_t line; /* of its declaration */
	uint64_t entry;
	size_t parent, next_sibling;
};

/* A function and its inlined calls, in the order of the tree. */
struct instances {
	struct instance *items;
	size_t count, capacity; /* as in a VECTOR */
};

struct line_table {
	Dwarf_Lines *rows; /* by address */
	size_t count;
};

static uint64_t row_address(Dwarf_Line *row)
{
	Dwarf_Addr address = 0;

	dwarf_lineaddr(row, &address);
	return address;
}

static struct line_table line_table_of(Dwarf_Die *function)
{
	struct line_table table = {};
	Dwarf_Die unit;

	if (!dwarf_diecu(function, &unit, NULL, NULL) ||
	    dwarf_getsrclines(&unit, &table.rows, &table.count))
		table.count = 0;
	return table;
}

static size_t first_row_from(const struct line_table *table, uint64_t address)
{
	size_t low = 0, high = table->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (row_address(dwarf_onesrcline(table->rows, middle)) < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* NULL from `end` on. */
static Dwarf_Line *row_before(const struct line_table *table, size_t index, uint64_t end)
{
	Dwarf_Line *row = index < table->count ? dwarf_onesrcline(table->rows, index) : NULL;

	return row && row_address(row) < end ? row : NULL;
}

static bool row_has(Dwarf_Line *row, int (*get)(Dwarf_Line *, bool *))
{
	bool flag;

	return !get(row, &flag) && flag;
}

static const char *producer_of(Dwarf_Die *function)
{
	Dwarf_Die unit;

	return dwarf_diecu(function, &unit, NULL, NULL) ?
		       string_attribute(&unit, DW_AT_producer) ?: "" :
		       "";
}

static bool is_by_gcc(Dwarf_Die *function)
{
	return !strncmp(producer_of(function), "GNU ", 4);
}

/* gcc names its options. LLVM names none, but describes all calls only when it optimizes. */
bool function_is_optimized(Dwarf_Die *function)
{
	const char *level = NULL;
	Dwarf_Attribute location;

	for (const char *at = producer_of(function); (at = strstr(at, " -O"));)
		level = at += 3;
	if (!strncmp(producer_of(function), "GNU AS ", 7))
		return true; /* by hand */
	if (level)
		return *level != '0';
	if (!is_by_gcc(function))
		return dwarf_hasattr(function, DW_AT_call_all_calls) ||
		       dwarf_hasattr(function, DW_AT_GNU_all_call_sites);
	die_for_each_child(die, function)
		if (dwarf_attr(&die, DW_AT_location, &location) &&
		    dwarf_whatform(&location) == DW_FORM_sec_offset)
			return true;
	return false;
}

/* LLVM marks the place. With gcc, it is the second row of the function. */
uint64_t function_body(Dwarf_Die *function)
{
	struct line_table table = line_table_of(function);
	uint64_t entry = 0, second = 0, end;
	Dwarf_Line *row;

	if (!die_entry(function, &entry) || dwarf_highpc(function, &end))
		return entry;
	for (size_t i = first_row_from(&table, entry); (row = row_before(&table, i, end)); i++) {
		if (row_has(row, dwarf_lineprologueend))
			return row_address(row);
		if (!second && row_address(row) > entry)
			second = row_address(row);
	}
	return second ?: entry;
}

static void add_instance(struct instances *instances, Dwarf_Die *die, size_t parent, int depth);

static void add_calls(struct instances *instances, Dwarf_Die *scope, size_t parent, int depth)
{
	if (depth >= DIE_NESTING_MAX)
		return;
	die_for_each_child(die, scope) {
		if (dwarf_tag(&die) == DW_TAG_inlined_subroutine)
			add_instance(instances, &die, parent, depth + 1);
		else if (die_is_scope(dwarf_tag(&die)))
			add_calls(instances, &die, parent, depth + 1);
	}
}

static void add_instance(struct instances *instances, Dwarf_Die *die, size_t parent, int depth)
{
	struct instance instance = { *die, die_file(die, DW_AT_decl_file), die_declared_line(die),
				     .parent = parent };
	size_t index = instances->count;

	if (!die_entry(die, &instance.entry))
		return;
	vector_push(instances, instance);
	add_calls(instances, die, index, depth);
	instances->items[index].next_sibling = instances->count;
}

/* With link-time optimization, units spell one path in several ways. */
static bool is_same_file(const char *a, const char *b)
{
	return a && b && !strcmp(basename(a), basename(b));
}

/*
 * Rows of a caller and of its inlined callee share addresses. So of those whose code is here, a
 * line belongs to the one that is declared last before it.
 */
static struct instance *owner_of(struct instances *instances, const struct statement *statement)
{
	struct instance *owner = NULL;

	for (size_t i = 0; i < instances->count;) {
		struct instance *instance = &instances->items[i];

		if (instance->entry != statement->address &&
		    dwarf_haspc(&instance->die, statement->address) <= 0) {
			i = instance->next_sibling;
			continue;
		}
		if (is_same_file(instance->file, statement->file) &&
		    instance->line <= statement->line && (!owner || instance->line >= owner->line))
			owner = instance;
		i++;
	}
	return owner;
}

static bool is_wanted(const struct statements *found, uint64_t line)
{
	return line && line >= found->first_line && line <= found->last_line;
}

static void add_rows(struct instances *instances, uint64_t start, uint64_t end,
		     struct statements *found)
{
	struct line_table table = line_table_of(&instances->items[0].die);
	Dwarf_Line *row;

	for (size_t i = first_row_from(&table, start); (row = row_before(&table, i, end)); i++) {
		int line, column;

		if (!row_has(row, dwarf_linebeginstatement) ||
		    row_has(row, dwarf_lineendsequence) || dwarf_lineno(row, &line) ||
		    dwarf_linecol(row, &column) || !is_wanted(found, (uint32_t)line))
			continue;

		struct statement statement = { row_address(row),
					       .file = dwarf_linesrc(row, NULL, NULL),
					       .line = (uint32_t)line, .column = (uint32_t)column };
		struct instance *owner = owner_of(instances, &statement);

		if (!owner)
			continue;
		statement.instance = owner->die;
		vector_push(found, statement);
	}
}

/* A declaration and an inlined call may have no row, and stand in for one with the last column. */
static void add_entries(struct instances *instances, struct statements *found)
{
	vector_for_each(instance, instances) {
		const char *call_file = die_file(&instance->die, DW_AT_call_file);
		Dwarf_Word line;

		if (die_is_split_part(&instance->die))
			continue;
		if (instance->file && is_wanted(found, instance->line))
			vector_push(found, (struct statement){ instance->entry, instance->die,
							       instance->file, instance->line, 0 });
		if (call_file && number_attribute(&instance->die, DW_AT_call_line, &line) &&
		    is_wanted(found, line))
			vector_push(found,
				    (struct statement){ instance->entry,
							instances->items[instance->parent].die,
							call_file, (uint32_t)line, UINT32_MAX });
	}
}

static int by_line(const struct statement *left, const struct statement *right)
{
	return compare(left->instance.addr, right->instance.addr) ?:
								    compare(left->line, right->line);
}

static int by_line_and_address(const void *a, const void *b)
{
	const struct statement *left = a, *right = b;

	return by_line(left, right) ?: compare(left->address, right->address);
}

static int by_line_and_column(const void *a, const void *b)
{
	const struct statement *left = a, *right = b;

	return by_line(left, right)			    ?:
		       compare(left->column, right->column) ?:
							      compare(left->address, right->address);
}

/*
 * A line is probed where it begins, so that a run through it is one hit. Only optimizing gcc marks
 * exactly the starts of statements, and there each copy of the line's first statement counts.
 */
void function_statements(Dwarf_Die *function, struct statements *found)
{
	bool has_copies = is_by_gcc(function) && function_is_optimized(function);
	struct instances instances = {};
	Dwarf_Addr base, start, end;
	size_t kept = 0;

	found->count = 0;
	add_instance(&instances, function, 0, 0);
	for (ptrdiff_t at = 0;
	     instances.count && (at = dwarf_ranges(function, at, &base, &start, &end)) > 0;)
		add_rows(&instances, start, end, found);
	add_entries(&instances, found);
	vector_deinit(&instances);

	vector_sort(found, has_copies ? by_line_and_column : by_line_and_address);
	vector_for_each(statement, found) {
		const struct statement *last = kept ? &found->items[kept - 1] : NULL;

		if (!last || by_line(last, statement) ||
		    (has_copies && last->column == statement->column &&
		     last->column != UINT32_MAX && last->address != statement->address))
			found->items[kept++] = *statement;
	}
	found->count = kept;
}

const char *source_path(struct image *image, Dwarf_Die *die, const char *file)
{
	Dwarf_Die origin = die_origin(die), unit;
	const char *folder = *file != '/' && dwarf_diecu(&origin, &unit, NULL, NULL) ?
				     string_attribute(&unit, DW_AT_comp_dir) :
				     NULL;

	return folder && *folder == '/' ? keep_printf(&image->arena, "%s/%s", folder, file) : file;
}

struct error *source_read(const struct image *image, const char *path, struct buffer *text)
{
	/* The tree that it was built in may have been anywhere, so shorter tails are tried too. */
	for (const char *tail = path; image->source_dir && tail; tail = strchr(tail + 1, '/')) {
		AUTO_FREE char *moved = xasprintf("%s/%s", image->source_dir, tail);
		AUTO_CLOSE int fd = file_open_regular(moved);

		if (fd >= 0)
			return file_read_fd(fd, text);
	}

	AUTO_CLOSE int fd = file_open_regular(path);

	return fd < 0 ? error_errno("cannot read the source (say where it is with --source): %s",
				    path) :
			file_read_fd(fd, text);
}
