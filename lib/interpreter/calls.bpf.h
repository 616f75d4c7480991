/* How an interpreter's part of the BPF program reports calls, and describes their code. */
#pragma once

#include "lib/kernel_unwind/walk.bpf.h"

/* What a step of an interpreter's part gives. */
enum call_step {
	CALLS_GO_ON,
	CALLS_DESCRIBED, /* the same, once walk->interpreter.description has been sent */
	CALLS_WHOLE,
	CALLS_CUT,
};

/* False if the report is full. */
static __always_inline bool add_call(struct walk *walk, __u64 code, __u64 position)
{
	union report_entry *entry = next_entry(walk);

	if (!entry)
		return false;
	entry->call = (struct interpreted_call){ code, position };
	walk->report.call_count++;
	return true;
}

static __always_inline bool is_described(__u64 code)
{
	const struct shared_memory *memory = shared_memory();

	return memory && memory->described[code % CODE_SLOTS] == code;
}

static __always_inline __u64 described_size(const struct code_description *description)
{
	return (__u64)description->name_size + description->file_size + description->lines_size;
}

/* Copies the next part of a description, or its start, and gives its size: 0 if that fails. */
static __always_inline __u16 describe_part(struct interpreter_walk *walk, __u64 address, __u64 size,
					   const __u32 limit)
{
	__u64 used = at_most(described_size(&walk->description), 2 * CODE_TEXT_MAX);

	size = at_most(size, limit);
	return bpf_probe_read_user(&walk->described[used], size, (void *)address) ? 0 : size;
}
