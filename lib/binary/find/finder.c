/* What all searches for ELF files share. */
#include "lib/binary/find/finder.h"

#include <errno.h>
#include <zlib.h>

void finder_init(struct finder *finder, const struct search_paths *paths)
{
	*finder = (struct finder){ paths, .spill.lock = PTHREAD_MUTEX_INITIALIZER,
				   .lock = PTHREAD_MUTEX_INITIALIZER };
	pool_init(&finder->pool, 0);
	cache_init(&finder->cache, paths->home);
}

void finder_deinit(struct finder *finder)
{
	cache_deinit(&finder->cache);
	spill_deinit(&finder->spill);
	survey_deinit(&finder->survey);
	debuginfod_close(finder->servers);
}

void search_deinit(struct search *search)
{
	free(search->unusable);
}

static bool is_wanted_build(const struct search *search, const struct elf_file *file)
{
	struct bytes image = elf_file_image(file);

	if (search->build_id.size)
		return build_id_matches(&search->build_id, &file->build_id);
	if (search->has_crc)
		return crc32_z(0, image.data, image.size) == search->crc;
	return !search->inode || elf_file_is_inode(file, search->inode, search->inode_generation);
}

static void note_unusable(struct search *search, const char *path, const char *why, bool is_damaged)
{
	if (search->unusable)
		return;
	search->unusable = xasprintf("%s: %s", path, why);
	search->is_damaged = is_damaged;
}

void search_consider(struct search *search, struct elf_file *file)
{
	if (!file)
		return;

	bool is_right = is_wanted_build(search, file);
	bool is_right_kind = !search->accepts || search->accepts(file);

	if (elf_file_is_cut(file) && (is_right || !file->build_id.size))
		note_unusable(search, file->path, "the ELF file is cut or damaged", true);
	else if (is_right_kind && is_right)
		search->found = TAKE(file);
	else if (is_right_kind)
		search->saw_wrong_build = true;
	elf_file_close(file);
}

void search_path(struct search *search, const char *format, ...)
{
	va_list arguments;

	if (search->found)
		return;
	va_start(arguments, format);
	AUTO_FREE char *path = xvasprintf(format, arguments);
	va_end(arguments);

	struct elf_file *file = elf_file_open(path);

	if (file)
		search_consider(search, file);
	else if (errno == ENOEXEC)
		note_unusable(search, path, "not an ELF file", true);
	else if (errno != ENOENT && errno != ENOTDIR && errno != EISDIR)
		note_unusable(search, path, strerror(errno), false);
}

void search_build_id(struct search *search, const char *folder, const char *suffix)
{
	if (!folder || search->build_id.size < 2)
		return;

	AUTO_FREE char *entry = path_of_build_id(folder, &search->build_id);

	search_path(search, "%s%s", entry, suffix);
}

void search_caches(struct search *search, const char *role)
{
	const struct search_paths *paths = search->finder->paths;
	AUTO_FREE char *perfs = path_of_perf_cache(paths);
	AUTO_FREE char *suffix = xasprintf("/%s", role);

	search_build_id(search, paths->buildid_dir, suffix);
	search_build_id(search, perfs, suffix);
}

static void search_given_dirs(struct search *search, search_step *step, const void *context)
{
	const char *list = search->finder->paths->debug_dirs;
	AUTO_FREE char *copy = xstrdup(list ? list : "");

	for (char *rest = copy, *folder; (folder = strsep(&rest, ":"));)
		if (*folder)
			step(search, folder, context);
}

void search_debug_dirs(struct search *search, search_step *step, const void *context)
{
	const char *symfs = search->finder->paths->symfs;

	search_given_dirs(search, step, context);
	if (symfs) {
		AUTO_FREE char *folder = xasprintf("%s" SYSTEM_DEBUG_DIR, symfs);

		step(search, folder, context);
	}
	step(search, SYSTEM_DEBUG_DIR, context);
}

static void follow_link(struct search *search, const char *folder, const void *suffix)
{
	search_build_id(search, folder, suffix);
}

void search_build_id_links(struct search *search, const char *suffix)
{
	search_debug_dirs(search, follow_link, suffix);
}

static void add_tree(struct search *search, const char *root, const void *context)
{
	if (root)
		survey_add(&search->finder->survey, root);
}

void search_trees(struct search *search)
{
	struct finder *finder = search->finder;

	if (search->found || !search->build_id.size)
		return;
	pthread_mutex_lock(&finder->lock);
	if (!finder->survey.done) {
		finder->survey.done = true;
		add_tree(search, finder->paths->symfs, NULL);
		add_tree(search, finder->paths->buildid_dir, NULL);
		search_given_dirs(search, add_tree, NULL);
	}
	pthread_mutex_unlock(&finder->lock);
	vector_for_each(file, &finder->survey.files)
		if (build_id_matches(&search->build_id, &file->build_id))
			search_path(search, "%s", file->path);
}

static void note_server_failure(struct search *search, struct error *error)
{
	if (!error)
		return;
	faults_add(search->faults, FAULT_DOUBT, "DEBUGINFOD_URLS", "%s", error->message);
	search->finder->servers_failed = true;
	error_free(error);
}

static char *ask_servers(struct search *search, enum debuginfod_kind kind)
{
	struct finder *finder = search->finder;

	if (!finder->servers && !finder->servers_failed)
		note_server_failure(search, debuginfod_open(&finder->servers));
	/* After one failure the servers are left alone, since each try could wait for minutes. */
	if (finder->servers_failed)
		return NULL;

	char *path = debuginfod_fetch(finder->servers, kind, &search->build_id);

	if (!path && (errno == EFBIG || (errno == ETIME && getenv("DEBUGINFOD_MAXTIME"))))
		faults_add(search->faults, FAULT_DOUBT, search->name,
			   "the servers have a file for it, which is over DEBUGINFOD_MAX%s",
			   errno == EFBIG ? "SIZE" : "TIME");
	else if (!path && errno != ENOENT)
		note_server_failure(search, error_errno("cannot ask the servers"));
	return path;
}

void search_servers(struct search *search, enum debuginfod_kind kind)
{
	const char *urls = search->finder->paths->debuginfod_urls;

	if (search->found || !search->build_id.size || !urls || !urls[strspn(urls, " ")])
		return;
	pthread_mutex_lock(&search->finder->lock);

	AUTO_FREE char *path = ask_servers(search, kind);

	pthread_mutex_unlock(&search->finder->lock);
	if (path)
		search_path(search, "%s", path);
}
