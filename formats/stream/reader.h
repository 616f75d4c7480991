/* Reads a stream. */
#pragma once

#include "formats/reader.h"

/* Whether input that starts so is a stream, or one that was cut inside its magic. */
bool stream_recognize(struct bytes start);

/* The source stays the caller's. */
struct reader *stream_reader_create(struct model *model, struct source *source);
