/* Makes a recording from text, for what no program can be made to do. */
#pragma once

#include "tests/tools/make-trace/file.h"

/*
 * Numbers are written as in C. The lines are:
 *
 *	event ARCH CPUID CONFIG
 *	record TYPE MISC TID CPU TIME FIELD...
 *	sample TID CPU TIME IP
 *	data OFFSET TID CPU REFERENCE FIELD...
 *
 * A FIELD is bytes in hexadecimal, SIZE:NUMBER for a little-endian number, or =TEXT with a NUL.
 * The file points into the script.
 */
MUST_CHECK struct error *script_run(char *script, struct file *file);
