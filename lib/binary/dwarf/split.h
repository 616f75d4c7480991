/* Finds the other half of a skeleton unit: in a package, a .dwo file or the object file. */
#pragma once

#include "lib/binary/dwarf/units.h"
#include "lib/binary/find/finder.h"

/* Where one binary's split units may be. Set the first five, and zero the rest. */
struct split_files {
	struct finder *finder;
	const struct elf_file *binary, *dwarf_file;
	const char *name; /* the binary's, as recorded */

	pthread_mutex_t lock;
	bool package_tried;
	struct elf_file *package; /* a .dwp, or NULL */
	struct dwarf_sections package_sections;
	struct section *package_index;
};

void split_files_deinit(struct split_files *files);

/* Zeroed, it is empty. */
struct split_unit {
	struct loaded_unit loaded;
	struct dwarf_sections sections;
	struct elf_file *file; /* NULL if it is in the package */
};

void split_unit_deinit(struct split_unit *split);

/* Only a unit with the skeleton's ID will do. Any thread may call it. */
bool split_unit_find(struct split_files *files, const struct unit *skeleton,
		     struct split_unit *split);

/* Where a copy of its file is found, given the path of the file with the skeleton. For free(). */
char *split_unit_path_beside(const struct split_unit *split, const char *dwarf_path);
