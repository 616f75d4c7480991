/* What the kernel's printf makes of "%p" and the letters after it. */
#pragma once

#include "lib/tracepoint/argument.h"

/* Appends it, unescaped. `width` is that of the conversion, which some letters take as a count. */
void pointer_put(struct evaluation *evaluation, const char *letters, uint32_t term, size_t width,
		 struct buffer *out);
