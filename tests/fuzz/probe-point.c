/* What trace-probe parses: probe points, line ranges, rules, and the operands of markers. */
#include <assert.h>

#include "lib/probe/markers.h"
#include "lib/probe/names.h"
#include "lib/probe/rule.h"
#include "tests/fuzz/fuzz.h"

/* What is printed for tracefs parses again, and prints the same. */
static void check_round_trip(const struct fetch *fetch, struct strings *arena)
{
	AUTO_BUFFER struct buffer first = {}, second = {};
	struct fetch again;

	if (fetch->base == FETCH_STACK || fetch->base == FETCH_ARGUMENT)
		return;
	fetch_print(fetch, &first);

	const char *at = buffer_string(&first);
	struct error *error = fetch_parse(&at, arena, &again);

	assert(!error && !*at);
	fetch_print(&again, &second);
	assert(bytes_equal(buffer_view(&first), buffer_view(&second)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = bytes_to_string(bytes_of(data, size));
	AUTO_SPEC struct spec spec = {}, lines = {};
	struct error *error = spec_parse(&spec, text);
	struct fetch fetch;

	vector_for_each(argument, &spec.arguments)
		if (!error && argument->kind == ARGUMENT_FETCH)
			check_round_trip(&argument->fetch, &spec.arena);
	error_free(error);
	error_free(spec_parse_lines(&lines, text));
	error_free(rule_check(text));
	name_match_symbol("K::f", text, &spec.arena);
	for (const char *rest = text, *operand;
	     (operand = marker_next_operand(&rest, &spec.arena));) {
		error_free(marker_parse_operand(operand, &probing_x86_64, &spec.arena, &fetch));
		error_free(marker_parse_operand(operand, &probing_arm64, &spec.arena, &fetch));
	}
	return 0;
}
