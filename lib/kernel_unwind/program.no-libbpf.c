/* Stands in for the unwinder's BPF program. With none created, the rest is never called. */
#include "lib/kernel_unwind/program.h"

struct error *program_create(struct program **result, const struct program_options *options,
			     const struct hooked_event *events, size_t count)
{
	*result = NULL;
	return error_new("this build lacks it; build with libbpf and clang, and without NO_LIBBPF");
}

void program_destroy(struct program *program)
{
}

struct counter_request program_output_request(bool with_dumps)
{
	abort();
}

struct error *program_set_output(struct program *program, bool with_dumps,
				 const struct counter *counter)
{
	abort();
}

struct error *program_attach(struct program *program, const struct hooked_event *event)
{
	abort();
}

struct shared_memory *program_memory(const struct program *program)
{
	abort();
}

void program_add_file(struct program *program, const struct file_key *key,
		      const struct file_entry *entry)
{
	abort();
}

void program_add_chunk(struct program *program, struct chunk_key key, struct chunk_entry entry)
{
	abort();
}

void program_add_place(struct program *program, struct place_key key,
		       const struct packed_rule *rule)
{
	abort();
}

void program_forget(struct program *program)
{
	abort();
}
