/* Gives locations their names, each once. */
#pragma once

#include "lib/object/binary.h"

struct symbolizer;

/* `level` is NAMES_SYMBOLS, which reads no DWARF, or NAMES_FULL. The binaries stay the caller's. */
struct symbolizer *symbolizer_create(struct binaries *binaries, enum name_level level);
void symbolizer_destroy(struct symbolizer *symbolizer);

/* Does nothing if the location has been named at this level already. */
void symbolize_location(struct symbolizer *symbolizer, location_id id);

/* Names all that a sample refers to. Call it before the sample is written anywhere. */
void symbolize_sample(struct symbolizer *symbolizer, struct record *record);
