/* The small text files and the folders of /sys and /proc. Paths are printf formats. */
#pragma once

#include "lib/base/buffer.h"

struct number_list {
	int *items;
	size_t count, capacity; /* as in a VECTOR */
};

/* The contents without white space around them, for free(). NULL, with errno, on failure. */
char *sysfs_text(const char *format, ...) PRINTF_LIKE(1, 2);

/* The decimal or 0x number that a file holds, or `otherwise`. */
int64_t sysfs_number(int64_t otherwise, const char *format, ...) PRINTF_LIKE(2, 3);

/* A folder's entries, sorted, without hidden ones. There are none if it cannot be read. */
struct folder {
	VECTOR(char *) names;
};

struct folder folder_list(const char *format, ...) PRINTF_LIKE(1, 2);
void folder_deinit(struct folder *folder);
#define AUTO_FOLDER CLEANUP(folder_deinit)

/* Appends the numbers of text such as "0-3,8", up to 65,536. False for any other text, or NULL. */
bool number_list_parse(struct number_list *list, const char *text);
bool number_list_has(const struct number_list *list, int number);
void number_list_deinit(struct number_list *list);
#define AUTO_NUMBERS CLEANUP(number_list_deinit)

/* The CPUs that are "online", "present" or "possible". */
struct number_list sysfs_cpus(const char *state);

/* The entries of a folder that are numbers: processes, threads or descriptors. */
struct number_list folder_numbers(const char *format, ...) PRINTF_LIKE(1, 2);
