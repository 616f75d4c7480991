/*
 * The cache on disk. Each entry is one file, which appears by being renamed and never changes, so
 * there are no locks, and a writer that is killed leaves only a file that ages like any other.
 */
#include "lib/cache/cache.h"

#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/cursor.h"
#include "lib/base/file.h"
#include "lib/base/size.h"

/* Raise it whenever any entry's layout or meaning changes. */
#define VERSION 1

/* No file without this in its name is ever removed. */
#define SUFFIX ".tracepipe"

#define DEFAULT_LIMIT MIB(1024)
#define FILES_MAX 20000
#define ALIGNMENT 8
#define SECONDS_BETWEEN_TOUCHES 3600

/* In this machine's byte order, and followed by the parts. */
struct header {
	uint64_t checksum; /* of the version, the key and each part */
	uint64_t sizes[CACHE_PARTS_MAX];
};

void cache_init(struct cache *cache, const char *home)
{
	const char *given = getenv("TRACEPIPE_CACHE"), *base = getenv("XDG_CACHE_HOME");

	*cache = (struct cache){};
	if (!size_parse(getenv("TRACEPIPE_CACHE_SIZE") ?: "", 1, &cache->limit))
		cache->limit = DEFAULT_LIMIT;
	if (given)
		cache->folder = *given ? xstrdup(given) : NULL;
	else if (base && *base == '/')
		cache->folder = xasprintf("%s/tracepipe", base);
	else if (home && *home)
		cache->folder = xasprintf("%s/.cache/tracepipe", home);
}

/* Each step can be undone, so any change of one word shows. The lanes are there for speed. */
static uint64_t add_to_checksum(uint64_t sum, struct bytes part)
{
	uint64_t lanes[4] = { sum, part.size };
	size_t at = 0;

	for (; part.size - at >= sizeof(lanes); at += sizeof(lanes)) {
#pragma GCC unroll 4
		for (size_t i = 0; i < ARRAY_SIZE(lanes); i++) {
			lanes[i] = (lanes[i] ^ load_le64(part.data + at + 8 * i)) *
				   0x9e3779b97f4a7c15;
			lanes[i] ^= lanes[i] >> 32;
		}
	}
	sum = lanes[0] + 3 * lanes[1] + 5 * lanes[2] + 7 * lanes[3];
	for (; at < part.size; at++)
		sum = (sum ^ part.data[at]) * 0x100000001b3;
	return sum;
}

static uint64_t checksum(const char *key, const struct bytes parts[CACHE_PARTS_MAX])
{
	uint64_t sum = add_to_checksum(VERSION, bytes_of_string(key));

	for (size_t i = 0; i < CACHE_PARTS_MAX; i++)
		sum = add_to_checksum(sum, parts[i]);
	return sum;
}

void cache_entry_init(struct cache_entry *entry, const struct bytes *parts, size_t count)
{
	size_t size = ALIGNMENT;

	assert(count <= CACHE_PARTS_MAX);
	for (size_t i = 0; i < count; i++)
		size += parts[i].size + -parts[i].size % ALIGNMENT;

	uint8_t *at = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (at == MAP_FAILED)
		memory_exhausted();
	*entry = (struct cache_entry){ .mapping = bytes_of(at, size) };
	for (size_t i = 0; i < count; i++) {
		entry->parts[i] = bytes_of(at, parts[i].size);
		if (parts[i].size)
			memcpy(at, parts[i].data, parts[i].size);
		at += parts[i].size + -parts[i].size % ALIGNMENT;
	}
}

void cache_entry_deinit(struct cache_entry *entry)
{
	if (entry->mapping.size)
		munmap((void *)entry->mapping.data, entry->mapping.size);
	*entry = (struct cache_entry){};
}

static bool is_ours_alone(const struct stat *status)
{
	return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

bool cache_get(const struct cache *cache, const char *key, struct cache_entry *entry)
{
	if (!cache->folder)
		return false;

	AUTO_FREE char *path = xasprintf("%s/%s" SUFFIX, cache->folder, key);
	AUTO_CLOSE int fd = file_open_regular(path);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) || !is_ours_alone(&status) ||
	    (uint64_t)status.st_size < sizeof(struct header) ||
	    (uint64_t)status.st_size > cache->limit)
		return false;

	const struct header *header = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd,
					   0);

	if (header == MAP_FAILED)
		return false;
	entry->mapping = bytes_of(header, (size_t)status.st_size);

	struct cursor cursor = cursor_over(entry->mapping, 0, false);

	cursor_skip(&cursor, sizeof(*header));
	for (size_t i = 0; i < CACHE_PARTS_MAX; i++) {
		entry->parts[i] = cursor_bytes(&cursor, header->sizes[i]);
		cursor_skip(&cursor, -header->sizes[i] % ALIGNMENT);
	}
	if (cursor.failed || checksum(key, entry->parts) != header->checksum) {
		cache_entry_deinit(entry);
		return false;
	}
	/* The time of change stands for the last use, which few file systems keep. */
	if (time(NULL) - status.st_mtime > SECONDS_BETWEEN_TOUCHES)
		futimens(fd, NULL);
	return true;
}

struct stored_file {
	char *name;
	uint64_t size, time;
};

static int newest_first(const void *a, const void *b)
{
	return compare(((const struct stored_file *)b)->time,
		       ((const struct stored_file *)a)->time);
}

/* Removes what has gone unused the longest, until the rest fits the limit. */
static void trim(struct cache *cache)
{
	VECTOR(struct stored_file) files = {};
	DIR *folder = opendir(cache->folder);
	struct stat status;
	uint64_t total = 0;

	cache->written = 0;
	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (strstr(entry->d_name + 1, SUFFIX) &&
		    !fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
		    S_ISREG(status.st_mode) && status.st_uid == geteuid())
			vector_push(&files,
				    (struct stored_file){
					    xstrdup(entry->d_name),
					    (uint64_t)max(status.st_size, status.st_blocks * 512),
					    (uint64_t)status.st_mtim.tv_sec * NSEC_PER_SEC +
						    (uint64_t)status.st_mtim.tv_nsec });
	vector_sort(&files, newest_first);
	vector_for_each(file, &files) {
		total += file->size;
		if (total > cache->limit || file - files.items >= FILES_MAX)
			unlinkat(dirfd(folder), file->name, 0);
		free(file->name);
	}
	vector_deinit(&files);
	closedir(folder);
}

void cache_deinit(struct cache *cache)
{
	if (cache->written)
		trim(cache);
	free(TAKE(cache->folder));
}

/* Not inside another user's own folder, as when sudo keeps HOME: that user could not use it. */
static bool make_folder(const char *path)
{
	AUTO_FREE char *copy = xstrdup(path);
	const char *parent = dirname(copy);
	struct stat status;

	if (stat(parent, &status) && (errno != ENOENT || !strcmp(parent, path) ||
				      !make_folder(parent) || stat(parent, &status)))
		return false;
	return (status.st_uid == geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH))) &&
	       (!mkdir(path, 0700) || errno == EEXIST);
}

static struct error *write_entry(int fd, const struct header *header, const struct bytes *parts)
{
	static const uint8_t padding[ALIGNMENT];

	TRY(file_write_all(fd, bytes_of(header, sizeof(*header))));
	for (size_t i = 0; i < CACHE_PARTS_MAX; i++) {
		TRY(file_write_all(fd, parts[i]));
		TRY(file_write_all(fd, bytes_of(padding, -parts[i].size % ALIGNMENT)));
	}
	return NULL;
}

void cache_put(struct cache *cache, const char *key, const struct bytes *parts, size_t count)
{
	struct bytes all[CACHE_PARTS_MAX] = {};
	struct header header = {};
	uint64_t size = sizeof(header);

	assert(count <= CACHE_PARTS_MAX);
	for (size_t i = 0; i < count; i++) {
		all[i] = parts[i];
		size += header.sizes[i] = parts[i].size;
	}
	if (!cache->folder || size > cache->limit / 2 ||
	    (access(cache->folder, F_OK) && !make_folder(cache->folder)))
		return;

	AUTO_FREE char *path = xasprintf("%s/%s" SUFFIX, cache->folder, key);
	AUTO_FREE char *scratch = xasprintf("%s.XXXXXX", path);
	AUTO_CLOSE int fd = mkostemp(scratch, O_CLOEXEC);

	if (fd < 0)
		return;
	header.checksum = checksum(key, all);

	struct error *error = write_entry(fd, &header, all);

	if (error || rename(scratch, path))
		unlink(scratch);
	error_free(error);
	if (atomic_fetch_add(&cache->written, size) + size > cache->limit / 8)
		trim(cache);
}
