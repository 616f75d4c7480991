/* This process as a recording, for programs that make up samples of it. */
#pragma once

#include <link.h>
#include <linux/perf_event.h>

#include "lib/unwind/unwinder.h"

struct self {
	struct model model;
	struct search_paths paths;
	struct binaries binaries;
	struct machine *machine;
	struct thread *thread;
	struct event *event; /* it samples all 64 registers */
};

static inline void self_map(struct self *self, const char *path, struct mapping mapping)
{
	struct object_identity identity = { .machine = self->machine,
					    .kind = object_classify(bytes_of_string(path), false,
								    true),
					    .path = bytes_of_string(path) };

	mapping.object = model_intern_object(&self->model, &identity);
	mapping.executable = true;
	space_map(thread_space(self->thread), &mapping);
	thread_space(self->thread)->stamp = ++self->model.space_stamps;
}

static inline int self_map_module(struct dl_phdr_info *module, size_t size, void *self)
{
	AUTO_FREE char *path = realpath(*module->dlpi_name ? module->dlpi_name : "/proc/self/exe",
					NULL);

	for (int i = 0; path && i < module->dlpi_phnum; i++) {
		const ElfW(Phdr) *header = &module->dlpi_phdr[i];
		uint64_t start = module->dlpi_addr + header->p_vaddr;

		if (header->p_type == PT_LOAD && (header->p_flags & PF_X))
			self_map(self, path,
				 (struct mapping){ start, start + header->p_filesz,
						   header->p_offset });
	}
	return 0;
}

static inline void self_init(struct self *self)
{
	*self = (struct self){};
	model_init(&self->model);
	binaries_init(&self->binaries, &self->model, &self->paths);
	self->machine = model_add_machine(&self->model);
	self->thread = model_intern_thread(&self->model, self->machine, 1, 1);
	self->event = model_add_event(&self->model, self->machine);
	self->event->attr.user_regs = UINT64_MAX;
	dl_iterate_phdr(self_map_module, self);
}

static inline void self_deinit(struct self *self)
{
	binaries_deinit(&self->binaries);
	model_deinit(&self->model);
}

/* Unwinds a sample with a new unwinder. `registers` are little-endian, by perf's numbers. */
static inline struct error *self_unwind(struct self *self, struct unwind_options options,
					const uint64_t registers[64], struct bytes dump,
					struct sample *result)
{
	struct record record = { .type = RECORD_SAMPLE,
				 .machine = self->machine,
				 .thread = self->thread,
				 .event = self->event };
	struct unwinder *unwinder = unwinder_create(&self->binaries, options);

	sample_set_number(&record.sample, SAMPLE_USER_ABI,
			  self->machine->arch->word_size == 8 ? PERF_SAMPLE_REGS_ABI_64 :
								PERF_SAMPLE_REGS_ABI_32);
	sample_set_bytes(&record.sample, SAMPLE_USER_REGS,
			 bytes_of(registers, 64 * sizeof(*registers)));
	sample_set_number(&record.sample, SAMPLE_DUMP_SIZE, dump.size);
	sample_set_bytes(&record.sample, SAMPLE_DUMP, dump);

	struct error *error = unwind_sample(unwinder, &record);

	unwinder_destroy(unwinder);
	*result = record.sample;
	return error;
}
