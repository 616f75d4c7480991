/* The unwinder's BPF program: loading it, attaching it to events, and changing its maps. */
#pragma once

#include "arch/arch.h"
#include "lib/kernel_unwind/maps.h"
#include "lib/record/counter.h"

/* The kernel wants a program of another type for each. */
enum program_hook { HOOK_COUNTER, HOOK_TRACEPOINT, HOOK_PROBE, HOOK_COUNT };

/* An event whose samples are to be unwound. */
struct hooked_event {
	const struct counter *counter;
	enum program_hook hook;
};

struct program_options {
	const struct arch *arch; /* the running kernel's, or NULL if we do not know it */
	uint32_t dump_size;
	bool is_system_wide;
	bool always_dumps; /* beside the frames, so that the two can be compared */
};

struct program;

/* Loads it for these events, or says what is missing. Destroy the result even on failure. */
MUST_CHECK struct error *program_create(struct program **result,
					const struct program_options *options,
					const struct hooked_event *events, size_t count);
void program_destroy(struct program *program);

/* Reports will be samples of one of these two. Those of `dumps` should have the user's stack. */
struct counter_request program_output_request(bool with_dumps);
MUST_CHECK struct error *program_set_output(struct program *program, bool with_dumps,
					    const struct counter *counter);

/* It stays until the event is closed. */
MUST_CHECK struct error *program_attach(struct program *program, const struct hooked_event *event);

/* Any thread may use these. */

struct shared_memory *program_memory(const struct program *program);
void program_add_file(struct program *program, const struct file_key *key,
		      const struct file_entry *entry);
void program_add_chunk(struct program *program, struct chunk_key key, struct chunk_entry entry);
void program_add_place(struct program *program, struct place_key key,
		       const struct packed_rule *rule);

/* Removes all of those. After it, rows and rules may be overwritten. */
void program_forget(struct program *program);
