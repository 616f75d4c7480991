/* A file's DWARF, made ready for libdw. */
#include "lib/binary/dwarf_view.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <zstd.h>

#include "lib/base/file.h"
#include "lib/binary/elf_file.h"
#include "lib/binary/inflate.h"
#include "lib/binary/module.h"

#define COMPRESS_ZSTD 2 /* ELFCOMPRESS_ZSTD, which older headers lack */
#define HUGE_PAGE MIB(2)
#define WORTH_A_THREAD KIB(256)

/* A section that needs contents of its own. */
struct job {
	Elf_Scn *section;
	uint32_t compression; /* 0 for a plain copy */
	struct bytes stored;
	uint8_t *contents;
	size_t size;
	bool done;
};

struct jobs {
	struct job *items;
	size_t count, capacity; /* as in a VECTOR */
	atomic_size_t taken;
};

static bool is_wanted(const char *name, enum dwarf_part part)
{
	static const char *const for_lines[] = {
		"info", "abbrev",      "line",	 "line_str", "str",
		"addr", "str_offsets", "ranges", "rnglists",
	};

	for (size_t i = 0; i < ARRAY_SIZE(for_lines); i++)
		if (!strcmp(name, for_lines[i]))
			return true;
	return part == DWARF_WHOLE;
}

/* Page faults would cost as much as inflating does, so large sections get large pages. */
static uint8_t *allocate(struct dwarf_view *view, size_t size)
{
	size_t slack = size < HUGE_PAGE / 2 ? 0 : HUGE_PAGE;

	if (size > SIZE_MAX / 2)
		return NULL;

	size_t mapped = size + 2 * slack + 1;
	uint8_t *memory = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			       -1, 0);

	if (memory == MAP_FAILED)
		return NULL;
	vector_push(&view->mappings, bytes_of(memory, mapped));
	if (!slack)
		return memory;
	madvise(memory, mapped, MADV_HUGEPAGE);
	return memory + -(uintptr_t)memory % HUGE_PAGE;
}

static void add_job(struct dwarf_view *view, struct jobs *jobs, Elf_Scn *section, bool compressed)
{
	Elf_Data *data = elf_getdata(section, NULL);
	struct job job = { .section = section };
	GElf_Chdr header;

	if (!data || !data->d_buf || (compressed && !gelf_getchdr(section, &header)))
		return;

	size_t skipped = compressed ? gelf_fsize(view->elf, ELF_T_CHDR, 1, EV_CURRENT) : 0;

	job.stored = bytes_of((uint8_t *)data->d_buf + skipped, data->d_size - skipped);
	job.compression = compressed ? header.ch_type : 0;
	job.size = compressed ? header.ch_size : data->d_size;
	job.contents = allocate(view, job.size);
	vector_push(jobs, job);
}

/* Hides the sections that are not wanted, and lists those that cannot be used as they are. */
static void plan(struct dwarf_view *view, enum dwarf_part part, bool is_module, struct jobs *jobs)
{
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(view->elf, &names);
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(view->elf, section)) && gelf_getshdr(section, &header);) {
		const char *name = elf_strptr(view->elf, names, header.sh_name);

		if (header.sh_type == SHT_NOBITS ||
		    !bytes_start_with(bytes_of_string(name), ".debug_"))
			continue;
		if (!is_wanted(name + strlen(".debug_"), part)) {
			header.sh_type = SHT_NOBITS;
			gelf_update_shdr(section, &header);
		} else if (is_module || (header.sh_flags & SHF_COMPRESSED)) {
			add_job(view, jobs, section, header.sh_flags & SHF_COMPRESSED);
		}
	}
}

static void run_job(struct job *job)
{
	if (!job->contents)
		return;
	if (job->compression == ELFCOMPRESS_ZLIB)
		job->done = inflate_zlib(job->stored, job->contents, job->size);
	else if (job->compression == COMPRESS_ZSTD)
		job->done = ZSTD_decompress(job->contents, job->size, job->stored.data,
					    job->stored.size) == job->size;
	else if (!job->compression && job->size == job->stored.size)
		job->done = memcpy(job->contents, job->stored.data, job->size);
}

static void *take_jobs(void *argument)
{
	struct jobs *jobs = argument;

	for (size_t next; (next = jobs->taken++) < jobs->count;)
		run_job(&jobs->items[next]);
	return NULL;
}

static int by_falling_size(const void *a, const void *b)
{
	return compare(((const struct job *)b)->stored.size, ((const struct job *)a)->stored.size);
}

/* The largest section takes as long as all the others, so it starts first and shares no CPU. */
static void run_jobs(struct jobs *jobs)
{
	VECTOR(pthread_t) helpers = {};
	int cpus = get_nprocs();
	pthread_t helper;

	vector_sort(jobs, by_falling_size);
	vector_for_each(job, jobs)
		if (job > jobs->items && job - jobs->items < cpus &&
		    job->stored.size >= WORTH_A_THREAD &&
		    !pthread_create(&helper, NULL, take_jobs, jobs))
			vector_push(&helpers, helper);
	take_jobs(jobs);
	vector_for_each(started, &helpers)
		pthread_join(*started, NULL);
	vector_deinit(&helpers);
}

static bool install(struct dwarf_view *view, const struct job *job, bool is_module)
{
	Elf_Data *data = elf_getdata(job->section, NULL);
	GElf_Shdr header;

	if (!job->done || !gelf_getshdr(job->section, &header))
		return false;
	if (is_module)
		module_relocate(view->elf, job->section, job->contents, job->size);
	data->d_buf = job->contents;
	data->d_size = job->size;
	data->d_type = ELF_T_BYTE;
	header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
	return gelf_update_shdr(job->section, &header);
}

static bool prepare_sections(struct dwarf_view *view, enum dwarf_part part, bool is_module)
{
	struct jobs jobs = {};
	bool whole = true;

	plan(view, part, is_module, &jobs);
	run_jobs(&jobs);
	vector_for_each(job, &jobs)
		whole &= install(view, job, is_module);
	vector_deinit(&jobs);
	return whole;
}

void dwarf_view_open(struct dwarf_view *view, const struct elf_file *file, enum dwarf_part part)
{
	view->tried = true;
	if (file->memory) {
		view->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
		return;
	}

	/* libdw learns from the descriptor in which folder to look for .dwo files. */
	AUTO_CLOSE int fd = file_open_regular(file->path);

	view->elf = elf_file_reopen(file, fd);
	if (!view->elf)
		return;
	if (file->is_module)
		module_lay_out(view->elf);
	if (prepare_sections(view, part, file->is_module))
		view->dwarf = dwarf_begin_elf(view->elf, DWARF_C_READ, NULL);
	elf_cntl(view->elf, ELF_C_FDREAD);
}

void dwarf_view_close(struct dwarf_view *view)
{
	dwarf_end(view->dwarf);
	elf_end(view->elf);
	vector_for_each(mapping, &view->mappings)
		munmap((void *)mapping->data, mapping->size);
	vector_deinit(&view->mappings);
}
