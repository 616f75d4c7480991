/* The data.N files of perf record --threads. */
#include "formats/perf/folder.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

static int is_data_file(const struct dirent *entry)
{
	return !fnmatch("data.[0-9]*", entry->d_name, 0);
}

static struct error *add_file(struct perf_folder *folder, const char *parent, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s", parent, name);
	struct stat status;

	if (stat(path, &status))
		return error_errno("%s", name);
	if (!S_ISREG(status.st_mode) || !status.st_size)
		return NULL;
	vector_push(&folder->files, (struct perf_folder_file){ xstrdup(name) });
	return error_wrap(source_open(&vector_last(&folder->files).source, path), "%s", name);
}

struct error *perf_folder_open(struct perf_folder *folder, const char *path)
{
	AUTO_FREE struct dirent **entries = NULL;
	struct error *error = NULL;
	int count = scandir(path, &entries, is_data_file, versionsort);

	if (count < 0)
		return error_errno("cannot list %s", path);
	for (int i = 0; i < count; i++) {
		if (!error)
			error = add_file(folder, path, entries[i]->d_name);
		free(entries[i]);
	}
	return error;
}

void perf_folder_deinit(struct perf_folder *folder)
{
	vector_for_each(file, &folder->files) {
		source_deinit(&file->source);
		free(file->name);
	}
	vector_deinit(&folder->files);
}

void perf_folder_release(struct perf_folder *folder)
{
	vector_for_each(file, &folder->files)
		source_release(&file->source);
}
