/* Decides what each record is in a Firefox profile, and writes what describes the whole of it. */
#include "formats/firefox/exporter.h"

#include <inttypes.h>

#include "formats/argument.h"
#include "formats/firefox/columns.h"
#include "formats/firefox/tracks.h"
#include "formats/json/json.h"
#include "lib/span/event.h"
#include "lib/syscalls/pairing.h"

/* The profiler upgrades a file of any older version than its own. */
#define PROCESSED_VERSION 70
#define GECKO_VERSION 36

#define DEFAULT_INTERVAL (NSEC_PER_SEC / 1000)

/* Events of one name count as one. */
struct sampled_event {
	string_id name; /* in stacks.strings */
	enum weight_unit unit;
	uint64_t first_weight;
	bool has_samples, is_weighed;
};

struct event_role {
	uint32_t row; /* of firefox.events; 0 until the event is seen */
	bool is_span, is_hit, is_clock;
};

struct firefox {
	struct exporter exporter;
	struct model *model;
	struct weigher *weigher;
	struct firefox_stacks stacks;
	struct markers markers;
	TABLE(struct track) tracks;
	TABLE(struct sampled_event) events;
	MEMO(struct event_role) roles; /* by event */
	uint32_t main_event; /* the row of the one whose samples are on the threads' own tracks */
	struct syscall_pairing *syscalls;
	struct machine *machine; /* of the last system call's entry or exit */

	uint64_t time; /* of the last record; a sample that has none moves it on by a step */
	uint64_t start_time, wall_time; /* of the earliest */
	uint64_t interval;
	struct buffer text;
};

static string_id intern(struct firefox *firefox, const char *text)
{
	return strings_intern(&firefox->stacks.strings, bytes_of_string(text));
}

static struct track *track_of(struct firefox *firefox, const struct thread *thread, string_id event)
{
	struct track_key key = { 0, -1, -1, event };

	if (thread)
		key = (struct track_key){ thread->machine->id, thread->pid, thread->tid, event };

	uint32_t row = table_intern(&firefox->tracks, &key);
	struct track *track = &firefox->tracks.rows[row];

	if (!track->name || (thread && track->comm_stamp != thread->comm_stamp)) {
		track->name = track->process_name = intern(firefox,
							   thread ? thread->comm : "[unknown]");
		if (thread && thread->leader->has_comm)
			track->process_name = intern(firefox, thread->leader->comm);
		track->comm_stamp = thread ? thread->comm_stamp : 0;
	}
	return track;
}

static void note_time(struct firefox *firefox, const struct machine *machine, uint64_t time)
{
	if (time >= firefox->start_time)
		return;
	firefox->start_time = time;
	firefox->wall_time = machine->wall_time ? machine->wall_time + time - machine->clock_time :
						  0;
}

/* Gives the next marker a value, which is what firefox.text holds. */
static void annotate(struct firefox *firefox, const char *name)
{
	markers_annotate(&firefox->markers, name, buffer_view(&firefox->text));
	firefox->text.size = 0;
}

static void annotate_fields(struct firefox *firefox, const struct record *record)
{
	struct buffer *text = &firefox->text;
	struct field_value value;

	vector_for_each(field, &record->event->fields) {
		if (bytes_start_with(bytes_of_string(field->name), "common_") ||
		    !event_read_field(record->event, field, &record->sample, &value))
			continue;
		if (field->type == FIELD_STRING)
			buffer_put_bytes(text, value.bytes);
		else if (!field_is_number(field))
			buffer_put_hex_bytes(text, value.bytes);
		else if (field->type == FIELD_HEX)
			buffer_printf(text, "0x%" PRIx64, value.number);
		else if (field->type == FIELD_SIGNED)
			buffer_put_signed(text, (int64_t)value.number, 0);
		else
			buffer_put_decimal(text, value.number, 0);
		annotate(firefox, field->name);
	}
}

static void add_syscall(void *context, const struct syscall_call *call)
{
	struct firefox *firefox = context;
	const struct syscall_signature *signature = call->syscall->signature;
	struct marker marker = { .time = call->time,
				 .duration = syscall_has_duration(call) ? call->duration : 0,
				 .category = CATEGORY_SYSCALL,
				 .is_interval = syscall_has_duration(call) };

	for (size_t i = 0; call->has_entry && i < signature->count; i++) {
		if (!syscall_ignores(call, i)) {
			argument_put(&firefox->text, call, i);
			annotate(firefox, signature->parameters[i].name);
		}
	}
	if (call->has_exit) {
		buffer_put_signed(&firefox->text, call->result, 0);
		annotate(firefox, "ret");
	}
	syscall_put_name(&firefox->text, call);
	marker.name = intern(firefox, buffer_string(&firefox->text));
	firefox->text.size = 0;
	note_time(firefox, firefox->machine, call->time);

	const struct thread *thread = model_intern_thread(firefox->model, firefox->machine,
							  call->pid, call->tid);

	markers_add(&firefox->markers, &track_of(firefox, thread, 0)->markers, marker);
}

static struct event_role role_of(struct firefox *firefox, const struct event *event)
{
	struct event_role *role = memo_at(&firefox->roles, 0, event->id);

	if (role->row)
		return *role;

	string_id name = intern(firefox, event->name);

	role->row = table_intern(&firefox->events, &name);
	role->is_span = event_is_span(event);
	role->is_clock = !role->is_span && weight_unit_of(event) == UNIT_NANOSECONDS;
	role->is_hit = event_is_hit(event);
	firefox->events.rows[role->row].unit = weigher_unit(firefox->weigher, event);
	firefox->events.rows[role->row].is_weighed |= firefox->weigher->by == WEIGH_FIELD ||
						      role->is_span || event_is_folded(event);
	return *role;
}

static uint64_t sampling_interval(const struct record *record)
{
	const struct event_attr *attr = &record->event->attr;

	if ((attr->flags & EVENT_FREQ) && attr->period)
		return max(NSEC_PER_SEC / attr->period, 1);
	if (weight_unit_of(record->event) == UNIT_NANOSECONDS && record->sample.period)
		return record->sample.period;
	return DEFAULT_INTERVAL;
}

/* Events are never added together, so each but the first has tracks of its own. */
static void add_to_call_tree(struct firefox *firefox, const struct record *record,
			     struct event_role role, uint64_t weight)
{
	struct sampled_event *event = &firefox->events.rows[role.row];
	struct track_sample sample = {
		.time = firefox->time,
		.weight = weight,
		.stack = firefox_stacks_add(&firefox->stacks, &record->sample),
	};

	if (role.is_clock)
		sample.cpu_microseconds = (uint32_t)min(record->sample.period / 1000, UINT32_MAX);
	if (!firefox->main_event && !role.is_span && !role.is_hit) {
		firefox->main_event = role.row;
		firefox->interval = sampling_interval(record);
	}
	if (!event->has_samples)
		event->first_weight = weight;
	event->has_samples = true;
	event->is_weighed |= weight != event->first_weight;

	struct track *track = track_of(firefox, record->thread,
				       role.row == firefox->main_event ? 0 : event->name);

	vector_push(&track->samples, sample);
}

static void add_sample(struct firefox *firefox, const struct record *record, uint64_t weight)
{
	const struct sample *sample = &record->sample;
	struct event_role role = role_of(firefox, record->event);

	note_time(firefox, record->machine, firefox->time);
	if (!role.is_span && syscall_pairing_takes(firefox->syscalls, record->event)) {
		firefox->machine = record->machine;
		syscall_pairing_add(firefox->syscalls, record);
	} else if (role.is_span || role.is_hit) {
		struct marker marker = {
			.time = firefox->time,
			.duration = role.is_span ? sample->period : 0,
			.name = firefox->events.rows[role.row].name,
			.category = role.is_span ? CATEGORY_SPAN : CATEGORY_PROBE,
			.is_interval = role.is_span,
			.stack = sample->stack ? firefox_stacks_add(&firefox->stacks, sample) : 0,
		};

		annotate_fields(firefox, record);
		markers_add(&firefox->markers, &track_of(firefox, record->thread, 0)->markers,
			    marker);
	}
	if (sample->stack || !(role.is_span || role.is_hit))
		add_to_call_tree(firefox, record, role, weight);
}

static void mark_loss(struct firefox *firefox, const struct record *record)
{
	struct marker marker = { .time = firefox->time, .name = intern(firefox, "lost events") };

	note_time(firefox, record->machine, firefox->time);
	buffer_put_decimal(&firefox->text, record->lost.count, 0);
	annotate(firefox, "count");
	markers_add(&firefox->markers, &track_of(firefox, record->thread, 0)->markers, marker);
}

static void firefox_add(struct exporter *exporter, const struct record *record, uint64_t weight)
{
	struct firefox *firefox = container_of(exporter, struct firefox, exporter);

	if (record->has_time && record->time)
		firefox->time = record->time;
	else if (record->type == RECORD_SAMPLE)
		firefox->time += DEFAULT_INTERVAL;
	if (record->type == RECORD_SAMPLE)
		add_sample(firefox, record, weight);
	else
		syscall_pairing_add(firefox->syscalls, record);
	if (record_is_loss(record) && record->lost.count)
		mark_loss(firefox, record);
}

static void put_entry(struct buffer *out, const char *label, const char *value)
{
	json_open(out, NULL, '{');
	json_string(out, "label", label);
	json_string(out, "format", "string");
	json_string(out, "value", value);
	buffer_put_byte(out, '}');
}

/* What the profiler shows under "Profile info". */
static void put_notes(const struct firefox *firefox, struct buffer *out)
{
	const struct notices *notices = &firefox->model->notices;

	buffer_put_string(out, ",\"extra\":[{\"label\":\"Recording\",\"entries\":[");
	if (firefox->main_event)
		put_entry(out, "Event",
			  strings_text(&firefox->stacks.strings,
				       firefox->events.rows[firefox->main_event].name));
	for (uint32_t row = 1; row <= notices->totals.count; row++) {
		const struct notice_total *total = &notices->totals.rows[row];

		if (total->key.kind != NOTICE_LOST_EVENTS)
			put_entry(out, strings_text(&notices->text, total->key.subject),
				  strings_text(&notices->text, total->detail));
	}
	buffer_put_string(out, "]}]");
}

static void put_meta(const struct firefox *firefox, struct buffer *out)
{
	const struct track *first = &firefox->tracks.rows[1];

	json_open(out, "meta", '{');
	json_unsigned(out, "version", GECKO_VERSION);
	json_unsigned(out, "preprocessedProfileVersion", PROCESSED_VERSION);
	json_string(out, "product", strings_text(&firefox->stacks.strings, first->process_name));
	json_string(out, "importedFrom", "tracepipe");
	json_next(out, "interval");
	put_milliseconds(out, firefox->interval);
	json_next(out, "startTime");
	put_milliseconds(out, firefox->wall_time);
	buffer_put_string(out, ",\"processType\":0,\"stackwalk\":1,\"symbolicated\":true"
			       ",\"symbolicationNotSupported\":true,\"usesOnlyOneStackType\":true"
			       ",\"sourceCodeIsNotOnSearchfox\":true");
	buffer_put_string(out, ",\"sampleUnits\":{\"time\":\"ms\",\"eventDelay\":\"ms\""
			       ",\"threadCPUDelta\":\"\\u00b5s\"}");
	firefox_put_categories(out);
	markers_put_schemas(&firefox->markers, out);
	put_notes(firefox, out);
	buffer_put_byte(out, '}');
}

static struct error *firefox_finish(struct exporter *exporter, struct sink *sink)
{
	struct firefox *firefox = container_of(exporter, struct firefox, exporter);

	syscall_pairing_flush(firefox->syscalls);
	/* The profiler refuses a file without threads. */
	if (!firefox->tracks.count)
		track_of(firefox, NULL, 0);

	struct track_context context = { &firefox->stacks.strings, &firefox->markers,
					 firefox->start_time, firefox->tracks.rows[1].key.machine };

	json_open(&sink->buffer, NULL, '{');
	put_meta(firefox, &sink->buffer);
	firefox_stacks_put(&firefox->stacks, sink);
	json_open(&sink->buffer, "threads", '[');
	for (uint32_t row = 1; row <= firefox->tracks.count; row++) {
		struct track *track = &firefox->tracks.rows[row];
		uint32_t event = track->key.event ?
					 table_find(&firefox->events, &track->key.event) :
					 firefox->main_event;

		track->is_weighed = event && firefox->events.rows[event].is_weighed;
		track->unit = event ? firefox->events.rows[event].unit : UNIT_SAMPLES;
		track_put(track, &context, sink);
	}
	buffer_put_string(&sink->buffer, "]}\n");
	return NULL;
}

static void firefox_destroy(struct exporter *exporter)
{
	struct firefox *firefox = container_of(exporter, struct firefox, exporter);

	for (uint32_t row = 1; row <= firefox->tracks.count; row++)
		track_deinit(&firefox->tracks.rows[row]);
	table_deinit(&firefox->tracks);
	table_deinit(&firefox->events);
	memo_deinit(&firefox->roles);
	markers_deinit(&firefox->markers);
	firefox_stacks_deinit(&firefox->stacks);
	syscall_pairing_destroy(firefox->syscalls);
	buffer_deinit(&firefox->text);
	free(firefox);
}

struct error *firefox_exporter_create(const struct export_setup *setup, struct exporter **exporter)
{
	struct firefox *firefox = xnew(struct firefox);

	*firefox = (struct firefox){
		.exporter = { firefox_add, firefox_finish, firefox_destroy },
		.model = setup->model,
		.weigher = setup->weigher,
		.stacks.archive = setup->archive,
		.syscalls = syscall_pairing_create(setup->model, add_syscall, firefox),
		.start_time = UINT64_MAX,
		.interval = DEFAULT_INTERVAL,
	};
	*exporter = &firefox->exporter;
	return NULL;
}
