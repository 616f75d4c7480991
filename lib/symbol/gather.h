/* Works out which files a recording's stacks and names need, and puts them in a pack. */
#pragma once

#include "lib/object/binaries.h"

struct gatherer;

struct gatherer *gatherer_create(struct binaries *binaries, const char *folder);

/* Takes each record in turn. What cannot be found raises a notice. */
void gatherer_add(struct gatherer *gatherer, const struct record *record);

/* Frees it, and tells how many files and bytes it has written, or why it could not. */
MUST_CHECK struct error *gatherer_finish(struct gatherer *gatherer, uint64_t *files,
					 uint64_t *bytes);
