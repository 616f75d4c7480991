/* A debug section, inflated and relocated when it is first read. */
#include "lib/binary/dwarf/section.h"

#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "lib/base/cursor.h"
#include "lib/binary/elf_file.h"
#include "lib/binary/inflate/inflate.h"
#include "lib/binary/module.h"

#define COMPRESS_ZSTD 2 /* ELFCOMPRESS_ZSTD, which older headers lack */
#define HUGE_PAGE MIB(2)

/* Page faults would cost as much as inflating does, so large sections get large pages. */
static uint8_t *allocate(struct section *section)
{
	size_t slack = section->size < HUGE_PAGE / 2 ? 0 : HUGE_PAGE;

	if (section->size > SIZE_MAX / 2)
		return NULL;

	size_t mapped = section->size + 2 * slack + 1;
	uint8_t *memory = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			       -1, 0);

	if (memory == MAP_FAILED)
		return NULL;
	section->memory = bytes_of(memory, mapped);
	if (!slack)
		return memory;
	madvise(memory, mapped, MADV_HUGEPAGE);
	return memory + -(uintptr_t)memory % HUGE_PAGE;
}

static bool unpack(const struct section *section, uint8_t *out)
{
	struct bytes stored = section->stored;

	switch (section->compression) {
	case 0: return memcpy(out, stored.data, stored.size);
	case ELFCOMPRESS_ZLIB: return inflate_zlib(stored, out, section->size);
	case COMPRESS_ZSTD:
		return ZSTD_decompress(out, section->size, stored.data, stored.size) ==
		       section->size;
	default: return false;
	}
}

struct bytes section_contents(struct section *section)
{
	if (likely(!section->is_pending))
		return section->contents;
	pthread_mutex_lock(&section->lock);

	uint8_t *out = section->is_pending ? allocate(section) : NULL;

	if (out && unpack(section, out))
		section->contents = bytes_of(out, section->size);
	section_release(section, section->stored);
	section->is_pending = false;
	pthread_mutex_unlock(&section->lock);
	return section->contents;
}

void section_init(struct section *section, const struct elf_file *file, Elf_Scn *header)
{
	struct cursor stored = cursor_over(elf_section_bytes(header), 0, true);
	GElf_Shdr plain;
	GElf_Chdr compressed;

	*section = (struct section){ .lock = PTHREAD_MUTEX_INITIALIZER,
				     .is_mapped = elf_file_is_mapped(file) };
	if (!gelf_getshdr(header, &plain))
		return;
	if ((plain.sh_flags & SHF_COMPRESSED) && gelf_getchdr(header, &compressed)) {
		cursor_skip(&stored, gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT));
		section->compression = compressed.ch_type;
		section->size = compressed.ch_size;
	} else if (bytes_start_with(bytes_of_string(elf_section_name(file->elf, &plain)), ".z")) {
		cursor_skip(&stored, strlen("ZLIB"));
		section->compression = ELFCOMPRESS_ZLIB;
		section->size = cursor_u64(&stored);
	}
	section->stored = cursor_rest(&stored);
	if (!section->compression)
		section->size = section->stored.size;
	section->is_pending = section->compression || file->is_module;
	if (!section->is_pending)
		section->contents = section->stored;
	/* At once, since libelf is for one thread at a time. */
	if (file->is_module && section_contents(section).size)
		module_relocate(file->elf, header, (uint8_t *)section->contents.data,
				section->size);
}

void section_deinit(struct section *section)
{
	if (section->memory.size)
		munmap((void *)section->memory.data, section->memory.size);
}

const char *section_text(struct section *section, uint64_t offset)
{
	struct bytes all = section_contents(section);

	return offset < all.size && memchr(all.data + offset, 0, all.size - offset) ?
		       (const char *)all.data + offset :
		       NULL;
}

void section_release(const struct section *section, struct bytes part)
{
	size_t within = (uintptr_t)part.data % (size_t)getpagesize();

	if (section->is_mapped && part.size >= KIB(64))
		madvise((void *)(part.data - within), part.size + within, MADV_DONTNEED);
}
