/* Writes a perf.data with a hardware trace, and perhaps samples of a clock beside it. */
#pragma once

#include <linux/perf_event.h>

#include "lib/base/buffer.h"
#include "lib/base/error.h"

#define PMU_TYPE 8
#define RECORD_AUXTRACE_INFO 70
#define RECORD_TIME_CONV 79

/* What a kernel record ends with. */
struct stamp {
	int32_t pid, tid, cpu;
	uint64_t time;
};

struct file {
	uint64_t config;
	const char *arch, *cpuid;
	bool is_timeless, has_switches, has_kernel;
	bool has_clock; /* set by its first sample */
	struct buffer data;
	VECTOR(size_t) aux_starts; /* in the data, of the AUXTRACE records */
};

void file_add_record(struct file *file, uint32_t type, uint16_t misc, struct bytes body,
		     struct stamp stamp);
void file_add_words(struct file *file, uint32_t type, const uint64_t *words, size_t count,
		    struct stamp stamp);

#define FILE_ADD_WORDS(file, type, stamp, ...)                  \
	file_add_words(file, type, (uint64_t[]){ __VA_ARGS__ }, \
		       ARRAY_SIZE(((uint64_t[]){ __VA_ARGS__ })), stamp)

void file_add_sample(struct file *file, uint64_t ip, struct stamp stamp);

/* The stamp's cpu is -1 for a thread's buffer, and its time is the hardware's reference. */
void file_add_aux(struct file *file, uint64_t offset, struct bytes data, struct stamp stamp);

/* Writes it to standard output, and frees it. */
MUST_CHECK struct error *file_finish(struct file *file);
