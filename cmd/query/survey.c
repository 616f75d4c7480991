/* Looks at the files of a local store before an engine does. */
#include "cmd/query/survey.h"

#include <dirent.h>
#include <glob.h>

#include "formats/parquet/notes.h"
#include "lib/query/store.h"

struct survey {
	size_t files, checked, spoilt;
	char *example; /* of a spoilt one */
};

static struct error *check_file(struct survey *survey, const char *path)
{
	bool has_problems = false;

	TRY(error_wrap(parquet_check(path, &has_problems), "%s", path));
	survey->checked++;
	if (has_problems && !survey->spoilt++)
		survey->example = xstrdup(path);
	return NULL;
}

static void close_folder(DIR **folder)
{
	if (*folder)
		closedir(*folder);
}

/* An engine, too, would take a folder that it may not read for an empty one. */
static struct error *check_day(struct survey *survey, const char *path, bool is_asked)
{
	CLEANUP(close_folder) DIR *folder = opendir(path);

	if (!folder)
		return is_asked ? error_errno("%s: cannot open", path) : NULL;
	for (const struct dirent *entry;
	     (is_asked || !survey->files) && (entry = readdir(folder));) {
		if (!bytes_end_with(bytes_of_string(entry->d_name), ".parquet"))
			continue;

		AUTO_FREE char *file = xasprintf("%s/%s", path, entry->d_name);

		survey->files++;
		if (is_asked)
			TRY(check_file(survey, file));
	}
	return NULL;
}

static struct error *check_days(struct survey *survey, const struct question *question)
{
	struct day_range range = store_days_of(question->period);
	bool asks_all = !question->period.since && !question->period.until;
	CLEANUP(close_folder) DIR *store = opendir(question->store);

	if (!store)
		return error_errno("%s: cannot open", question->store);
	for (const struct dirent *entry; (entry = readdir(store));) {
		if (!bytes_start_with(bytes_of_string(entry->d_name), "day="))
			continue;

		const char *day = entry->d_name + strlen("day=");
		AUTO_FREE char *path = xasprintf("%s/%s", question->store, entry->d_name);

		TRY(check_day(survey, path,
			      asks_all || !strcmp(day, STORE_ANY_DAY) ||
				      (strcmp(day, range.first) >= 0 &&
				       strcmp(day, range.last) <= 0)));
	}
	if (!survey->files)
		return error_new(
			"%s: has no files day=YYYY-MM-DD/*.parquet; trace-fleet --add puts "
			"them there",
			question->store);
	return NULL;
}

static struct error *check_pattern(struct survey *survey, const char *pattern)
{
	CLEANUP(globfree) glob_t paths = {};

	if (glob(pattern, GLOB_NOCHECK, NULL, &paths))
		memory_exhausted();
	for (size_t i = 0; i < paths.gl_pathc; i++)
		TRY(check_file(survey, paths.gl_pathv[i]));
	return NULL;
}

struct error *survey_store(const struct question *question, struct notices *notices)
{
	struct survey survey = {};

	if (store_is_url(question->store))
		return NULL;

	struct error *error = store_has_days(question->store) ?
				      check_days(&survey, question) :
				      check_pattern(&survey, question->store);

	if (survey.spoilt)
		notices_raise(notices, NOTICE_SALVAGED, question->store,
			      "%zu of %zu files tell of lost events, missing binaries or the like, "
			      "such as %s in its tracepipe.problems",
			      survey.spoilt, survey.checked, survey.example);
	free(survey.example);
	return error;
}
