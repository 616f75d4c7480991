/* Writes records as a stream, with each definition before the first record that needs it. */
#pragma once

#include "lib/base/sink.h"
#include "lib/model/model.h"

struct stream_writer;

/* Writes the header. Failures to write collect in the sink. */
struct stream_writer *stream_writer_create(const struct model *model, struct sink *sink);
void stream_writer_destroy(struct stream_writer *writer);

/* RECORD_END says that the stream is whole, so write it only on success. */
void stream_write(struct stream_writer *writer, const struct record *record);
