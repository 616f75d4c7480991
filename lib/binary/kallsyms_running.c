/* The running kernel's symbols. It takes 50 ms or more to write them, so the cache keeps a copy. */
#include <unistd.h>

#include "lib/base/file.h"
#include "lib/binary/kallsyms.h"
#include "lib/binary/running.h"

#define KEY "running-kernel"

enum { PART_STATE, PART_TEXT, PART_SYMBOLS, PART_COUNT };

/* A module that is loaded again may come to the same address, but its folder is a new one. */
static void put_modules(struct buffer *state)
{
	AUTO_BUFFER struct buffer list = {};
	struct stat status;

	error_free(file_read("/proc/modules", &list));
	for (char *rest = buffer_string(&list), *line; (line = strsep(&rest, "\n")) && *line;) {
		AUTO_FREE char *folder = xasprintf("/sys/module/%s", strsep(&line, " "));

		buffer_printf(state, "%s %s %llu\n", folder, strstr(line ?: "", " 0x") ?: "",
			      stat(folder, &status) ? 0 : (unsigned long long)status.st_ino);
	}
}

/*
 * What a copy is valid for: this boot, these modules, and a user to whom the kernel shows addresses
 * at this moment. False if it does not, or if the boot cannot be told.
 */
static bool describe_kernel(struct buffer *state)
{
	uint64_t text = kallsyms_running_address("_stext");

	error_free(file_read("/proc/sys/kernel/random/boot_id", state));
	if (!text || !state->size)
		return false;
	buffer_put_le64(state, text);
	put_modules(state);
	return true;
}

static bool load(struct kallsyms *kallsyms, const struct cache *cache, struct bytes state)
{
	struct cache_entry *entry = &kallsyms->cached;

	if (cache_get(cache, KEY, entry) && bytes_equal(entry->parts[PART_STATE], state) &&
	    symtab_unpack(&kallsyms->table, entry->parts[PART_SYMBOLS], entry->parts[PART_TEXT]))
		return true;
	cache_entry_deinit(entry);
	return false;
}

static void store(const struct kallsyms *kallsyms, struct cache *cache, struct bytes state)
{
	AUTO_BUFFER struct buffer symbols = {};
	struct bytes parts[PART_COUNT] = { state, buffer_view(&kallsyms->text) };

	symtab_pack(&kallsyms->table, parts[PART_TEXT], &symbols);
	parts[PART_SYMBOLS] = buffer_view(&symbols);
	cache_put(cache, KEY, parts, PART_COUNT);
}

struct error *kallsyms_read_running(struct kallsyms *kallsyms, struct cache *cache,
				    const atomic_bool *unwanted)
{
	AUTO_BUFFER struct buffer state = {};
	bool may_cache = cache->folder && describe_kernel(&state);

	if (may_cache && load(kallsyms, cache, buffer_view(&state)))
		return NULL;

	AUTO_CLOSE int fd = file_open_regular(RUNNING_KALLSYMS);
	struct buffer *text = &kallsyms->text;
	ssize_t size = -1;

	while (fd >= 0 && !(unwanted && *unwanted) &&
	       (size = read(fd, buffer_reserve(text, KIB(64)), KIB(64))) > 0)
		text->size += (size_t)size;
	if (size)
		return error_errno("%s", RUNNING_KALLSYMS);
	kallsyms_parse(kallsyms);
	if (may_cache && !kallsyms_flaw(kallsyms) && !kallsyms->is_cut)
		store(kallsyms, cache, buffer_view(&state));
	return NULL;
}
