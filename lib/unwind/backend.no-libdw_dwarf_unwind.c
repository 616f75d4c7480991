/* Stands in for libdwfl's unwinder. */
#include "lib/unwind/backend.h"

const struct backend backend_libdw = { .name = "libdw", .left_out_by = "NO_LIBDW_DWARF_UNWIND" };
