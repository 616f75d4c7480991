/* A host or a guest: what threads, events and objects belong to. */
#pragma once

#include "arch/arch.h"
#include "lib/base/bytes.h"
#include "lib/model/labels.h"
#include "lib/model/space.h"

#define FEATURE_COMMAND_LINE 11

/* A header feature of perf.data, as it was written, in the machine's byte order. */
struct feature {
	uint64_t kind; /* perf's HEADER_* number */
	struct bytes data;
};

struct machine {
	uint32_t id; /* from 1; outlives resets, and is never reused */
	struct machine *host; /* NULL unless this is a guest */
	int32_t pid; /* of a guest's hypervisor process; 0 for perf's default guest */

	/* NULL where not recorded. The machine owns them. */
	char *hostname, *release, *arch_name;
	const struct arch *arch; /* NULL if we do not know it */
	bool big_endian; /* of raw payloads, stack dumps, features and perf records */

	/* One instant on both clocks, in nanoseconds. wall_time is 0 if it was not recorded. */
	uint64_t wall_time, clock_time;
	uint32_t clock_id;
	struct bytes time_conv; /* the body of perf's TIME_CONV record, if there was one */

	VECTOR(struct feature) features;
	struct space kernel;

	/* These are a host's, and hold for its guests too. */
	struct labels labels;
	bool has_raw_addresses; /* its reader finds each frame's object in the address spaces */
	bool is_series; /* of perf record --switch-output, so it may go on in another file */
	enum { MACHINE_OPEN, MACHINE_CLOSED, MACHINE_ENDED } state; /* see model_close_machine() */
	bool end_was_read; /* its stream has said that it ends, and will not refer to it again */
	uint32_t holders; /* count yourself in, and no reset frees it or its events */
	bool kept; /* across the coming reset */
};

/* The machine itself, unless it is a guest. */
#define machine_host(machine) ((machine)->host ? (machine)->host : (machine))

static inline bool machine_has_ended(const struct machine *machine)
{
	return machine_host(machine)->state == MACHINE_ENDED;
}

void machine_destroy(struct machine *machine);

void machine_set_arch(struct machine *machine, struct bytes name);

/* Keeps a copy, in place of any earlier feature of its kind. */
void machine_set_feature(struct machine *machine, const struct feature *feature);

/* NULL if it was not recorded. */
const struct feature *machine_feature(const struct machine *machine, uint64_t kind);

/* From the processor's time-stamp counter to the records' clock. False if that is not known. */
bool machine_time_of_tsc(const struct machine *machine, uint64_t tsc, uint64_t *time);

/* The architecture of registers sampled under a PERF_SAMPLE_REGS_ABI_*. NULL if unknown. */
const struct arch *machine_arch_for_abi(const struct machine *machine, uint64_t abi);
