/* Folded text as records, which is how every command gets it. */
#pragma once

#include "formats/reader.h"

/*
 * Reads all of the text. Each distinct stack then becomes one sample, with its weight as the period
 * and with no thread or time. The caller keeps the input's name.
 */
MUST_CHECK struct error *folded_reader_create(struct model *model, struct source *source,
					      const char *name, struct reader **reader);
