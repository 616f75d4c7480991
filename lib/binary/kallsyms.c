/* The kernel's symbols, in the format of /proc/kallsyms. */
#include "lib/binary/kallsyms.h"

#include <ctype.h>
#include <stdio.h>
#include <zlib.h>

#include "lib/base/text.h"
#include "lib/binary/running.h"

/* A symbol has no size, so this bounds the last one before a gap. */
#define SYMBOL_SIZE_MAX MIB(1)

#define FILE_SIZE_MAX MIB(256)
#define HAS_MODULE '\t'

void kallsyms_deinit(struct kallsyms *kallsyms)
{
	symtab_deinit(&kallsyms->table);
	buffer_deinit(&kallsyms->text);
	cache_entry_deinit(&kallsyms->cached);
}

/* A line is "ADDRESS TYPE NAME", and then perhaps a tab and "[MODULE]". It is changed in place. */
static bool parse_line(struct bytes line, struct symbol *symbol)
{
	uint64_t address;

	if (!text_take_hex(&line, &address))
		return false;
	line = text_trim(line);
	if (line.size < 3 || !isblank(line.data[1]))
		return false;

	int type = line.data[0], kind = tolower(type);
	struct bytes rest = text_trim(bytes_of(line.data + 2, line.size - 2));
	char *name = (char *)rest.data;

	if (kind != 't' && kind != 'w' && kind != 'd' && kind != 'b')
		return false;

	name[rest.size] = '\0';

	size_t size = strcspn(name, " \t");

	/* A mark before the name says whether a module's follows it. */
	name[-1] = name[size] ? HAS_MODULE : ' ';
	name[size] = '\0';
	*symbol = (struct symbol){ .start = address,
				   .name = name,
				   .size = SYMBOL_SIZE_MAX,
				   .binding = kind == 'w'  ? STB_WEAK :
					      kind == type ? STB_LOCAL :
							     STB_GLOBAL,
				   .open_ended = true,
				   .last_alias_wins = true,
				   .is_data = kind == 'd' || kind == 'b' };
	return size && name[0] != '$';
}

void kallsyms_parse(struct kallsyms *kallsyms)
{
	buffer_string(&kallsyms->text); /* makes room for the last name's NUL */

	struct bytes text = text_skip_bom(buffer_view(&kallsyms->text)), line;
	typeof(kallsyms->table.symbols) *symbols = &kallsyms->table.symbols;
	struct symbol symbol;
	bool has_addresses = false, has_start = false, has_end = false;

	while (text_next_line(&text, &line)) {
		if (!parse_line(line, &symbol) || (has_addresses && !symbol.start))
			continue;
		if (symbol.start && !has_addresses)
			symbols->count = 0;
		has_addresses |= !!symbol.start;
		symbol.start = symbol.start ?: (symbols->count + 1) * SYMBOL_SIZE_MAX;
		vector_push(symbols, symbol);
		has_start = has_start || !strcmp(symbol.name, "_stext");
		has_end = has_end || !strcmp(symbol.name, "_etext");
	}
	kallsyms->hides_addresses = symbols->count && !has_addresses;
	kallsyms->is_cut = has_start && !has_end;
	/* Nothing says then where the last symbol ends. */
	if (kallsyms->is_cut && symbols->count)
		vector_last(symbols).size = 1;
	symtab_sort(&kallsyms->table);
}

struct error *kallsyms_read(struct kallsyms *kallsyms, const char *path)
{
	gzFile file = gzopen(path, "rbe");
	struct buffer *text = &kallsyms->text;
	int size, failure;

	if (!file)
		return error_errno("%s", path);
	while (text->size <= FILE_SIZE_MAX &&
	       (size = gzread(file, buffer_reserve(text, KIB(64)), KIB(64))) > 0)
		text->size += (size_t)size;

	const char *cause = gzerror(file, &failure); /* which starts with the path */
	struct error *error = failure ? error_new("%s", cause) : NULL;

	gzclose(file);
	if (!error && text->size > FILE_SIZE_MAX)
		error = error_new("%s: larger than %zu MiB", path, FILE_SIZE_MAX / MIB(1));
	if (!error)
		kallsyms_parse(kallsyms);
	return error;
}

const char *kallsyms_flaw(const struct kallsyms *kallsyms)
{
	if (kallsyms->hides_addresses)
		return "shows no addresses; see kernel.kptr_restrict, or have root make a copy";
	if (kallsyms->table.symbols.count)
		return NULL;
	return kallsyms->text.size ? "is not in the format of " RUNNING_KALLSYMS :
				     "is empty; copy " RUNNING_KALLSYMS " with cat";
}

bool kallsyms_is_lasting(const struct symbol *symbol)
{
	return !kallsyms_module(symbol).size && symbol->size < SYMBOL_SIZE_MAX;
}

bool kallsyms_address_of(const struct kallsyms *kallsyms, const char *name, uint64_t *address)
{
	return !kallsyms->hides_addresses && symtab_address_of(&kallsyms->table, name, address);
}

uint64_t kallsyms_running_address(const char *name)
{
	FILE *file = fopen(RUNNING_KALLSYMS, "re");
	struct symbol symbol;
	bool found = false;

	if (!file)
		return 0;
	for (char line[1024]; !found && fgets(line, sizeof(line), file);)
		found = parse_line(bytes_of_string(line), &symbol) && !strcmp(symbol.name, name);
	fclose(file);
	return found ? symbol.start : 0;
}

void kallsyms_keep_functions(struct kallsyms *kallsyms, const char *module)
{
	AUTO_FREE char *tag = module ? xasprintf("[%s]", module) : NULL;
	size_t kept = 0;

	vector_for_each(symbol, &kallsyms->table.symbols)
		if (!symbol->is_data && bytes_equal(kallsyms_module(symbol), bytes_of_string(tag)))
			kallsyms->table.symbols.items[kept++] = *symbol;
	kallsyms->table.symbols.count = kept;
}

struct bytes kallsyms_module(const struct symbol *symbol)
{
	if (symbol->name[-1] != HAS_MODULE)
		return bytes_of("", 0);
	return text_trim(bytes_of_string(symbol->name + strlen(symbol->name) + 1));
}
