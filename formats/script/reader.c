/*
 * Reads the text of perf script. A sample is a heading, then the lines of its stack if it has one,
 * and a blank line after those. A heading stays in the window until its event and the name of its
 * thread have been announced, so nothing is held across a reset.
 */
#include "formats/script/reader.h"

#include <ctype.h>
#include <inttypes.h>
#include <linux/perf_event.h>

#include "formats/line.h"
#include "formats/script/events.h"
#include "formats/script/frames.h"
#include "lib/base/text.h"

#define PREAMBLE_SIZE_MAX MIB(16)
#define STACK_LINES_MAX 1000000
#define EVENTS_MAX 4096
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct script_reader {
	struct reader reader;
	struct model *model;
	struct source *source;
	const char *name;
	struct machine *machine;
	struct strings event_names;
	string_id last_event;
	VECTOR(struct event *) events; /* by the number of the name - 1 */
	struct script_frames frames;
	struct buffer payload;
	uint64_t line_number; /* of the line at the start of the window */
	uint64_t latest_time;
	bool has_certain_headings; /* from then on, a doubtful heading is an error */
};

static bool is_blank(struct bytes line)
{
	return !line.size || (line.data[0] <= ' ' && !text_trim(line).size);
}

/* With -F +srccode, source code follows a bar. */
static bool is_comment(struct bytes line)
{
	return (line.size && line.data[0] == '#' && (line.size == 1 || isspace(line.data[1]))) ||
	       (line.size > 1 && line.data[0] == '|' && isdigit(line.data[1]));
}

/*
 * Mail and editors turn the tab into spaces or drop it. The heading of a thread such as dd then
 * starts with what looks like an address too.
 */
static bool is_stack_line(struct bytes line)
{
	struct script_heading heading;
	struct script_frame frame;

	if (!line.size || !script_parse_frame(line, &frame))
		return false;
	if (line.data[0] == '\t')
		return true;
	script_parse_heading(line, &heading);
	return (line.data[0] == ' ' || frame.has_object) && !script_heading_is_certain(&heading);
}

/* A line of folded text ends with a number, and one of perf script seldom does. */
static bool could_be_folded(struct bytes line)
{
	line = text_trim(line);

	size_t size = line.size;

	while (size && (isdigit(line.data[size - 1]) || line.data[size - 1] == '.'))
		size--;
	return size < line.size && (!size || isblank(line.data[size - 1]));
}

/* Such a file is one long line, of which only the first sample would be read. */
static struct error *check_line_ends(struct bytes line)
{
	struct script_heading heading;

	line = text_trim(line);
	if (!line.size || !memchr(line.data, '\r', line.size) || could_be_folded(line))
		return NULL;
	script_parse_heading(line, &heading);
	if (!heading.has_time)
		return NULL;
	return error_new("its lines end with CR alone; pipe it through tr '\\r' '\\n'");
}

struct error *script_recognize(struct source *source, bool *is_script)
{
	struct script_heading heading;
	struct bytes line = {}, text;
	size_t start = 0;

	do {
		start += line.size;
		TRY(line_at(source, start, &line));
		TRY(check_line_ends(line));
		text = text_skip_bom(line);
	} while (line.size && start < PREAMBLE_SIZE_MAX && (is_blank(text) || is_comment(text)));

	*is_script = false;
	if (!text.size || line_is_too_long(line) || memchr(text.data, '\0', text.size))
		return NULL;
	script_parse_heading(text, &heading);
	if (heading.has_time || heading.other_record.size)
		*is_script = !could_be_folded(text) ||
			     !memchr(heading.comm.data, ';', heading.comm.size);
	else
		*is_script = !could_be_folded(text) && (heading.has_frame || is_stack_line(text));
	if (*is_script)
		return NULL;
	TRY(line_at(source, start + line.size, &line));
	*is_script = is_stack_line(line) && !could_be_folded(line);
	return NULL;
}

static struct error *bad_line(const struct script_reader *script, const char *what)
{
	return error_damaged(script->source->offset, "line %" PRIu64 " %s", script->line_number,
			     what);
}

static struct error *peek(struct script_reader *script, size_t start, struct bytes *line)
{
	TRY(line_at(script->source, start, line));
	if (likely(!line_is_too_long(*line)))
		return NULL;
	script->line_number += start > 0;
	return bad_line(script, LINE_TOO_LONG);
}

static void skip_lines(struct script_reader *script, size_t size, uint64_t count)
{
	source_skip(script->source, size);
	script->line_number += count;
}

/* An editor may drop the last LF, but a line that also lacks its object has been cut. */
static struct error *check_last_line(const struct script_reader *script, struct bytes line)
{
	struct script_heading heading;
	struct script_frame frame;

	if (likely(bytes_end_with(line, "\n")) || !script->frames.has_objects)
		return NULL;
	script_parse_heading(line, &heading);
	if (is_stack_line(line) ? script_parse_frame(line, &frame) && frame.has_object :
				  heading.frame.has_object)
		return NULL;
	return error_cut(script->source->offset, "the text ends inside line %" PRIu64,
			 script->line_number);
}

/* From perf script --header. */
static void read_comment(struct machine *machine, struct bytes line)
{
	const uint8_t *colon = memchr(line.data, ':', line.size);

	if (!colon)
		return;

	struct bytes value =
		text_trim(bytes_of(colon + 1, line.size - (size_t)(colon + 1 - line.data)));

	if (bytes_start_with(line, "# hostname :") && !machine->hostname)
		machine->hostname = bytes_to_string(value);
	else if (bytes_start_with(line, "# os release :") && !machine->release)
		machine->release = bytes_to_string(value);
	else if (bytes_start_with(line, "# arch :") && !machine->arch_name)
		machine_set_arch(machine, value);
}

/* Leaves the next line that says something at the start of the window. It is empty at the end. */
static struct error *find_line(struct script_reader *script, struct bytes *line)
{
	for (;; skip_lines(script, line->size, 1)) {
		TRY(peek(script, 0, line));
		if (unlikely(bytes_start_with(*line, BYTE_ORDER_MARK))) {
			source_skip(script->source, strlen(BYTE_ORDER_MARK));
			*line = text_skip_bom(*line);
		}
		if (!line->size || !(is_blank(*line) || is_comment(*line)))
			return NULL;
		if (!script->events.count)
			read_comment(script->machine, *line);
	}
}

/* Takes a line of a stack, with the source line after it if there is one. */
static struct error *read_entry(struct script_reader *script, bool *found)
{
	struct source *source = script->source;
	struct script_frame unused = {};
	struct bytes line, next = {};

	TRY(peek(script, 0, &line));
	*found = line.size && (line.data[0] == '\t' ? !is_blank(line) : is_stack_line(line));
	if (!*found)
		return NULL;
	TRY(check_last_line(script, line));
	TRY(source_need(source, line.size + 1));
	if (source_window(source).size > line.size && source->at[line.size] == ' ')
		TRY(peek(script, line.size, &next));
	if (!script_parse_source(next, &unused))
		next.size = 0;
	if (!script_frames_add(&script->frames, bytes_of(source->at, line.size + next.size)))
		return bad_line(script, "is in a stack, but does not start with an address");
	skip_lines(script, line.size + next.size, next.size ? 2 : 1);
	return NULL;
}

static string_id name_at(const struct model *model, stack_id stack)
{
	return location_symbol(model,
			       model_frame_location(model, model_stack(model, stack)->frame));
}

/* Editors drop the last blank line too. It is a sign of a cut if the root has callers elsewhere. */
static void check_last_stack(struct script_reader *script, stack_id stack)
{
	struct model *model = script->model;
	string_id root = 0;

	stack_for_each(id, model, stack)
		root = name_at(model, id);
	for (stack_id id = 1; root && id <= model->tables.stacks.count; id++) {
		if (model_stack(model, id)->caller && name_at(model, id) == root) {
			notices_raise(
				&model->notices, NOTICE_WARNING, script->name,
				"no blank line follows the last stack, which may have been cut");
			return;
		}
	}
}

static struct error *read_stack(struct script_reader *script, struct sample *sample)
{
	struct source *source = script->source;
	struct script_frames *frames = &script->frames;

	script_frames_begin(frames, source_window(source));
	for (bool found = true; found;) {
		source_skip(source, script_frames_add_recent(frames, source_window(source),
							     &script->line_number));
		if (unlikely(script_frames_depth(frames) > STACK_LINES_MAX))
			return bad_line(script,
					"is in a stack of more than a million frames, which "
					"is the limit");
		if (frames->ends_in_tail || (source_window(source).size && *source->at == '\n'))
			break;
		TRY(read_entry(script, &found));
	}
	sample->stack = script_frames_finish(frames);
	if (sample->stack && !source_window(source).size)
		check_last_stack(script, sample->stack);
	return NULL;
}

/* Registers and branches take the place of the blank line, after a space. */
static struct error *skip_end_of_stack(struct script_reader *script)
{
	struct bytes line = bytes_of("\n", 1);

	if (unlikely(!bytes_start_with(source_window(script->source), "\n")))
		TRY(peek(script, 0, &line));
	if (bytes_start_with(line, "\n") || bytes_start_with(line, " ABI:") ||
	    bytes_start_with(line, " 0x") || bytes_start_with(line, " ilen:") ||
	    bytes_start_with(line, " insn:"))
		skip_lines(script, line.size, 1);
	return NULL;
}

/* The heading points into the window, which must not move before its frame is interned. */
static struct error *read_lone_frame(struct script_reader *script, size_t size,
				     struct sample *sample)
{
	struct script_heading heading;
	struct bytes next;

	TRY(peek(script, size, &next));
	script_parse_heading(bytes_of(script->source->at, size), &heading);

	bool has_source = script_parse_source(next, &heading.frame);

	sample->ip = script_frames_intern(&script->frames, &heading.frame);
	skip_lines(script, size + (has_source ? next.size : 0), has_source ? 2 : 1);
	return NULL;
}

/* `size` is that of the heading's line, which is 0 where -F has left nothing of it. */
static struct error *read_sample(struct script_reader *script, const struct script_heading *heading,
				 size_t size, struct record *record)
{
	struct model *model = script->model;
	struct sample *sample = &record->sample;

	record->type = RECORD_SAMPLE;
	sample->fields = heading->has_period ? BIT(SAMPLE_PERIOD) : 0;
	sample->period = heading->has_period ? heading->period : 0;
	if (record->event->fields.count) {
		script->payload.size = 0;
		buffer_put_bytes(&script->payload, heading->payload);
		buffer_put_byte(&script->payload, '\0');
		sample_set_bytes(sample, SAMPLE_RAW, buffer_view(&script->payload));
	}
	if (heading->has_frame) {
		TRY(read_lone_frame(script, size, sample));
	} else {
		skip_lines(script, size, size > 0);
		if (!size || (record->event->attr.sample_type & PERF_SAMPLE_CALLCHAIN)) {
			TRY(read_stack(script, sample));
			TRY(skip_end_of_stack(script));
			sample->fields |= BIT(SAMPLE_STACK);
			sample->stack_end = STACK_END_RECORDED;
			sample->ip = model_stack(model, sample->stack)->frame;
		}
	}
	sample->fields |= sample->ip ? BIT(SAMPLE_IP) : 0;
	record->misc = model_frame(model, sample->ip)->mode;
	return NULL;
}

/* Of the records that --show-*-events add, losses and switches matter. False for the others. */
static bool read_other_record(struct bytes text, struct record *record)
{
	AUTO_FREE char *copy = bytes_to_string(text);
	const char *count = strstr(copy, " lost ");

	if (bytes_start_with(text, "PERF_RECORD_LOST") && count) {
		count += strlen(" lost ");
		record->type = RECORD_LOST;
		return text_scan_integer(&count, &record->lost.count);
	}
	record->type = RECORD_SWITCH;
	record->misc = (strstr(copy, " OUT") ? PERF_RECORD_MISC_SWITCH_OUT : 0) |
		       (strstr(copy, " preempt") ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0);
	return bytes_start_with(text, "PERF_RECORD_SWITCH") && record->thread;
}

static void fill_envelope(struct script_reader *script, const struct script_heading *heading,
			  struct record *record)
{
	record_clear(record);
	record->machine = script->machine;
	record->has_time = heading->has_time;
	record->time = heading->time;
	record->has_cpu = heading->has_cpu;
	record->cpu = heading->cpu;
	record->late = heading->has_time && heading->time < script->latest_time;
	script->latest_time = max(script->latest_time, heading->time);
	if (heading->comm.size || heading->tid >= 0)
		record->thread = model_intern_thread(script->model, script->machine, heading->pid,
						     heading->tid);
}

/* perf indents a heading unless a stack follows. Text that lost its indentation shows the stack. */
static struct error *announce_event(struct script_reader *script, struct script_heading *heading,
				    size_t size, struct record *record)
{
	struct bytes next;

	if (script->events.count == EVENTS_MAX)
		return bad_line(script, "names one event more than the limit of 4,096");
	TRY(peek(script, size, &next));
	if (size)
		script_parse_heading(bytes_of(script->source->at, size), heading);

	bool has_stacks = !heading->has_frame &&
			  (is_stack_line(next) || (next.size && is_blank(next)));
	struct event *event = script_add_event(script->model, script->machine, heading, has_stacks);

	vector_push(&script->events, event);
	*record =
		(struct record){ .type = RECORD_EVENT, .machine = script->machine, .event = event };
	return NULL;
}

static struct error *read_heading(struct script_reader *script, struct script_heading *heading,
				  size_t size, struct record *record)
{
	struct bytes name = heading->event.size ? heading->event :
						  bytes_of_string(SCRIPT_UNNAMED_EVENT);
	struct bytes comm = bytes_until_nul(
		bytes_of(heading->comm.data, min(heading->comm.size, COMM_SIZE - 1)));
	string_id number = script->last_event;

	if (unlikely(!bytes_equal(name, strings_get(&script->event_names, number))))
		number = script->last_event = strings_intern(&script->event_names, name);
	if (unlikely(number > script->events.count))
		return announce_event(script, heading, size, record);
	record->event = script->events.items[number - 1];
	if (unlikely(comm.size && !bytes_equal(comm, bytes_of_string(record->thread->comm)))) {
		record->type = RECORD_COMM;
		record->comm = (struct record_comm){ record->thread, comm };
		return NULL;
	}
	return read_sample(script, heading, size, record);
}

static struct error *script_next(struct reader *reader, struct record *record)
{
	struct script_reader *script = container_of(reader, struct script_reader, reader);

	for (struct bytes line;;) {
		struct script_heading heading;

		TRY(find_line(script, &line));
		if (!line.size) {
			record->type = RECORD_END;
			return NULL;
		}
		if (!script->has_certain_headings && line.data[0] == '\t' && is_stack_line(line))
			line.size = 0;
		script_parse_heading(line, &heading);
		fill_envelope(script, &heading, record);

		/* The lines of a namespace record go on after two tabs. */
		if (unlikely(heading.other_record.size || bytes_start_with(line, "\t\t["))) {
			skip_lines(script, line.size, 1);
			if (read_other_record(heading.other_record, record))
				return NULL;
			continue;
		}
		if (line.size)
			TRY(check_last_line(script, line));
		if (script->has_certain_headings && !script_heading_is_certain(&heading))
			return bad_line(script, "is neither a sample nor a frame, as perf script "
						"prints them");
		script->has_certain_headings = script_heading_is_certain(&heading);
		return read_heading(script, &heading, line.size, record);
	}
}

static void script_destroy(struct reader *reader)
{
	struct script_reader *script = container_of(reader, struct script_reader, reader);

	model_close_machine(script->model, script->machine);
	strings_deinit(&script->event_names);
	vector_deinit(&script->events);
	script_frames_deinit(&script->frames);
	buffer_deinit(&script->payload);
	free(script);
}

struct reader *script_reader_create(struct model *model, struct source *source, const char *name)
{
	struct script_reader *script = xnew(struct script_reader);
	struct machine *machine = model_add_machine(model);

	*script = (struct script_reader){
		.reader = { script_next, script_destroy },
		.model = model,
		.source = source,
		.name = name,
		.machine = machine,
		.frames = { .model = model, .machine = machine },
		.line_number = 1,
	};
	return &script->reader;
}
