/* Folded text as records, for the commands that do not sum up by name. */
#pragma once

#include "formats/reader.h"

/*
 * Reads all of the text. Each distinct stack then becomes one sample, with its weight as the period
 * and with no thread or time. The caller keeps the input's name.
 */
MUST_CHECK struct error *folded_reader_create(struct model *model, struct source *source,
					      const char *name, struct reader **reader);
