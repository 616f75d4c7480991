/* Statically defined markers: the stapsdt notes that <sys/sdt.h> leaves in a binary. */
#pragma once

#include "lib/probe/sites.h"

/* With `wants_dwarf`, each site also gets its function. */
MUST_CHECK struct error *markers_find(struct image *image, const struct point *point,
				      bool wants_dwarf, struct sites *sites);

/* Takes the next of a marker's operands, such as "-4@%ebp", off `*operands`. NULL at their end. */
const char *marker_next_operand(const char **operands, struct strings *arena);

/* Memory that the operand names by a symbol comes out as FETCH_SYMBOL. */
MUST_CHECK struct error *marker_parse_operand(const char *operand,
					      const struct arch_probing *probing,
					      struct strings *arena, struct fetch *fetch);
