/* The parser of address filters. It opens no file, and what it accepts can be written out. */
#include <assert.h>

#include "lib/filter/address.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = bytes_to_string(bytes_of(data, size));
	AUTO_BUFFER struct buffer written = {};
	struct address_filters filters = {};
	struct error *error = address_filters_parse(&filters, text);

	if (!error) {
		address_filters_put(&filters, &written);
		assert(written.size);
	}
	error_free(error);
	address_filters_deinit(&filters);
	return 0;
}
