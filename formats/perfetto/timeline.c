/* Writes the packets of a Perfetto trace, all in one sequence. */
#include "formats/perfetto/timeline.h"

#include "formats/protobuf.h"

#define SEQUENCE_ID 1
#define CPUS_MAX 8192

void timeline_deinit(struct timeline *timeline)
{
	interning_deinit(&timeline->interning);
	buffer_deinit(&timeline->annotations);
	table_deinit(&timeline->tracks);
	strings_deinit(&timeline->track_names);
	memo_deinit(&timeline->counts);
}

/* Where the lengths of a packet and of its one message go. */
struct packet {
	size_t start, message;
};

/* A time of NULL is none. */
static struct packet begin_packet(struct timeline *timeline, const uint64_t *time, uint32_t field)
{
	struct buffer *out = &timeline->sink->buffer, *interned = &timeline->interning.pending;
	size_t start = protobuf_begin(out, TRACE_PACKET);

	if (time)
		protobuf_number(out, PACKET_TIMESTAMP, *time);
	protobuf_number(out, PACKET_SEQUENCE, SEQUENCE_ID);
	protobuf_number(out, PACKET_FLAGS,
			timeline->has_started ? SEQUENCE_NEEDS_STATE : SEQUENCE_STARTS);
	if (interned->size)
		protobuf_bytes(out, PACKET_INTERNED, buffer_view(interned));
	interned->size = 0;
	timeline->has_started = true;
	return (struct packet){ start, protobuf_begin(out, field) };
}

static void end_packet(struct timeline *timeline, struct packet packet)
{
	buffer_end_blob(&timeline->sink->buffer, packet.message);
	buffer_end_blob(&timeline->sink->buffer, packet.start);
	sink_poll(timeline->sink);
}

/* The track of a thread or of the process that it leads, described again if its name changed. */
static track_id task_track(struct timeline *timeline, const struct thread *thread, bool is_process)
{
	struct timeline_key key = { thread->machine->id, thread->pid, thread->tid, 0, is_process };
	track_id known = timeline->tracks.count, track = table_intern(&timeline->tracks, &key);
	struct buffer *out = &timeline->sink->buffer;

	if (track <= known && timeline->tracks.rows[track].comm_stamp == thread->comm_stamp)
		return track;
	timeline->tracks.rows[track].comm_stamp = thread->comm_stamp;

	struct packet packet = begin_packet(timeline, NULL, PACKET_TRACK);

	protobuf_number(out, TRACK_UUID, track);

	size_t start = protobuf_begin(out, is_process ? TRACK_PROCESS : TRACK_THREAD);

	protobuf_number(out, is_process ? PROCESS_PID : THREAD_PID, (uint64_t)thread->pid);
	if (!is_process)
		protobuf_number(out, THREAD_TID, (uint64_t)thread->tid);
	protobuf_text(out, is_process ? PROCESS_NAME : THREAD_NAME, bytes_of_string(thread->comm));
	buffer_end_blob(out, start);
	end_packet(timeline, packet);
	return track;
}

track_id timeline_track(struct timeline *timeline, const struct thread *thread, const char *name)
{
	struct timeline_key key = {};
	track_id parent = 0;

	if (thread && thread->tid >= 0) {
		task_track(timeline, thread->leader, true);
		parent = task_track(timeline, thread, false);
		key = timeline->tracks.rows[parent].key;
	}
	if (parent && !name)
		return parent;
	name = name && *name ? name : "events";
	key.name = strings_intern(&timeline->track_names, bytes_of_string(name));

	track_id known = timeline->tracks.count, track = table_intern(&timeline->tracks, &key);
	struct buffer *out = &timeline->sink->buffer;

	if (track > known) {
		struct packet packet = begin_packet(timeline, NULL, PACKET_TRACK);

		protobuf_number(out, TRACK_UUID, track);
		protobuf_text(out, TRACK_NAME, bytes_of_string(name));
		if (parent)
			protobuf_number(out, TRACK_PARENT, parent);
		end_packet(timeline, packet);
	}
	return track;
}

static size_t begin_annotation(struct timeline *timeline, const char *name)
{
	size_t start = protobuf_begin(&timeline->annotations, SLICE_ANNOTATION);

	protobuf_text(&timeline->annotations, ANNOTATION_NAME, bytes_of_string(name));
	return start;
}

void timeline_annotate_number(struct timeline *timeline, const char *name, uint32_t kind,
			      uint64_t value)
{
	size_t start = begin_annotation(timeline, name);

	protobuf_number(&timeline->annotations, kind, value);
	buffer_end_blob(&timeline->annotations, start);
}

void timeline_annotate_text(struct timeline *timeline, const char *name, struct bytes text)
{
	size_t start = begin_annotation(timeline, name);

	protobuf_text(&timeline->annotations, ANNOTATION_TEXT, text);
	buffer_end_blob(&timeline->annotations, start);
}

static void put_slice(struct timeline *timeline, track_id track, uint64_t time,
		      enum slice_type type, uint32_t name)
{
	struct buffer *out = &timeline->sink->buffer;
	struct packet packet = begin_packet(timeline, &time, PACKET_TRACK_EVENT);

	protobuf_number(out, SLICE_TYPE, type);
	protobuf_number(out, SLICE_TRACK, track);
	if (name)
		protobuf_number(out, SLICE_NAME_ID, name);
	buffer_put_bytes(out, buffer_view(&timeline->annotations));
	timeline->annotations.size = 0;
	timeline->tracks.rows[track].last_time = time;
	end_packet(timeline, packet);
}

void timeline_begin(struct timeline *timeline, track_id track, uint64_t time, struct bytes name)
{
	timeline->tracks.rows[track].depth++;
	put_slice(timeline, track, time, SLICE_BEGIN,
		  intern_slice_name(&timeline->interning, name));
}

void timeline_mark(struct timeline *timeline, track_id track, uint64_t time, struct bytes name)
{
	put_slice(timeline, track, time, SLICE_INSTANT,
		  intern_slice_name(&timeline->interning, name));
}

void timeline_end(struct timeline *timeline, track_id track, uint64_t time)
{
	if (!timeline->tracks.rows[track].depth)
		return;
	timeline->tracks.rows[track].depth--;
	put_slice(timeline, track, time, SLICE_END, 0);
}

void timeline_end_all(struct timeline *timeline, track_id track)
{
	while (timeline->tracks.rows[track].depth)
		timeline_end(timeline, track, timeline->tracks.rows[track].last_time);
}

static void name_sampled_event(struct timeline *timeline, const struct event *event)
{
	struct buffer *out = &timeline->sink->buffer;
	struct packet packet = begin_packet(timeline, NULL, PACKET_DEFAULTS);
	size_t defaults = protobuf_begin(out, DEFAULTS_OF_SAMPLES);
	size_t timebase = protobuf_begin(out, DEFAULTS_TIMEBASE);

	protobuf_text(out, TIMEBASE_NAME, bytes_of_string(event->name));
	buffer_end_blob(out, timebase);
	buffer_end_blob(out, defaults);
	end_packet(timeline, packet);
}

void timeline_sample(struct timeline *timeline, const struct record *record, uint64_t time,
		     uint64_t weight)
{
	struct buffer *out = &timeline->sink->buffer;
	uint32_t cpu = record->has_cpu && record->cpu < CPUS_MAX ? record->cpu : 0;
	uint64_t *count = memo_at(&timeline->counts, 0, cpu);

	timeline_track(timeline, record->thread, NULL);
	if (!timeline->has_samples)
		name_sampled_event(timeline, record->event);
	timeline->has_samples = true;

	uint32_t callstack = intern_callstack(
		&timeline->interning, archive_add(timeline->interning.archive, &record->sample));
	struct packet packet = begin_packet(timeline, &time, PACKET_PERF_SAMPLE);

	*count += weight;
	protobuf_number(out, STACK_SAMPLE_CPU, cpu);
	protobuf_number(out, STACK_SAMPLE_PID, record->thread ? (uint32_t)record->thread->pid : 0);
	protobuf_number(out, STACK_SAMPLE_TID, record->thread ? (uint32_t)record->thread->tid : 0);
	protobuf_number(out, STACK_SAMPLE_CALLSTACK, callstack);
	protobuf_number(out, STACK_SAMPLE_MODE,
			record_mode(record) <= MODE_GUEST_USER ? record_mode(record) : 0);
	protobuf_number(out, STACK_SAMPLE_COUNT, *count);
	end_packet(timeline, packet);
}
