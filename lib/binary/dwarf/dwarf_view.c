/* A file's DWARF, made ready for libdw. */
#include "lib/binary/dwarf/dwarf_view.h"

#include "lib/base/file.h"
#include "lib/base/pool.h"
#include "lib/binary/dwarf/section.h"
#include "lib/binary/elf_file.h"

/* A section of the view that needs other contents than the file has. */
struct replacement {
	Elf_Scn *header;
	struct section *section;
};

struct replacements {
	struct replacement *items;
	size_t count, capacity; /* as in a VECTOR */
};

/* Hides the sections that are not wanted, and lists those that cannot be used as they are. */
static void plan(struct dwarf_view *view, struct elf_file *file, enum dwarf_part part,
		 struct replacements *replacements)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(view->elf, section)) && gelf_getshdr(section, &header);) {
		const char *name = elf_section_name(view->elf, &header);

		if (header.sh_type == SHT_NOBITS ||
		    !bytes_start_with(bytes_of_string(name), ".debug_"))
			continue;
		if (part == DWARF_FRAMES && strcmp(name, ".debug_frame") != 0) {
			header.sh_type = SHT_NOBITS;
			gelf_update_shdr(section, &header);
		} else if (file->is_module || (header.sh_flags & SHF_COMPRESSED)) {
			vector_push(replacements,
				    (struct replacement){ section,
							  elf_file_debug_section(file, name + 1) });
		}
	}
}

static int by_falling_size(const void *a, const void *b)
{
	return compare(((const struct replacement *)b)->section->size,
		       ((const struct replacement *)a)->section->size);
}

static void inflate_job(void *replacements, size_t index)
{
	section_contents(((struct replacement *)replacements)[index].section);
}

static bool install(const struct replacement *replacement)
{
	struct bytes contents = section_contents(replacement->section);
	Elf_Data *data = elf_getdata(replacement->header, NULL);
	GElf_Shdr header;

	if (!data || contents.size != replacement->section->size ||
	    !gelf_getshdr(replacement->header, &header))
		return false;
	data->d_buf = (void *)contents.data;
	data->d_size = contents.size;
	data->d_type = ELF_T_BYTE;
	header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
	return gelf_update_shdr(replacement->header, &header);
}

void dwarf_view_open(struct dwarf_view *view, struct elf_file *file, enum dwarf_part part,
		     struct pool *pool)
{
	view->tried = true;
	if (file->memory) {
		view->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
		return;
	}

	/* libdw learns from the descriptor in which folder to look for .dwo files. */
	AUTO_CLOSE int fd = file_open_regular(file->path);
	struct replacements replacements = {};
	bool is_whole = true;

	view->elf = elf_file_reopen(file, fd);
	if (!view->elf)
		return;
	plan(view, file, part, &replacements);
	/* The largest section takes as long as all the others, so it starts first. */
	vector_sort(&replacements, by_falling_size);
	pool_run(pool, replacements.count, inflate_job, replacements.items);
	vector_for_each(replacement, &replacements)
		is_whole &= install(replacement);
	vector_deinit(&replacements);
	if (is_whole)
		view->dwarf = dwarf_begin_elf(view->elf, DWARF_C_READ, NULL);
	elf_cntl(view->elf, ELF_C_FDREAD);
}

void dwarf_view_close(struct dwarf_view *view)
{
	dwarf_end(view->dwarf);
	elf_end(view->elf);
}
