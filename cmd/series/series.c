/* Decides when a file of a series ends, and what it is called. */
#include "cmd/series/series.h"

#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/duration.h"
#include "lib/base/size.h"

#define NSEC_PER_MILLISECOND (NSEC_PER_SEC / 1000)
#define LATENESS NSEC_PER_SEC /* that a record may have on its way here */

/* "1m" is a minute, and "1M" a megabyte. A bare number could be either kind, and is refused. */
struct error *option_series(const char *argument, void *target)
{
	struct series *series = target;
	uint64_t amount;

	*series = (struct series){};
	if (duration_parse(bytes_of_string(argument), 0, &amount))
		series->duration = amount;
	else if (size_parse(argument, 0, &amount))
		series->size = amount;
	if (!series_is_wanted(series))
		return error_new(
			"'%s' is neither a time such as 30s or 1m, nor a size such as 100M",
			argument);
	return NULL;
}

/* app.trace becomes app.20260131T235900.000Z.000001.trace, so the names sort by time. */
static void name_file(const struct series *series)
{
	const char *slash = strrchr(series->path, '/'), *name = slash ? slash + 1 : series->path;
	const char *extension = strrchr(name + 1, '.') ?: strchr(name, '\0');
	struct output *output = &series->stage->output;
	struct buffer path = {};

	buffer_put(&path, series->path, (size_t)(extension - series->path));
	if (series->wall_time) {
		time_t seconds = (time_t)(series->wall_time / NSEC_PER_SEC);
		char stamp[sizeof(".20260131T235900")];
		struct tm parts;

		strftime(stamp, sizeof(stamp), ".%Y%m%dT%H%M%S", gmtime_r(&seconds, &parts));
		buffer_printf(&path, "%s.%03dZ", stamp,
			      (int)(series->wall_time % NSEC_PER_SEC / NSEC_PER_MILLISECOND));
	}
	buffer_printf(&path, ".%06" PRIu64 "%s", series->number, extension);
	free(output->path);
	output->path = buffer_string(&path);
}

static void begin_file(struct series *series, const struct record *record)
{
	const struct machine *host = record->machine ? machine_host(record->machine) : NULL;

	series->has_begun = true;
	series->first_time = record->time;
	series->first_offset = sink_offset(&series->stage->output.sink);
	series->begun_at = duration_now();
	series->wall_time = host && host->wall_time ?
				    host->wall_time + (record->time - host->clock_time) :
				    0;
	name_file(series);
}

/* The files before this one are whole and in place, so a failure here costs none of them. */
static void switch_file(struct series *series)
{
	struct stage *stage = series->stage;
	bool compresses = stage->output.sink.zstd;

	stage_write(stage, &(struct record){ .type = RECORD_END });
	stream_writer_destroy(TAKE(stage->writer));

	struct error *error = output_close(&stage->output, true);

	if (error)
		die(error);
	stage_open(stage, WRITES_STREAM);
	if (compresses)
		sink_compress(&stage->output.sink);
	stage->signed_stream = false;
	series->number++;
	series->has_begun = false;
	series->flushed = series->file_size = 0;
	name_file(series);
	recap_begin(&series->recap, stage->writer);
}

static uint64_t file_size(struct series *series)
{
	const struct sink *sink = &series->stage->output.sink;

	if (!sink->zstd)
		return sink_offset(sink);
	if (series->flushed != sink->flushed)
		series->file_size = (uint64_t)lseek(sink->fd, 0, SEEK_CUR);
	series->flushed = sink->flushed;
	return series->file_size;
}

/*
 * What a file repeats of earlier ones may reach the size limit by itself, so at least half of that
 * size must be new. Time counts in both directions, since it goes back where another recording
 * starts.
 */
static bool is_full(struct series *series, uint64_t time)
{
	if (series->size)
		return file_size(series) >= series->size &&
		       sink_offset(&series->stage->output.sink) - series->first_offset >=
			       series->size / 2;
	return max(time, series->first_time) - min(time, series->first_time) >= series->duration;
}

static void before_record(void *context, const struct record *record)
{
	struct series *series = context;

	if (unlikely(record->type == RECORD_AUX_DATA))
		stage_check(series->stage, error_new("--switch-output cannot cut a hardware trace: "
						     "put trace-decode-aux before it"));
	if (!stage_is_well(series->stage))
		return;
	if (record->has_time && series->has_begun &&
	    unlikely(!record->late && is_full(series, record->time)))
		switch_file(series);
	recap_prepare(&series->recap, record);
	if (unlikely(record->has_time && !series->has_begun))
		begin_file(series, record);
	/* No record may have a time, and the next run's file must not get the same name. */
	if (unlikely(record->type == RECORD_MACHINE) && !series->wall_time) {
		series->wall_time = record->machine->wall_time;
		name_file(series);
	}
}

/* A file whose time is over does not wait for an idle service's next record. */
static void before_wait(void *context)
{
	struct series *series = context;
	const struct stage *stage = series->stage;

	if (!series->duration || !series->has_begun || !stage_is_well(stage))
		return;

	uint64_t age = duration_now() - series->begun_at, limit = series->duration + LATENESS;
	uint64_t left = age < limit ? (limit - age) / NSEC_PER_MILLISECOND : 0;
	struct pollfd input = { stage->input.source.fd, POLLIN };

	if (stage->input_is_open && left < INT_MAX ? !poll(&input, 1, (int)left) : !left)
		switch_file(series);
}

void series_start(struct series *series, struct stage *stage)
{
	if (!series_is_wanted(series))
		return;
	assert(stage->writer && !(stage->model.unneeded & NEED_USER_SPACES));
	if (!stage->output.path)
		die(error_new("--switch-output needs -o FILE, after which its files are named"));
	series->stage = stage;
	series->recap.model = &stage->model;
	series->path = xstrdup(stage->output.path);
	series->number = 1;
	name_file(series);
	stage->output_hook = (struct output_hook){ before_record, before_wait, series };
}

void series_deinit(struct series *series)
{
	recap_deinit(&series->recap);
	free(series->path);
}
