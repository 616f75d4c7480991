/*
 * The bytes of AUX buffers. They stay in a file, the input or a temporary one, and are read by
 * place.
 */
#pragma once

#include "lib/model/record.h"

#define AUX_PADDING_MAX 7 /* that perf adds to a chunk */

/* Bytes that came in one piece. */
struct aux_piece {
	uint64_t position; /* among all the bytes that the recording has of its buffer */
	uint64_t size;
	int fd;
	uint64_t file_offset;
};

/* The bytes of one AUXTRACE record. */
struct aux_chunk {
	uint64_t position, size;
	uint64_t offset; /* as the kernel counts it */
	uint64_t reference; /* the hardware's clock, at about their end */
};

/* A PERF_RECORD_AUX: the kernel's word on what the hardware wrote between a start and a stop. */
struct aux_report {
	uint64_t offset, size, flags;
	uint64_t time;
	int32_t cpu, tid; /* -1 if not recorded */
};

struct aux_buffer {
	uint64_t queue;
	int32_t cpu, tid; /* a buffer of one thread has a cpu of -1 */
	uint64_t size;
	VECTOR(struct aux_piece) pieces;
	VECTOR(struct aux_chunk) chunks;
	VECTOR(struct aux_report) reports;
	bool chunk_is_open; /* more pieces of the last chunk are to come */
};

void aux_buffer_deinit(struct aux_buffer *buffer);

/* Notes that a record's bytes lie in a file, which the caller keeps open. */
void aux_buffer_add(struct aux_buffer *buffer, const struct record_aux_data *data, int fd,
		    uint64_t file_offset);

/*
 * Makes `to` the bytes at a position, cut at the buffer's end or where the file cannot be read.
 * Any thread may call it.
 */
struct bytes aux_buffer_read(const struct aux_buffer *buffer, uint64_t position, size_t size,
			     struct buffer *to);

/* Where a pattern first occurs between two positions, or `end`. */
uint64_t aux_buffer_find(const struct aux_buffer *buffer, uint64_t start, uint64_t end,
			 struct bytes pattern);
