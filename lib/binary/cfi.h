/* The call-frame information of a binary, wherever it keeps it: see also binary_frame_row(). */
#pragma once

#include "lib/binary/elf_file.h"

struct binary;
struct eh_frame;

/* An .eh_frame that is in no file. libdw reads one only from ELF, so this wraps a copy in that. */
struct loose_eh_frame {
	struct elf_file *file;
	Dwarf_CFI *cfi; /* NULL unless the table has 64-bit words in this host's byte order */
};

struct loose_eh_frame loose_eh_frame_open(const struct eh_frame *table, uint16_t elf_machine);
void loose_eh_frame_close(struct loose_eh_frame *loose);

/* Zeroed, it is ready. Each table is opened when those before it have no answer. */
struct cfi {
	struct go_table *go;
	Dwarf_CFI *eh_frame, *debug_frame;
	struct ranges *fdes;
	bool fdes_are_damaged;
	struct loose_eh_frame rest; /* for the FDEs that libdw does not find in the file */
	struct {
		bool go, eh_frame, rest, debug_frame;
	} tried;
};

void cfi_deinit(struct cfi *cfi);

/* The code that each FDE of .eh_frame covers, sorted. Never NULL. */
const struct ranges *binary_fdes(struct binary *binary);

/* As binary_frame_row(), but cheap where there is none: it asks only the index of .eh_frame. */
Dwarf_Frame *binary_eh_frame_row(struct binary *binary, uint64_t vaddr);

/* NULL unless the binary has Go code. See lib/golang/table.h. */
const struct go_table *binary_go_table(struct binary *binary);
