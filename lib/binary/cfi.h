/* The call-frame information of a binary, wherever it keeps it: see binary_frame_row(). */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

/* Zeroed, it is ready. Each table is opened when those before it have no answer. */
struct cfi {
	Dwarf_CFI *eh_frame, *debug_frame;
	bool eh_frame_tried, debug_frame_tried;
};

void cfi_deinit(struct cfi *cfi);
