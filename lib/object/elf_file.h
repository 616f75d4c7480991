/* An open ELF file. It is mapped, and holds no descriptor. */
#pragma once

#include <elfutils/libdw.h>
#include <gelf.h>

#include "lib/model/object.h"

struct elf_file {
	char *path;
	Elf *elf;
	GElf_Ehdr header;
	struct build_id build_id;

	void *memory; /* the image, if it was not opened from a path */
	Dwarf *dwarf;
	bool dwarf_tried;
};

/* NULL, with errno, if the file cannot be opened; ENOEXEC means that it is not ELF. */
struct elf_file *elf_file_open(const char *path);

/* The same for an image in memory from malloc(), which it takes over even on failure. */
struct elf_file *elf_file_adopt(const char *name, void *image, size_t size);

void elf_file_close(struct elf_file *file);

/* The first section of that name or type that has contents, or NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name);
Elf_Scn *elf_file_section_of_type(const struct elf_file *file, uint32_t type);

/* Opened on first use, which inflates compressed sections. NULL if there is none. */
Dwarf *elf_file_dwarf(struct elf_file *file);

/* Finds the GNU build ID among ELF notes that are in this host's byte order. */
struct build_id elf_notes_build_id(struct bytes notes);
