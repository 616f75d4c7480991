/*
 * The recorder's side of an interpreter whose calls the BPF program lists. Each has a folder, a row
 * in interpreter.c, a layout in layout.h and its cases in interpreters.bpf.h.
 */
#pragma once

#include "lib/binary/binary.h"
#include "lib/interpreter/layout.h"
#include "lib/model/tables.h"

struct interpreter {
	enum language language;

	/*
	 * Whether a binary holds the interpreter, in a version that can be followed. `base` is the
	 * vaddr that the start of the file would have in the segment of its code. For another
	 * version, it sets `warning`.
	 */
	bool (*recognize)(struct binary *binary, uint64_t base, struct interpreter_layout *layout,
			  char **warning);

	/* The line of a position, by a line table that may be cut or garbled. 0 if it has none. */
	uint32_t (*line_at)(struct bytes lines, uint32_t first_line, uint64_t position);
};

extern const struct interpreter interpreter_python;

/* NULL if there is no such kind. */
const struct interpreter *interpreter_of_kind(uint64_t kind);

/*
 * Sets the layout's kind, and the rest if that is not INTERPRETER_NONE. `offset` is of any code in
 * the binary. The caller frees the result, a warning or NULL.
 */
char *interpreter_recognize(struct binary *binary, uint64_t offset,
			    struct interpreter_layout *layout);
