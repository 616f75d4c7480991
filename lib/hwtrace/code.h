/* The instructions that a trace ran through: from binaries, JIT dumps and images of the kernel. */
#pragma once

#include <pthread.h>

#include "lib/base/error.h"
#include "lib/hwtrace/history.h"
#include "lib/object/binaries.h"

struct code_options {
	const struct search_paths *paths;
	const char *kcore; /* a copy of /proc/kcore, or NULL */
};

struct code {
	struct code_options options;
	struct elf_file *kcore;
	VECTOR(struct segment) kcore_segments;
	struct binary **by_object; /* NULL until it is asked for */

	pthread_mutex_t lock; /* over `binaries` */
	struct binaries binaries;
};

/* The model is the first pass's, and no longer changes. Deinitialize even after an error. */
MUST_CHECK struct error *code_init(struct code *code, struct model *model,
				   const struct code_options *options);
void code_deinit(struct code *code);

struct code_bytes {
	size_t size; /* 0 if the code is not to be had */
	uint64_t since, until; /* within a view, only compiled code comes and goes */
};

/* Copies up to `size` bytes, as they were at the context's time. Any thread may call it. */
struct code_bytes code_read(struct code *code, const struct history *history,
			    const struct context *context, uint64_t address, uint8_t *to,
			    size_t size);
