/*
 * The payloads of system calls, through pairing and both printers. Each sample of the input is a
 * byte for its side and thread, a byte for its size, and the payload.
 */
#include <assert.h>

#include "formats/syscalls/log.h"
#include "lib/base/cursor.h"
#include "lib/syscalls/pairing.h"
#include "lib/tracepoint/format.h"
#include "tests/fuzz/fuzz.h"

static void print(void *context, const struct syscall_call *call)
{
	void (*const printers[])(struct buffer *, const struct syscall_call *) = {
		syscall_print_text,
		syscall_print_json,
	};

	for (size_t i = 0; i < ARRAY_SIZE(printers); i++) {
		AUTO_BUFFER struct buffer line = {};

		printers[i](&line, call);
		assert(memchr(line.data, '\n', line.size) == line.data + line.size - 1);
	}
}

static struct event *add_event(struct model *to, const char *name, const char *fields)
{
	struct event *event = model_add_event(to, to->machines.items[0]);
	AUTO_FREE char *format = xasprintf("field:short id; offset:0; size:2; signed:1;\n"
					   "field:short flags; offset:2; size:2; signed:0;\n%s",
					   fields);

	event_set_name(event, bytes_of_string(name));
	tracepoint_set_format(event, bytes_of_string(format));
	event_add_field(event, bytes_of_string("copies"),
			(struct event_field){ .type = FIELD_BYTES, .offset = 28 });
	return event;
}

/* Making the table of calls takes far longer than an input, so all inputs share one pairing. */
static struct model model;
static struct syscall_pairing *pairing;
static struct event *events[2];

__attribute__((constructor)) static void set_up(void)
{
	model_init(&model);
	machine_set_arch(model_add_machine(&model), bytes_of_string("x86_64"));
	pairing = syscall_pairing_create(&model, print, NULL);
	events[0] = add_event(&model, "raw_syscalls:sys_enter",
			      "field:unsigned int args[6]; offset:4; size:24; signed:0;");
	events[1] = add_event(&model, "raw_syscalls:sys_exit",
			      "field:long ret; offset:4; size:8; signed:1;");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor input = cursor_over(bytes_of(data, size), 0, false);

	while (cursor_left(&input)) {
		uint8_t head = cursor_u8(&input);
		struct record record = { .type = RECORD_SAMPLE, .event = events[head & 1] };

		record.thread = model_intern_thread(&model, record.event->machine, 1, head >> 1);
		record.sample.raw = cursor_bytes(&input, cursor_u8(&input));
		syscall_pairing_add(pairing, &record);
	}
	syscall_pairing_flush(pairing);
	return 0;
}
