/* Sets up unwind.bpf.c. */
#include "lib/kernel_unwind/program.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "lib/bpf/loader.h"
#include "lib/kernel_unwind/settings.h"

static const uint8_t image[] = {
#include "lib/kernel_unwind/unwind.bpf.inc"
};

static const char *const entry_points[HOOK_COUNT] = {
	[HOOK_COUNTER] = "on_counter",
	[HOOK_TRACEPOINT] = "on_tracepoint",
	[HOOK_PROBE] = "on_probe",
};

struct program {
	struct loader loader;
	struct shared_memory *memory;
	int files, chunks, places;
};

static struct bpf_map *map_named(const struct program *program, const char *name)
{
	return bpf_object__find_map_by_name(program->loader.object, name);
}

static struct bpf_program *entry_point(const struct program *program, enum program_hook hook)
{
	return bpf_object__find_program_by_name(program->loader.object, entry_points[hook]);
}

/* The verifier goes through all of the program for each entry point, so none is loaded idly. */
static void fit_to_events(struct program *program, const struct hooked_event *events, size_t count)
{
	size_t ids = 1;

	for (enum program_hook hook = 0; hook < HOOK_COUNT; hook++)
		bpf_program__set_autoload(entry_point(program, hook), false);
	for (size_t i = 0; i < count; i++) {
		bpf_program__set_autoload(entry_point(program, events[i].hook), true);
		if (events[i].hook != HOOK_COUNTER && events[i].counter)
			ids += events[i].counter->ids.count;
	}
	bpf_map__set_max_entries(map_named(program, "event_ids"), (uint32_t)ids);
	bpf_map__set_max_entries(map_named(program, "walks"), (uint32_t)libbpf_num_possible_cpus());
}

struct error *program_create(struct program **result, const struct program_options *options,
			     const struct hooked_event *events, size_t count)
{
	struct program *program = *result = xnew(struct program);
	struct walk_settings settings;

	TRY(walk_settings_init(&settings, options->arch));
	settings.dump_size = options->dump_size;
	settings.is_system_wide = options->is_system_wide;
	settings.always_dumps = options->always_dumps;
	TRY(loader_open(&program->loader, bytes_of(image, sizeof(image)),
			bytes_of(&settings, sizeof(settings))));
	fit_to_events(program, events, count);
	TRY(loader_load(&program->loader));
	program->files = bpf_map__fd(map_named(program, "files"));
	program->chunks = bpf_map__fd(map_named(program, "chunks"));
	program->places = bpf_map__fd(map_named(program, "places"));

	void *memory = mmap(NULL, sizeof(*program->memory), PROT_READ | PROT_WRITE, MAP_SHARED,
			    bpf_map__fd(map_named(program, "shared")), 0);

	if (memory == MAP_FAILED)
		return error_errno("cannot map the BPF program's tables");
	program->memory = memory;
	return NULL;
}

void program_destroy(struct program *program)
{
	if (!program)
		return;
	if (program->memory)
		munmap(program->memory, sizeof(*program->memory));
	loader_deinit(&program->loader);
	free(program);
}

struct counter_request program_output_request(bool with_dumps)
{
	struct counter_request request = loader_output_event(with_dumps ? "the unwinder's dumps" :
									  "the unwinder's stacks");

	/* Newer kernels time a sample before they run the program, and write it after. */
	request.is_timeless = true;
	return request;
}

struct error *program_set_output(struct program *program, bool with_dumps,
				 const struct counter *counter)
{
	return loader_set_output(&program->loader, with_dumps ? "dumps" : "stacks", counter);
}

struct error *program_attach(struct program *program, const struct hooked_event *event)
{
	const struct counter *counter = event->counter;
	int fd = bpf_program__fd(entry_point(program, event->hook));

	/* A counter passes its program on to those that inherit it. A tracepoint has one list. */
	vector_for_each(each, &counter->fds) {
		if (ioctl(each->fd, PERF_EVENT_IOC_SET_BPF, fd) && errno != EEXIST)
			return error_errno("cannot attach the BPF program");
		if (event->hook != HOOK_COUNTER)
			break;
	}
	for (size_t i = 0; event->hook != HOOK_COUNTER && i < counter->ids.count; i++)
		if (bpf_map_update_elem(bpf_map__fd(map_named(program, "event_ids")),
					&counter->ids.items[i], &(uint8_t){ 0 }, BPF_ANY))
			return error_errno("cannot fill the BPF map 'event_ids'");
	return NULL;
}

struct shared_memory *program_memory(const struct program *program)
{
	return program->memory;
}

/* These maps have their memory from the start. An entry that is refused only costs dumps. */

void program_add_file(struct program *program, const struct file_key *key,
		      const struct file_entry *entry)
{
	bpf_map_update_elem(program->files, key, entry, BPF_NOEXIST);
}

void program_add_chunk(struct program *program, struct chunk_key key, struct chunk_entry entry)
{
	__atomic_thread_fence(__ATOMIC_RELEASE); /* its rows come first */
	bpf_map_update_elem(program->chunks, &key, &entry, BPF_NOEXIST);
}

void program_add_place(struct program *program, struct place_key key,
		       const struct packed_rule *rule)
{
	bpf_map_update_elem(program->places, &key, rule, BPF_NOEXIST);
}

/* `key` is room for one. */
static void empty_map(int map, void *key)
{
	while (!bpf_map_get_next_key(map, NULL, key))
		bpf_map_delete_elem(map, key);
}

void program_forget(struct program *program)
{
	empty_map(program->files, &(struct file_key){});
	empty_map(program->chunks, &(struct chunk_key){});
	empty_map(program->places, &(struct place_key){});
	/* A walk that is under way sees this, and gives way to a dump. */
	__atomic_add_fetch(&program->memory->generation, 1, __ATOMIC_SEQ_CST);
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
}
