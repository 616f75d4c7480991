/* The names of C++, Rust, D and OCaml as people write them. */
#pragma once

#include "lib/base/buffer.h"

/*
 * Appends the name, without parameters or hash as perf shows it, or as it is if it is not
 * mangled. False if it is mangled and this build has no demangler.
 */
bool demangle(const char *name, struct buffer *out);

/* The part of that which needs libiberty. */
bool demangle_with_libiberty(const char *name, struct buffer *out);
