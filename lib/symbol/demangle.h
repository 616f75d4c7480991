/* C++ and Rust names as people write them. */
#pragma once

#include "lib/base/buffer.h"

/*
 * Appends the name, without parameters or hash as perf shows it, or as it is if it is not
 * mangled. False if it is mangled and this build has no demangler.
 */
bool demangle(const char *name, struct buffer *out);
