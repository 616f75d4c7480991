/* Stands in for libunwind. */
#include "lib/unwind/backend.h"

const struct backend backend_libunwind = { .name = "libunwind", .left_out_by = "NO_LIBUNWIND" };
