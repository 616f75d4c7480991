/* A host or a guest: what threads, events and objects belong to. */
#pragma once

#include "arch/arch.h"
#include "lib/base/bytes.h"
#include "lib/model/space.h"

/* A header feature of perf.data, as it was written, in the machine's byte order. */
struct feature {
	uint64_t kind; /* perf's HEADER_* number */
	struct bytes data;
};

struct machine {
	uint32_t id; /* from 1; outlives resets */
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
};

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
