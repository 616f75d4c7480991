/* The ELF files in a tree of folders. */
#include "lib/binary/find/survey.h"

#include <fts.h>

#include "lib/binary/elf_file.h"

#define ENTRIES_MAX 50000

void survey_deinit(struct survey *survey)
{
	vector_for_each(file, &survey->files)
		free(file->path);
	vector_deinit(&survey->files);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

void survey_add(struct survey *survey, const char *root)
{
	FTS *tree = fts_open((char *const[]){ (char *)root, NULL },
			     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_XDEV, by_name);
	const FTSENT *entry;

	if (!tree)
		return;
	for (size_t seen = 0; seen < ENTRIES_MAX && (entry = fts_read(tree)); seen++) {
		struct elf_file *file = entry->fts_info == FTS_F ? elf_file_open(entry->fts_path) :
								   NULL;

		if (file && file->build_id.size)
			vector_push(&survey->files,
				    (struct surveyed_file){ file->build_id, xstrdup(file->path) });
		elf_file_close(file);
	}
	fts_close(tree);
}
