/* One input of a command. */
#include "formats/input.h"

#include <errno.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "formats/perf/reader.h"
#include "formats/stream/reader.h"

#define MAGIC_SIZE 8
#define ZSTD_MAGIC "\x28\xb5\x2f\xfd"

static char *folder_of(const char *path)
{
	AUTO_FREE char *copy = xstrdup(path);

	return xstrdup(dirname(copy));
}

/* With --threads or --kcore, perf record makes a folder. */
static struct error *open_in_folder(struct input *input, const char *folder)
{
	AUTO_FREE char *path = xasprintf("%s/data", folder);
	struct stat status;

	if (stat(path, &status) ? errno == ENOENT : !S_ISREG(status.st_mode))
		return error_new("%s: is a folder, not a recording", input->name);
	input->folder = xstrdup(folder);
	source_deinit(&input->source);
	return error_wrap(source_open(&input->source, path), "%s", path);
}

struct error *input_open(struct input *input, struct model *model, const char *path,
			 struct wait_hook before_wait)
{
	*input = (struct input){ .name = strcmp(path, "-") ? path : "standard input",
				 .model = model };
	TRY(error_wrap(source_open(&input->source, path), "%s", input->name));
	input->is_folder = S_ISDIR(input->source.mode);
	if (input->is_folder)
		TRY(open_in_folder(input, path));
	else if (input->name == path)
		input->folder = folder_of(path);
	input->source.before_wait = before_wait;
	if (isatty(input->source.fd))
		return error_new("%s: is a terminal; name a recording, or pipe one in",
				 input->name);
	return NULL;
}

void input_deinit(struct input *input)
{
	if (input->reader)
		input->reader->destroy(input->reader);
	input->reader = NULL;
	free(TAKE(input->folder));
	source_deinit(&input->source);
}

bool input_is_pipe(const struct input *input)
{
	return S_ISFIFO(input->source.mode) || S_ISSOCK(input->source.mode);
}

/* A file may start with a skippable frame, as pzstd's do. */
static bool is_zstd(struct bytes start)
{
	return (start.size && !memcmp(start.data, ZSTD_MAGIC, min(start.size, 4))) ||
	       (start.size >= 4 &&
		(load_le32(start.data) & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START);
}

static struct error *look_at_start(struct input *input)
{
	struct source *source = &input->source;

	TRY(source_need(source, MAGIC_SIZE));

	struct bytes start = source_window(source);

	if (!start.size && input_is_pipe(input))
		return error_damaged(0,
				     "the pipe stayed empty: the command before this one failed");
	if (!source->decompressor && is_zstd(start)) {
		source_decompress(source);
		TRY(source_need(source, MAGIC_SIZE));
	}
	return NULL;
}

struct error *input_is_recording(struct input *input, bool *is_recording)
{
	TRY(error_wrap(look_at_start(input), "%s", input->name));

	struct bytes start = source_window(&input->source);

	*is_recording = stream_recognize(start) || perf_recognize(start);
	return NULL;
}

static struct error *create_reader(struct input *input)
{
	TRY(look_at_start(input));

	struct bytes start = source_window(&input->source);

	if (!start.size)
		return error_new("is empty, not a recording");
	input->is_perf = perf_recognize(start);
	if (input->is_perf)
		return perf_reader_create(input->model, &input->source,
					  (struct perf_origin){ input->name, input->folder,
								input->is_folder },
					  &input->reader);
	if (!stream_recognize(start))
		return error_new("is not a recording: expected a perf.data or a tracepipe stream");
	input->reader = stream_reader_create(input->model, &input->source);
	return NULL;
}

struct error *input_read(struct input *input, struct record *record)
{
	struct error *error = likely(input->reader) ? NULL : create_reader(input);

	if (likely(!error))
		error = input->reader->next(input->reader, record);
	if (unlikely(error))
		return error_wrap(error, "%s", input->name);
	model_apply(input->model, record);
	if (unlikely(record->type != RECORD_SAMPLE))
		model_count_problem(input->model, record, input->is_perf || !input_is_pipe(input));
	return NULL;
}
