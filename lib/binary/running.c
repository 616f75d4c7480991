/* The kernel that runs on this machine. */
#include "lib/binary/running.h"

#include <link.h>
#include <sys/auxv.h>

#include "lib/base/file.h"

static struct build_id read_build_id(const char *path)
{
	AUTO_BUFFER struct buffer notes = {};

	error_free(file_read(path, &notes));
	return elf_notes_build_id(buffer_view(&notes));
}

struct build_id running_kernel_build_id(void)
{
	return read_build_id("/sys/kernel/notes");
}

struct build_id running_module_build_id(const char *name)
{
	AUTO_FREE char *path = xasprintf("/sys/module/%s/notes/.note.gnu.build-id", name);

	return read_build_id(path);
}

struct elf_file *running_vdso(void)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!header)
		return NULL;

	/* The section headers come last. */
	size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;

	return elf_file_adopt("[vdso]", memcpy(xmalloc(size), header, size), size);
}
