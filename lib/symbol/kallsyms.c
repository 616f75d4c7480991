/* The kernel's symbols, in the format of /proc/kallsyms. */
#include "lib/symbol/kallsyms.h"

#include <ctype.h>

#include "lib/base/file.h"
#include "lib/base/text.h"

/* A symbol has no size, so this bounds the last one before a gap. */
#define SYMBOL_SIZE_MAX MIB(1)

#define HAS_MODULE '\t'

void kallsyms_deinit(struct kallsyms *kallsyms)
{
	symtab_deinit(&kallsyms->table);
	buffer_deinit(&kallsyms->text);
}

/* A line is "ADDRESS TYPE NAME", and then perhaps a tab and "[MODULE]". */
static void add_line(struct kallsyms *kallsyms, struct bytes line)
{
	uint64_t address;

	if (!text_take_hex(&line, &address) || !address)
		return;
	line = text_trim(line);
	if (line.size < 3 || !isblank(line.data[1]))
		return;

	int type = line.data[0], kind = tolower(type);
	struct bytes rest = text_trim(bytes_of(line.data + 2, line.size - 2));
	char *name = (char *)rest.data;

	if (kind != 't' && kind != 'w' && kind != 'd' && kind != 'b')
		return;

	name[rest.size] = '\0';

	size_t size = strcspn(name, " \t");

	/* A mark before the name says whether a module's follows it. */
	name[-1] = name[size] ? HAS_MODULE : ' ';
	name[size] = '\0';
	if (size && name[0] != '$')
		vector_push(&kallsyms->table.symbols,
			    (struct symbol){ .start = address,
					     .name = name,
					     .size = SYMBOL_SIZE_MAX,
					     .binding = kind == 'w'  ? STB_WEAK :
							kind == type ? STB_LOCAL :
								       STB_GLOBAL,
					     .open_ended = true,
					     .last_alias_wins = true });
}

void kallsyms_parse(struct kallsyms *kallsyms)
{
	buffer_string(&kallsyms->text); /* makes room for the last name's NUL */

	struct bytes text = text_skip_bom(buffer_view(&kallsyms->text)), line;

	while (text_next_line(&text, &line))
		add_line(kallsyms, line);
	symtab_sort(&kallsyms->table);
}

struct error *kallsyms_read(struct kallsyms *kallsyms, const char *path)
{
	TRY(file_read(path, &kallsyms->text));
	kallsyms_parse(kallsyms);
	return NULL;
}

bool kallsyms_address_of(const struct kallsyms *kallsyms, const char *name, uint64_t *address)
{
	vector_for_each(symbol, &kallsyms->table.symbols) {
		if (!strcmp(symbol->name, name)) {
			*address = symbol->start;
			return true;
		}
	}
	return false;
}

struct bytes kallsyms_module(const struct symbol *symbol)
{
	if (symbol->name[-1] != HAS_MODULE)
		return bytes_of("", 0);
	return text_trim(bytes_of_string(symbol->name + strlen(symbol->name) + 1));
}
