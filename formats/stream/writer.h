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

/*
 * The fast way to write many samples that differ only in `ip`, `target` and plain numbers, and have
 * no stack or branches. Encode each once, which fails if it is too large. Then write runs of them,
 * with a record that gives all that they share.
 */
bool stream_encode_sample(struct stream_writer *writer, const struct sample *sample,
			  struct sample_code *code);
void stream_write_codes(struct stream_writer *writer, const struct record *record,
			const struct sample_code *codes, size_t count);
