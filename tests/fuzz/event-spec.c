/* What trace-record parses: events, sysfs formats and lists of system calls. It opens no event. */
#include "lib/record/spec.h"
#include "lib/syscalls/selection.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = bytes_to_string(bytes_of(data, min(size, 256)));
	struct syscall_selection selection = {};
	struct event_specs specs = {};
	struct pmu_format format;

	pmu_format_parse(text, &format);
	/* Looking up a tracepoint reads all of tracefs. */
	if (!strchr(text, ':') || bytes_start_with(bytes_of_string(text), "cpu-clock:"))
		error_free(event_specs_parse(&specs, text));
	/* Looking for the call that was meant is slow, so only some inputs are such lists. */
	if (*text == '%')
		error_free(syscall_selection_parse(&selection, text));
	event_specs_deinit(&specs);
	syscall_selection_deinit(&selection);
	return 0;
}
