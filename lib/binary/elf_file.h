/* An open ELF file. It is mapped, and holds no descriptor. */
#pragma once

#include <elfutils/libdw.h>
#include <gelf.h>
#include <sys/stat.h>

#include "lib/base/buffer.h"
#include "lib/base/build_id.h"
#include "lib/binary/dwarf/dwarf_view.h"

struct elf_file {
	char *path;
	Elf *elf;
	GElf_Ehdr header;
	struct build_id build_id;

	void *memory; /* the image, if it was not opened from a path */
	struct stat status; /* when it was opened */
	bool is_module; /* see module.h */
	VECTOR(struct named_section *) debug_sections; /* that have been asked for */
	struct dwarf_view views[DWARF_PART_COUNT];
};

/* NULL, with errno, if the file cannot be opened; ENOEXEC means that it is not ELF. */
struct elf_file *elf_file_open(const char *path);

/* The same for an image in memory from malloc(), which it takes over even on failure. */
struct elf_file *elf_file_adopt(const char *name, void *image, size_t size);

void elf_file_close(struct elf_file *file);

/* A handle whose contents may be changed, from a descriptor. NULL unless it is the same file. */
Elf *elf_file_reopen(const struct elf_file *file, int fd);

/* Gives a kernel module's sections their addresses. */
void elf_file_make_module(struct elf_file *file);

/* A generation counts only if it is not 0 and the file system tells the file's. */
bool elf_file_is_inode(const struct elf_file *file, uint64_t inode, uint64_t generation);

/* Whether it has been written to since it was opened. A new file of its name does not count. */
bool elf_file_was_overwritten(const struct elf_file *file);

/* Whether its path still leads to it, and not only for as long as some process runs. */
bool elf_file_is_still_there(const struct elf_file *file);

/* Whether its tables of segments or sections lie past its end. */
bool elf_file_is_cut(const struct elf_file *file);

/* Whether its image is a mapping of the file, whose pages can be dropped and read again. */
bool elf_file_is_mapped(const struct elf_file *file);

/* A name that changes whenever the contents may have, for the caller to free. */
char *elf_file_cache_key(const struct elf_file *file);

/* False for a separate debug file. */
bool elf_file_has_code(const struct elf_file *file);

bool elf_file_has_dwarf(const struct elf_file *file);

struct bytes elf_file_image(const struct elf_file *file);

static inline bool elf_file_is_big_endian(const struct elf_file *file)
{
	return file->header.e_ident[EI_DATA] == ELFDATA2MSB;
}

/* The first segment of a type. */
bool elf_file_segment(const struct elf_file *file, uint32_t type, GElf_Phdr *header);

/* A PT_LOAD, where the program itself has it, even if this is only its debug file. */
struct load_segment {
	int next; /* 0 to start */
	uint64_t offset, vaddr, size;
	bool is_code;
};

bool elf_file_next_load(const struct elf_file *file, struct load_segment *load);

/* What the file has from an address to the end of its segment; empty if it has nothing there. */
struct bytes elf_file_loaded_at(const struct elf_file *file, uint64_t vaddr);

/* The first section of that name or type that has contents, or NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name);
Elf_Scn *elf_file_section_of_type(const struct elf_file *file, uint32_t type);

/* NULL if it has none. */
const char *elf_section_name(Elf *elf, const GElf_Shdr *header);

/* By a name such as "debug_info", whichever way it is compressed. Empty if there is none. */
struct section *elf_file_debug_section(struct elf_file *file, const char *name);

/* The value of any symbol of SHT_SYMTAB, even one that marks no code or data. */
bool elf_file_symbol(const struct elf_file *file, const char *name, uint64_t *value);

/* As the file stores them. Empty for NULL. */
struct bytes elf_section_bytes(Elf_Scn *section);

/* An entry of an SHT_RELA or SHT_REL section. The latter's has no addend. */
bool elf_relocation(Elf_Data *entries, int index, GElf_Rela *entry);

/* The first use inflates compressed sections. NULL if there is none. `pool` may be NULL. */
Dwarf *elf_file_dwarf_part(struct elf_file *file, enum dwarf_part part, struct pool *pool);

static inline Dwarf *elf_file_dwarf(struct elf_file *file)
{
	return elf_file_dwarf_part(file, DWARF_WHOLE, NULL);
}

/* Finds the GNU build ID among ELF notes that are in this host's byte order. */
struct build_id elf_notes_build_id(struct bytes notes);
