/* The parts of the recorder's side of CPython. */
#pragma once

#include "lib/base/bytes.h"
#include "lib/interpreter/python/layout.h"

#define PYTHON_MINOR_FIRST 11
#define PYTHON_MINOR_LAST 14

/*
 * Fills in the offsets of members, for a version as Py_Version has it. `runtime` is what the file
 * holds from _PyRuntime on. False if the version is not known, or its offsets make no sense.
 */
bool python_find_layout(uint64_t version, struct bytes runtime, struct python_layout *layout);

/* See struct interpreter. A position is the offset of an instruction, in bytes. */
uint32_t python_line_at(struct bytes lines, uint32_t first_line, uint64_t position);
