/* The kallsyms parser. Every symbol that it accepts must then be found at its address. */
#include "lib/binary/kallsyms.h"

#include <assert.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct kallsyms kallsyms = {};
	struct symbol found;

	buffer_put(&kallsyms.text, data, size);
	kallsyms_parse(&kallsyms);
	vector_for_each(symbol, &kallsyms.table.symbols) {
		bool is_found = symtab_find(&kallsyms.table, symbol->start, &found);

		assert(is_found && found.start == symbol->start);
		assert(strlen(symbol->name) + kallsyms_module(symbol).size < size);
	}
	kallsyms_deinit(&kallsyms);
	return 0;
}
