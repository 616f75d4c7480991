/* Writes a perf.data from its start to its end, and says what it cannot hold. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/perf/write/state.h"

#define ROUND_SIZE KIB(256)
#define HELD_SIZE_MAX MIB(16)
#define MAGIC_WORD 0x32454c4946524550 /* PERF_MAGIC, in little-endian order */

static bool can_rewrite_start(int fd)
{
	struct stat status;

	return !fstat(fd, &status) && S_ISREG(status.st_mode) && !lseek(fd, 0, SEEK_CUR) &&
	       !(fcntl(fd, F_GETFL) & O_APPEND);
}

struct perf_writer *perf_writer_create(struct model *model, struct sink *sink)
{
	struct perf_writer *writer = xnew(struct perf_writer);

	*writer = (struct perf_writer){ model, sink, .seeks = can_rewrite_start(sink->fd) };
	writer->to.out = writer->seeks ? &sink->buffer : &writer->held;
	return writer;
}

void perf_writer_destroy(struct perf_writer *writer)
{
	vector_for_each(written, &writer->events)
		vector_deinit(&written->ids);
	vector_deinit(&writer->events);
	table_deinit(&writer->ids);
	strings_deinit(&writer->build_id_keys);
	buffer_deinit(&writer->held);
	buffer_deinit(&writer->build_ids);
	buffer_deinit(&writer->words);
	free(writer);
}

static void warn(struct perf_writer *writer, const char *subject, const char *text)
{
	notices_raise(&writer->model->notices, NOTICE_WARNING, subject, "%s", text);
}

/* Until it is finished, a file says that it has no data, as that of a killed recorder does. */
static void begin(struct perf_writer *writer, const struct machine *machine)
{
	struct perf_encoder to = { &writer->sink->buffer, machine->big_endian };

	writer->machine = machine;
	writer->to.big_endian = machine->big_endian;
	perf_put_u64(to, MAGIC_WORD);
	perf_put_u64(to, writer->seeks ? PERF_FILE_HEADER_SIZE : PERF_PIPE_HEADER_SIZE);
	if (writer->seeks)
		buffer_fill(to.out, 0, PERF_FILE_HEADER_SIZE - PERF_PIPE_HEADER_SIZE);
}

static void release_held(struct perf_writer *writer)
{
	writer->to.out = &writer->sink->buffer;
	perf_put_pipe_header(writer);
	buffer_put_bytes(writer->to.out, buffer_view(&writer->held));
	writer->held.size = 0;
}

static void end_round(struct perf_writer *writer)
{
	perf_end_record(writer->to, perf_begin_record(writer->to, PERF_TOOL_FINISHED_ROUND, 0));
	writer->round_start = sink_offset(writer->sink);
}

static void check_machine(struct perf_writer *writer, const struct machine *machine)
{
	if (!machine->host && !bytes_equal(bytes_of_string(machine->hostname),
					   bytes_of_string(writer->machine->hostname)))
		warn(writer, "several hosts",
		     "perf.data holds one, so their processes and kernels are mixed under the "
		     "first one's header");
}

/* Looks at the locations while they are there. */
static void check_names(struct perf_writer *writer)
{
	const struct model *model = writer->model;

	for (location_id id = 1; id <= model->tables.locations.count; id++) {
		const struct location *location = model_location(model, id);
		const struct object *object = model_object(model, location->key.object);

		if (location->names.function && !writer->has_mappings) {
			warn(writer, "names",
			     "perf.data cannot hold them, and the input has no mappings by which "
			     "its reader could find them again");
			return;
		}
		if (location->names.function && object && object->identity.kind == OBJECT_JIT) {
			warn(writer, "JIT names",
			     "perf.data cannot hold them, so its reader needs /tmp/perf-PID.map");
			return;
		}
	}
}

static void prepare_for_sample(struct perf_writer *writer, const struct record *record)
{
	struct written_event *written = &writer->events.items[record->event->id - 1];
	const struct sample *sample = &record->sample;

	perf_settle_event(writer, written, sample);
	if (sample->added.size || sample->flags || sample->insn.size || sample->cycle_count)
		warn(writer, record->event->name,
		     "perf.data cannot hold the fields and flags that tracepipe added");
	if (sample_needs_unwinding(sample) && !(written->sample_type & PERF_SAMPLE_STACK_USER))
		warn(writer, record->event->name,
		     "only some samples were unwound, and the others lose their stack dumps");
}

void perf_write(struct perf_writer *writer, const struct record *record)
{
	if (record->type == RECORD_RESET)
		check_names(writer);
	if (!record->machine)
		return;
	if (unlikely(!writer->machine))
		begin(writer, record->machine->host ? record->machine->host : record->machine);
	if (record->type == RECORD_MACHINE)
		check_machine(writer, record->machine);
	if (record->type < RECORD_SAMPLE || record->type == RECORD_FEATURE ||
	    record->type == RECORD_MACHINE_END)
		return;
	perf_add_new_events(writer);
	if (record->type == RECORD_SAMPLE)
		prepare_for_sample(writer, record);

	bool holds = writer->to.out == &writer->held;

	if (holds ? record->type == RECORD_SAMPLE || writer->held.size > HELD_SIZE_MAX :
		    !writer->seeks && writer->events_sent < writer->events.count)
		release_held(writer);
	writer->has_mappings |= record->type == RECORD_MMAP;
	if (record->type == RECORD_MMAP)
		perf_note_build_id(writer, record);
	if (!perf_put_record(writer, record))
		notices_raise(&writer->model->notices, NOTICE_DECODE_ERROR, "records over 64 KiB",
			      "perf.data cannot hold them, so they are left out");
	writer->time = max(writer->time, record->time);
	if (sink_offset(writer->sink) - writer->round_start > ROUND_SIZE)
		end_round(writer);
	sink_poll(writer->sink);
}

struct error *perf_writer_finish(struct perf_writer *writer, bool whole)
{
	AUTO_BUFFER struct buffer header = {};

	if (!writer->machine)
		return whole ? error_new("the input holds no recording to write") : NULL;
	check_names(writer);
	perf_add_new_events(writer);
	if (!writer->seeks)
		release_held(writer);
	end_round(writer);
	/* Pipe mode has no end record to leave out, so it ends in half a header. */
	if (!whole)
		perf_put_u32(writer->to, PERF_RECORD_SAMPLE);
	if (!writer->seeks)
		return NULL;
	perf_put_file_trailer(writer, &header);
	sink_flush(writer->sink);
	if (pwrite(writer->sink->fd, header.data, header.size, PERF_PIPE_HEADER_SIZE) !=
	    (ssize_t)header.size)
		return error_errno("cannot write the header");
	return NULL;
}
