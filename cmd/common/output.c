/* Where a command writes. */
#include "cmd/common/output.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define PIPE_SIZE MIB(1)
#define LINKS_MAX 40

static struct output *volatile unfinished;

void output_abandon_all(void)
{
	for (const struct output *output = unfinished; output; output = output->next_unfinished)
		unlink(output->temporary);
}

/* Unlike realpath(), this also follows a link to a file that does not exist yet. */
static char *follow_links(const char *start)
{
	char *path = xstrdup(start), target[PATH_MAX];
	ssize_t size;

	for (int i = 0; i < LINKS_MAX && (size = readlink(path, target, sizeof(target))) > 0; i++) {
		AUTO_FREE char *link = path;

		path = target[0] == '/' ? xasprintf("%.*s", (int)size, target) :
					  xasprintf("%s/%.*s", dirname(link), (int)size, target);
	}
	return path;
}

static struct error *create_temporary(struct output *output, const char *path, mode_t mode)
{
	sigset_t all, before;

	output->path = follow_links(path);

	AUTO_FREE char *folder = xstrdup(output->path);

	output->temporary = xasprintf("%s/.tracepipe.XXXXXX", dirname(folder));

	/* No signal may come between making the file and listing it for removal. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	output->sink.fd = mkostemp(output->temporary, O_CLOEXEC);
	if (output->sink.fd >= 0) {
		output->next_unfinished = unfinished;
		unfinished = output;
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (output->sink.fd < 0)
		return error_errno("cannot create");
	/* Where a file system has no permissions, this fails and does no harm. */
	fchmod(output->sink.fd, mode);
	return NULL;
}

static struct error *open_path(struct output *output, const char *path, mode_t allowed)
{
	struct stat status;
	mode_t mask = umask(0);

	umask(mask);
	if (stat(path, &status))
		return errno == ENOENT ? create_temporary(output, path, 0666 & ~mask & allowed) :
					 error_errno("cannot create");
	/* Renaming would get past the file's own permissions. */
	if (S_ISREG(status.st_mode) && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS))
		return error_errno("cannot replace");
	if (S_ISREG(status.st_mode))
		return create_temporary(output, path, status.st_mode & 0777 & allowed);
	output->sink.fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	return output->sink.fd < 0 ? error_errno("cannot open") : NULL;
}

static bool is_standard_output(const char *path)
{
	return !path || !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
}

static bool is_file(const char *path, const struct stat *file)
{
	struct stat status;

	return !(strcmp(path, "-") ? stat(path, &status) : fstat(STDIN_FILENO, &status)) &&
	       status.st_dev == file->st_dev && status.st_ino == file->st_ino;
}

/* The folder of perf record --threads has its recording in data, data.0, data.1... */
static bool is_part_of(const char *folder, const char *path, const struct stat *file)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
	AUTO_FREE char *part = xasprintf("%s/%s", folder, name);

	return !fnmatch("data?(.+([0-9]))", name, FNM_EXTMATCH) && is_file(part, file);
}

struct error *output_spare_inputs(const char *path, const struct string_list *inputs)
{
	bool is_standard = is_standard_output(path);
	struct stat file;

	if ((is_standard ? fstat(STDOUT_FILENO, &file) : stat(path, &file)) ||
	    !S_ISREG(file.st_mode))
		return NULL;
	vector_for_each(input, inputs)
		if (is_file(*input, &file) || (!is_standard && is_part_of(*input, path, &file)))
			return error_new(
				"%s: is an input too, and would be lost; choose another output",
				is_standard ? "standard output" : path);
	return NULL;
}

mode_t output_allowed_mode(const struct string_list *inputs)
{
	mode_t allowed = 0777;

	vector_for_each(path, inputs) {
		struct stat status;

		if (strcmp(*path, "-") ? stat(*path, &status) : fstat(STDIN_FILENO, &status))
			continue;
		if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
			continue;
		allowed &= ~(status.st_mode & S_IRGRP ? 0U : S_IRWXG);
		allowed &= ~(status.st_mode & S_IROTH ? 0U : S_IRWXO);
	}
	return allowed;
}

struct error *output_open(struct output *output, const char *path, bool binary, mode_t allowed)
{
	bool is_standard = is_standard_output(path);

	*output = (struct output){ .name = is_standard ? "standard output" : path };
	sink_init(&output->sink, STDOUT_FILENO);
	if (!is_standard)
		TRY(error_wrap(open_path(output, path, allowed), "%s", path));
	if (binary && isatty(output->sink.fd))
		return error_new("will not write binary data to a terminal: pipe it into "
				 "trace-print, or use -o FILE");
	/* A wide pipe lets this stage run ahead while the next one opens its binaries. */
	fcntl(output->sink.fd, F_SETPIPE_SZ, (int)PIPE_SIZE);
	return NULL;
}

static void forget(struct output *output)
{
	struct output *volatile *link = &unfinished;

	while (*link != output)
		link = &(*link)->next_unfinished;
	*link = output->next_unfinished;
}

struct error *output_close(struct output *output, bool commit)
{
	struct error *error = sink_finish(&output->sink);

	if (close(output->sink.fd) && !error)
		error = error_errno("cannot write");
	if (output->temporary) {
		if (commit && !error && rename(output->temporary, output->path))
			error = error_errno("cannot replace");
		if (!commit || error)
			unlink(output->temporary);
		forget(output);
	}
	sink_deinit(&output->sink);
	free(output->temporary);
	free(output->path);
	return error_wrap(error, "%s", output->name);
}
