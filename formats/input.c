/* One input of a command. */
#include "formats/input.h"

#include <errno.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "formats/folded/samples.h"
#include "formats/perf/reader.h"
#include "formats/script/reader.h"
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

void input_preview(struct input *input, const struct object *object, offset_visitor *visit,
		   void *context)
{
	if (input->reader && input->reader->preview)
		input->reader->preview(input->reader, object, visit, context);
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

/* Folded text has no mark of its own, so it is what is left. */
static struct error *find_format(struct input *input)
{
	if (input->format)
		return NULL;
	TRY(look_at_start(input));

	struct bytes start = source_window(&input->source);
	bool is_script;

	if (!start.size)
		return error_new("is empty, not a recording");
	if (perf_recognize(start) || stream_recognize(start)) {
		input->format = perf_recognize(start) ? INPUT_PERF : INPUT_STREAM;
		return NULL;
	}
	TRY(script_recognize(&input->source, &is_script));
	input->format = is_script ? INPUT_SCRIPT : INPUT_FOLDED;
	return NULL;
}

struct error *input_is_recording(struct input *input, bool *is_recording)
{
	TRY(error_wrap(find_format(input), "%s", input->name));
	*is_recording = input->format != INPUT_FOLDED;
	return NULL;
}

static struct error *create_reader(struct input *input)
{
	struct model *model = input->model;
	struct source *source = &input->source;

	TRY(find_format(input));
	if (input->format == INPUT_PERF)
		return perf_reader_create(model, source,
					  (struct perf_origin){ input->name, input->folder,
								input->is_folder },
					  &input->reader);
	if (input->format == INPUT_FOLDED)
		return folded_reader_create(model, source, input->name, &input->reader);
	input->reader = input->format == INPUT_STREAM ?
				stream_reader_create(model, source) :
				script_reader_create(model, source, input->name);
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
		model_count_problem(input->model, record,
				    input->format != INPUT_STREAM || !input_is_pipe(input));
	return NULL;
}
