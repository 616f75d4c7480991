/* The small text files and the folders of /sys and /proc. */
#include "lib/record/sysfs.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>

#include "lib/base/file.h"
#include "lib/base/text.h"

#define LIST_MAX 65536 /* numbers in one text */

#define FORMAT_PATH(format)                                        \
	({                                                         \
		va_list arguments_;                                \
		va_start(arguments_, format);                      \
		char *formatted_ = xvasprintf(format, arguments_); \
		va_end(arguments_);                                \
		formatted_;                                        \
	})

char *sysfs_text(const char *format, ...)
{
	AUTO_FREE char *path = FORMAT_PATH(format);
	AUTO_BUFFER struct buffer text = {};
	struct error *error = file_read(path, &text);

	if (!error)
		return bytes_to_string(text_trim(buffer_view(&text)));
	error_free(error);
	return NULL;
}

int64_t sysfs_number(int64_t otherwise, const char *format, ...)
{
	AUTO_FREE char *path = FORMAT_PATH(format);
	AUTO_FREE char *text = sysfs_text("%s", path);
	char *end = text;
	uint64_t number = text ? strtoull(text, &end, strncmp(text, "0x", 2) ? 10 : 16) : 0;

	return end == text ? otherwise : (int64_t)number;
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

struct folder folder_list(const char *format, ...)
{
	AUTO_FREE char *path = FORMAT_PATH(format);
	struct folder folder = {};
	DIR *stream = opendir(path);

	if (!stream)
		return folder;
	for (const struct dirent *entry; (entry = readdir(stream));)
		if (entry->d_name[0] != '.')
			vector_push(&folder.names, xstrdup(entry->d_name));
	closedir(stream);
	vector_sort(&folder.names, compare_names);
	return folder;
}

void folder_deinit(struct folder *folder)
{
	vector_for_each(name, &folder->names)
		free(*name);
	vector_deinit(&folder->names);
}

bool number_list_parse(struct number_list *list, const char *text)
{
	long room = LIST_MAX;

	for (char *end; text && isdigit((uint8_t)*text); text = end + 1) {
		long first = strtol(text, &end, 10), last = first;

		if (*end == '-' && isdigit((uint8_t)end[1]))
			last = strtol(end + 1, &end, 10);
		if (last < first || last >= INT_MAX || last - first >= room)
			return false;
		room -= last - first + 1;
		while (first <= last)
			vector_push(list, (int)first++);
		if (*end != ',')
			return !*end;
	}
	return false;
}

bool number_list_has(const struct number_list *list, int number)
{
	vector_for_each(item, list)
		if (*item == number)
			return true;
	return false;
}

void number_list_deinit(struct number_list *list)
{
	vector_deinit(list);
}

struct number_list sysfs_cpus(const char *state)
{
	AUTO_FREE char *text = sysfs_text("/sys/devices/system/cpu/%s", state);
	struct number_list cpus = {};

	number_list_parse(&cpus, text);
	return cpus;
}

struct number_list folder_numbers(const char *format, ...)
{
	AUTO_FREE char *path = FORMAT_PATH(format);
	AUTO_FOLDER struct folder folder = folder_list("%s", path);
	struct number_list numbers = {};

	vector_for_each(name, &folder.names)
		number_list_parse(&numbers, *name);
	return numbers;
}
