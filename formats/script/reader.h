/* Reads the text that perf script prints, as samples that have their names already. */
#pragma once

#include "formats/reader.h"

/* Looks at the first lines that are no comments. It takes no bytes. */
MUST_CHECK struct error *script_recognize(struct source *source, bool *is_script);

/* The caller keeps the input's name. */
struct reader *script_reader_create(struct model *model, struct source *source, const char *name);
