/* The start of a line: who, where, when and what. */
#include <linux/perf_event.h>

#include "formats/text/parts.h"
#include "lib/base/text.h"

#define COMM_WIDTH 16
#define MISC_WIDTH 6
#define WHO_FIELDS (BIT(PRINT_COMM) | BIT(PRINT_PID) | BIT(PRINT_TID) | BIT(PRINT_CPU))

static void put_right_aligned(struct buffer *out, const char *text, size_t width)
{
	struct bytes view = bytes_of_string(text);

	buffer_fill(out, ' ', width - min(view.size, width));
	text_escape(out, view, NULL);
}

void text_put_host(const struct text_line *line, struct buffer *out)
{
	struct bytes host = describe_host(line->record->machine);

	text_escape(out, host.size ? host : bytes_of_string("-"), " ");
	buffer_put_byte(out, ' ');
}

void text_put_machine_pid(const struct text_line *line, struct buffer *out)
{
	if (line->record->machine->pid)
		buffer_printf(out, "VM:%5d ", line->record->machine->pid);
}

void text_put_vcpu(const struct text_line *line, struct buffer *out)
{
	if (sample_has(&line->record->sample, SAMPLE_VCPU))
		buffer_printf(out, "VCPU:%03d ", (int)line->record->sample.vcpu);
}

static void put_comm(const struct text_line *line, struct buffer *out)
{
	const struct thread *thread = line->thread;
	bool is_idle = thread ? !thread->tid && !thread->has_comm :
				line->record->type != RECORD_SAMPLE;

	put_right_aligned(out,
			  is_idle ? "swapper" :
			  thread  ? thread->comm :
				    ":-1",
			  line->has_stack ? 0 : COMM_WIDTH);
	buffer_put_byte(out, ' ');
}

static void put_ids(const struct text_line *line, struct buffer *out)
{
	const struct thread *thread = line->record->thread;
	int32_t none = line->record->type == RECORD_SAMPLE ? -1 : 0;
	int32_t pid = thread ? thread->pid : none, tid = thread ? thread->tid : none;

	buffer_put_signed(out, line_shows(line, PRINT_PID) ? pid : tid, 5);
	if (line_shows(line, PRINT_PID) && line_shows(line, PRINT_TID)) {
		size_t end = out->size + strlen("/12345");

		buffer_put_byte(out, '/');
		buffer_put_signed(out, tid, 0);
		buffer_fill(out, ' ', end - min(end, out->size));
	}
	buffer_put_byte(out, ' ');
}

static void put_cpu(const struct text_line *line, struct buffer *out)
{
	buffer_put_byte(out, '[');
	if (line->record->cpu == UINT32_MAX)
		buffer_put_string(out, "-01");
	else
		buffer_put_zero_padded(out, line->record->cpu, 3);
	buffer_put_string(out, "] ");
}

static void put_who(const struct text_line *line, struct buffer *out)
{
	if (line_shows(line, PRINT_COMM))
		put_comm(line, out);
	if (line_shows(line, PRINT_PID) || line_shows(line, PRINT_TID))
		put_ids(line, out);
	if (line_shows(line, PRINT_CPU))
		put_cpu(line, out);
}

void text_put_who(const struct text_line *line, struct buffer *out)
{
	const struct record *record = line->record;
	const struct thread *thread = record->thread;

	if (record->type != RECORD_SAMPLE || !thread) {
		put_who(line, out);
		return;
	}

	struct who_key key = { thread->comm_stamp, thread->pid, thread->tid, record->cpu,
			       (uint32_t)(line->fields & WHO_FIELDS) << 1 | line->has_stack };
	struct who_text *known =
		&line->printer->who[((uint32_t)key.tid + 7 * key.cpu) % WHO_CACHE_SIZE];

	if (unlikely(memcmp(&known->key, &key, sizeof(key)) != 0)) {
		known->key = key;
		known->text.size = 0;
		put_who(line, &known->text);
	}
	buffer_put_bytes(out, buffer_view(&known->text));
}

void text_put_misc(const struct text_line *line, struct buffer *out)
{
	static const char *const modes[8] = { "?", "K", "U", "H", "G", "g", "?", "?" };
	const struct record *record = line->record;
	/* One bit marks a data mapping, an exec and a switch out. */
	bool marked = record->misc & PERF_RECORD_MISC_MMAP_DATA;
	size_t start = out->size;

	buffer_put_string(out, record_mode(record) ? modes[record_mode(record)] : "");
	if (marked && record->type == RECORD_MMAP)
		buffer_put_byte(out, 'M');
	if (marked && record->type == RECORD_COMM)
		buffer_put_byte(out, 'E');
	if (marked && record->type == RECORD_SWITCH)
		buffer_put_string(out,
				  record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? "Sp" : "S");
	buffer_fill(out, ' ', MISC_WIDTH - (out->size - start));
}

void text_put_wall_time(const struct text_line *line, struct buffer *out)
{
	describe_wall_time(line->record, line->printer->options->nanoseconds, out);
	buffer_put_byte(out, ' ');
}

void text_put_time(const struct text_line *line, struct buffer *out)
{
	const struct print_options *options = line->printer->options;
	uint64_t time = print_time(options, line->record);

	buffer_put_decimal(out, time / NSEC_PER_SEC, 5);
	buffer_put_byte(out, '.');
	if (options->nanoseconds)
		buffer_put_zero_padded(out, time % NSEC_PER_SEC, 9);
	else
		buffer_put_zero_padded(out, time % NSEC_PER_SEC / 1000, 6);
	buffer_put_string(out, ": ");
}

void text_put_period(const struct text_line *line, struct buffer *out)
{
	buffer_put_decimal(out, sample_period(&line->record->sample), 10);
	buffer_put_byte(out, ' ');
}

void text_put_event(const struct text_line *line, struct buffer *out)
{
	struct text_printer *printer = line->printer;
	const struct model *model = printer->model;

	while (unlikely(printer->events_measured < model->events.count)) {
		size_t width = strlen(model->events.items[printer->events_measured++]->name);

		printer->event_width = max(printer->event_width, width);
	}

	struct buffer *name = memo_at(&printer->event_names, 0, line->record->event->id);

	/* It is made again when the column has grown. */
	if (unlikely(name->size < printer->event_width + strlen(": "))) {
		name->size = 0;
		put_right_aligned(name, line->record->event->name, printer->event_width);
		buffer_put_string(name, ": ");
	}
	buffer_put_bytes(out, buffer_view(name));
}
