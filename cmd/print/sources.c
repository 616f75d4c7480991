/* Reads each source file once, and finds its lines. */
#include "cmd/print/sources.h"

#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/base/text.h"

#define SOURCES_SIZE_MAX MIB(64) /* of one file, and of those that are kept */

void sources_deinit(struct sources *sources)
{
	vector_for_each(file, &sources->files) {
		buffer_deinit(&file->text);
		vector_deinit(&file->line_starts);
	}
	vector_deinit(&sources->files);
	strings_deinit(&sources->paths);
	table_deinit(&sources->last_shown);
	*sources = (struct sources){};
}

static struct error *read_file(const char *path, struct source_file *file)
{
	AUTO_CLOSE int fd = file_open_regular(path);
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		return error_errno("cannot be read for srccode");
	if ((uint64_t)status.st_size > SOURCES_SIZE_MAX)
		return error_new("is over 64 MiB, too large for srccode");

	/* The files of /proc have a size of 0, and some have no end. */
	if (status.st_size)
		TRY(file_read_fd(fd, &file->text));
	for (struct bytes rest = text_skip_bom(buffer_view(&file->text)), line;
	     text_next_line(&rest, &line);)
		vector_push(&file->line_starts, (uint32_t)(line.data - file->text.data));
	return NULL;
}

static string_id find_file(struct sources *sources, struct model *model, const char *path)
{
	if (sources->size > SOURCES_SIZE_MAX)
		sources_deinit(sources);

	string_id id = strings_intern(&sources->paths, bytes_of_string(path));

	if (id <= sources->files.count)
		return id;

	struct source_file file = {};
	struct error *error = read_file(path, &file);

	if (error)
		notices_raise(&model->notices, NOTICE_WARNING, path, "%s", error->message);
	error_free(error);
	sources->size += file.text.size;
	vector_push(&sources->files, file);
	return id;
}

void sources_put_new_line(struct sources *sources, struct model *model, const struct thread *thread,
			  struct source_frame source, struct buffer *out)
{
	if (!source.file || !source.line)
		return;

	string_id path = find_file(sources, model, model_text(model, source.file));
	const struct source_file *file = &sources->files.items[path - 1];
	int32_t tid = thread ? thread->tid : -1;
	uint32_t row = table_intern(&sources->last_shown, &tid);
	struct last_source_line *last = &sources->last_shown.rows[row];

	if (source.line > file->line_starts.count ||
	    (last->path == path && last->line == source.line))
		return;

	size_t start = file->line_starts.items[source.line - 1];
	struct bytes rest = bytes_of(file->text.data + start, file->text.size - start), line;

	*last = (struct last_source_line){ tid, source.line, path };
	text_next_line(&rest, &line);
	buffer_printf(out, "|%-8u ", source.line);
	text_escape_with_tabs(out, line);
	buffer_put_byte(out, '\n');
}
