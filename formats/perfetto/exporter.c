/* Decides what each record is on a timeline. Packets wait in a file until the input has ended. */
#include "formats/perfetto/exporter.h"

#include <unistd.h>

#include "formats/argument.h"
#include "formats/perfetto/timeline.h"
#include "formats/syscalls/values.h"
#include "lib/base/file.h"
#include "lib/profile/choice.h"
#include "lib/span/event.h"
#include "lib/syscalls/pairing.h"

#define CALLS_TRACK "calls"
#define COPY_SIZE KIB(256)

struct perfetto {
	struct exporter exporter;
	struct model *model;
	struct sink scratch;
	struct timeline timeline;
	struct event_choice profiled; /* Perfetto adds all stack samples together */
	uint64_t time; /* of the last record; a sample that has none moves it on by a step */
	struct syscall_pairing *syscalls;
	struct machine *machine; /* of the last system call's entry or exit */
	struct buffer text;
};

static void annotate_fields(struct perfetto *perfetto, const struct record *record)
{
	static const uint32_t kinds[] = { [FIELD_UNSIGNED] = ANNOTATION_UNSIGNED,
					  [FIELD_SIGNED] = ANNOTATION_SIGNED,
					  [FIELD_HEX] = ANNOTATION_POINTER };
	struct timeline *timeline = &perfetto->timeline;
	struct field_value value;

	vector_for_each(field, &record->event->fields) {
		if (bytes_start_with(bytes_of_string(field->name), "common_") ||
		    !event_read_field(record->event, field, &record->sample, &value))
			continue;
		if (field_is_number(field)) {
			timeline_annotate_number(timeline, field->name, kinds[field->type],
						 value.number);
		} else if (field->type == FIELD_STRING) {
			timeline_annotate_text(timeline, field->name, value.bytes);
		} else {
			perfetto->text.size = 0;
			buffer_put_hex_bytes(&perfetto->text, value.bytes);
			timeline_annotate_text(timeline, field->name, buffer_view(&perfetto->text));
		}
	}
}

static struct bytes function_at(struct perfetto *perfetto, frame_id frame)
{
	const struct location *location = model_frame_location(perfetto->model, frame);
	string_id name = location_symbol(perfetto->model, location);

	if (name)
		return model_string(perfetto->model, name);
	perfetto->text.size = 0;
	location_put_placeholder(perfetto->model, location, &perfetto->text);
	return buffer_view(&perfetto->text);
}

/* A call that leaves the trace, as a system call does, is over when the trace begins again. */
static void add_branch(struct perfetto *perfetto, const struct record *record)
{
	struct timeline *timeline = &perfetto->timeline;
	uint64_t flags = record->sample.flags;

	if (!(flags & (SAMPLE_FLAG_CALL | SAMPLE_FLAG_RETURN)))
		return;

	track_id track = timeline_track(timeline, record->thread, CALLS_TRACK);

	if (flags & SAMPLE_FLAG_RETURN)
		timeline_end(timeline, track, perfetto->time);
	else if (flags & SAMPLE_FLAG_TRACE_END)
		timeline_mark(timeline, track, perfetto->time,
			      function_at(perfetto, record->sample.target));
	else
		timeline_begin(timeline, track, perfetto->time,
			       function_at(perfetto, record->sample.target));
}

static void add_span(struct perfetto *perfetto, const struct record *record)
{
	struct timeline *timeline = &perfetto->timeline;
	track_id track = timeline_track(timeline, record->thread, "spans");

	annotate_fields(perfetto, record);
	timeline_begin(timeline, track, perfetto->time, bytes_of_string(record->event->name));
	timeline_end(timeline, track, perfetto->time + record->sample.period);
}

static void add_hit(struct perfetto *perfetto, const struct record *record)
{
	track_id track = timeline_track(&perfetto->timeline, record->thread, NULL);

	annotate_fields(perfetto, record);
	timeline_mark(&perfetto->timeline, track, perfetto->time,
		      bytes_of_string(record->event->name));
}

static void annotate_parameter(struct perfetto *perfetto, const struct syscall_call *call,
			       size_t index)
{
	perfetto->text.size = 0;
	argument_put(&perfetto->text, call, index);
	timeline_annotate_text(&perfetto->timeline,
			       call->syscall->signature->parameters[index].name,
			       buffer_view(&perfetto->text));
}

/* A call with only one end is a mark. */
static void add_syscall(void *context, const struct syscall_call *call)
{
	struct perfetto *perfetto = context;
	struct timeline *timeline = &perfetto->timeline;
	track_id track = timeline_track(timeline,
					model_intern_thread(perfetto->model, perfetto->machine,
							    call->pid, call->tid),
					"system calls");

	for (size_t i = 0; call->has_entry && i < call->syscall->signature->count; i++)
		if (!syscall_ignores(call, i))
			annotate_parameter(perfetto, call, i);
	if (call->has_exit)
		timeline_annotate_number(timeline, "ret", ANNOTATION_SIGNED,
					 (uint64_t)call->result);
	perfetto->text.size = 0;
	syscall_put_name(&perfetto->text, call);
	if (syscall_has_duration(call)) {
		timeline_begin(timeline, track, call->time, buffer_view(&perfetto->text));
		timeline_end(timeline, track, call->time + call->duration);
	} else {
		timeline_mark(timeline, track, call->time, buffer_view(&perfetto->text));
	}
}

static void add_sample(struct perfetto *perfetto, const struct record *record, uint64_t weight)
{
	const struct event *event = record->event;

	if (record->sample.flags & SAMPLE_FLAG_BRANCH) {
		add_branch(perfetto, record);
	} else if (event_is_span(event)) {
		add_span(perfetto, record);
	} else if (syscall_pairing_takes(perfetto->syscalls, event)) {
		perfetto->machine = record->machine;
		syscall_pairing_add(perfetto->syscalls, record);
	} else if (event_is_hit(event) || !event_choice_takes(&perfetto->profiled, event)) {
		add_hit(perfetto, record);
	} else {
		timeline_sample(&perfetto->timeline, record, perfetto->time, weight);
	}
}

static void end_all_slices(struct perfetto *perfetto)
{
	for (track_id track = 1; track <= perfetto->timeline.tracks.count; track++)
		timeline_end_all(&perfetto->timeline, track);
}

static void mark_loss(struct perfetto *perfetto, const struct record *record)
{
	track_id track = timeline_track(&perfetto->timeline, NULL, "losses");

	timeline_annotate_number(&perfetto->timeline, "count", ANNOTATION_UNSIGNED,
				 record->lost.count);
	timeline_mark(&perfetto->timeline, track, perfetto->time, bytes_of_string("lost events"));
}

/* The calls that were open are unknown after a gap. */
static void mark_decode_error(struct perfetto *perfetto, const struct record *record)
{
	track_id track = timeline_track(&perfetto->timeline, record->thread, CALLS_TRACK);

	timeline_end_all(&perfetto->timeline, track);
	timeline_annotate_text(&perfetto->timeline, "cause", record->notice.detail);
	timeline_mark(&perfetto->timeline, track, perfetto->time, bytes_of_string("decode error"));
}

static void perfetto_add(struct exporter *exporter, const struct record *record, uint64_t weight)
{
	struct perfetto *perfetto = container_of(exporter, struct perfetto, exporter);

	if (record->has_time && record->time)
		perfetto->time = record->time;
	else if (record->type == RECORD_SAMPLE)
		perfetto->time++;
	if (record->type != RECORD_SAMPLE)
		syscall_pairing_add(perfetto->syscalls, record);

	if (record->type == RECORD_SAMPLE)
		add_sample(perfetto, record, weight);
	else if (record->type == RECORD_SEGMENT)
		end_all_slices(perfetto);
	else if (record_is_loss(record) && record->lost.count)
		mark_loss(perfetto, record);
	else if (record->type == RECORD_NOTICE && record->notice.kind == NOTICE_DECODE_ERROR)
		mark_decode_error(perfetto, record);
}

static struct error *perfetto_finish(struct exporter *exporter, struct sink *sink)
{
	struct perfetto *perfetto = container_of(exporter, struct perfetto, exporter);

	syscall_pairing_flush(perfetto->syscalls);
	end_all_slices(perfetto);
	TRY(error_wrap(sink_finish(&perfetto->scratch), "temporary file"));
	for (off_t at = 0; !sink->error; sink_poll(sink)) {
		ssize_t size = pread(perfetto->scratch.fd, buffer_reserve(&sink->buffer, COPY_SIZE),
				     COPY_SIZE, at);

		if (size <= 0)
			return size ? error_errno("temporary file: cannot read") : NULL;
		sink->buffer.size += (size_t)size;
		at += size;
	}
	return NULL;
}

static void perfetto_destroy(struct exporter *exporter)
{
	struct perfetto *perfetto = container_of(exporter, struct perfetto, exporter);

	close_indirect(&perfetto->scratch.fd);
	sink_deinit(&perfetto->scratch);
	syscall_pairing_destroy(perfetto->syscalls);
	timeline_deinit(&perfetto->timeline);
	event_choice_deinit(&perfetto->profiled);
	buffer_deinit(&perfetto->text);
	free(perfetto);
}

struct error *perfetto_exporter_create(const struct export_setup *setup, struct exporter **exporter)
{
	int fd;

	TRY(file_create_scratch(&fd));

	struct perfetto *perfetto = xnew(struct perfetto);

	perfetto->exporter = (struct exporter){ perfetto_add, perfetto_finish, perfetto_destroy };
	perfetto->profiled.model = perfetto->model = setup->model;
	perfetto->timeline = (struct timeline){ .sink = &perfetto->scratch,
						.interning.archive = setup->archive };
	perfetto->syscalls = syscall_pairing_create(setup->model, add_syscall, perfetto);
	sink_init(&perfetto->scratch, fd);
	*exporter = &perfetto->exporter;
	return NULL;
}
