/* The call-frame information of a binary, wherever it keeps it. */
#pragma once

#include "lib/object/binary.h"
#include "lib/unwind/exidx.h"

/* Zeroed, it is ready. Each table is opened when those before it have no answer. */
struct cfi {
	Dwarf_CFI *eh_frame, *debug_frame;
	struct exidx exidx;
	bool eh_frame_tried, debug_frame_tried, exidx_tried;
};

void cfi_deinit(struct cfi *cfi);

/* The row for an address, or NULL. The caller frees it. */
Dwarf_Frame *cfi_row(struct cfi *cfi, struct binaries *binaries, struct binary *binary,
		     uint64_t vaddr);

/* Empty if the binary has none. */
const struct exidx *cfi_exidx(struct cfi *cfi, const struct binary *binary);
