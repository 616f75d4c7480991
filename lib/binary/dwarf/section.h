/* A debug section, inflated and relocated when it is first read. Any thread may read it. */
#pragma once

#include <gelf.h>
#include <pthread.h>
#include <stdatomic.h>

#include "lib/base/bytes.h"

struct elf_file;

/* Zeroed, it is empty. */
struct section {
	struct bytes stored; /* less the header of its compression */
	uint32_t compression; /* ELFCOMPRESS_*, or 0 */
	uint64_t size;
	bool is_mapped; /* `stored` is in a mapping of the file */

	pthread_mutex_t lock;
	atomic_bool is_pending; /* it has still to be inflated */
	struct bytes contents, memory;
};

/* `header` may be NULL, for an empty one. */
void section_init(struct section *section, const struct elf_file *file, Elf_Scn *header);
void section_deinit(struct section *section);

/* Empty if it is damaged. */
struct bytes section_contents(struct section *section);

/* NULL if there is no text at that offset. */
const char *section_text(struct section *section, uint64_t offset);

/* Drops a part of `stored` from resident memory. Pointers into it stay valid. */
void section_release(const struct section *section, struct bytes part);
