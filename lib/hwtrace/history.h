/*
 * What was mapped and which thread ran, at every time of a recording. It is built in a first pass
 * and then only read, so decoders on any thread can be at any time.
 */
#pragma once

#include "lib/model/model.h"

/*
 * An address space for as long as no code in it is replaced. It holds what is mapped later within
 * that span too, so a trace whose clock lags behind the kernel's still finds its code.
 */
struct view {
	uint32_t id; /* from 1 */
	uint32_t image; /* changes with each fork and exec */
	uint64_t since;
	struct space space;
	struct view *earlier, *later;
};

enum isa {
	ISA_X86_16 = 16,
	ISA_X86_32 = 32,
	ISA_X86_64 = 64,
	ISA_A64 = 1,
	ISA_A32,
	ISA_T32,
};

/* Where, when and for whom a stretch of trace ran. */
struct context {
	int32_t pid, tid, cpu; /* -1 if unknown */
	enum isa isa;
	bool in_guest;
	uint64_t time, until; /* the rest holds from the one up to the other */
	uint32_t image; /* of the thread's process */

	/* For addresses below `kernel_start`, and for the others. */
	uint64_t kernel_start;
	const struct view *views[2]; /* never NULL */
	uint32_t stamps[2]; /* equal stamps mean equal code and equal modes */
};

struct poke {
	uint64_t address, time;
	struct bytes before, after;
};

struct turn {
	uint64_t since;
	int32_t tid;
};

/* A process or a kernel. */
struct owner {
	struct owner_key {
		uint32_t mode; /* enum cpu_mode */
		int32_t pid;
	} key;
	VECTOR(struct view *) views;
};

struct member {
	int32_t tid, pid;
};

struct schedule {
	int32_t cpu;
	VECTOR(struct turn) turns;
};

/* Zeroed, it is empty. The objects in it are the first pass's. */
struct history {
	TABLE(struct owner) owners;
	TABLE(struct member) members;
	TABLE(struct schedule) schedules;
	VECTOR(struct poke) pokes; /* by address, then by time */
	size_t longest_poke;
	uint64_t kernel_start;
	uint32_t view_count;
	bool has_guest_code; /* a guest's code is mapped in its hypervisor, at the same addresses */
};

void history_deinit(struct history *history);

/* Takes the records of one machine, in order, and then history_finish(). */
void history_add(struct history *history, const struct record *record);
void history_finish(struct history *history);

/*
 * Fills in the rest of a context from its `cpu`, `time`, `in_guest` and `tid`. If that is -1, the
 * thread is the one that ran on the CPU. A time of 0 stands for the end of the recording.
 */
void history_locate(const struct history *history, struct context *context);

/* The mapping at an address: the view's own or, failing that, that of one near in time. */
const struct mapping *view_find(const struct view *view, uint64_t address);

static inline const struct view *context_view(const struct context *context, uint64_t address)
{
	return context->views[address >= context->kernel_start];
}

static inline uint32_t context_stamp(const struct context *context, uint64_t address)
{
	return context->stamps[address >= context->kernel_start];
}

static inline enum cpu_mode context_mode(const struct context *context, uint64_t address)
{
	if (address >= context->kernel_start)
		return context->in_guest ? MODE_GUEST_KERNEL : MODE_KERNEL;
	return context->in_guest ? MODE_GUEST_USER : MODE_USER;
}
