/* Reads the description of CoreSight tracers. */
#include "lib/hwtrace/coresight/tracers.h"

#include <inttypes.h>

#define HEADER_VERSION_MAX 2
#define MAGIC_ETMV3 0x3030303030303030
#define MAGIC_ETMV4 0x4040404040404040
#define MAGIC_ETE 0x5050505050505050
#define WORDS_MAX 9
#define PTM_ARCHITECTURE 3 /* in bits 8 to 11 of ETMIDR */

static void read_tracer(struct tracer *tracer, uint64_t magic, const uint64_t *words)
{
	tracer->config = (uint32_t)words[0];
	tracer->trace_id = words[1] & TRACE_ID_MASK;
	if (magic == MAGIC_ETMV3) {
		tracer->id1 = (uint32_t)words[2];
		tracer->id0 = (uint32_t)words[3];
		tracer->protocol = (tracer->id0 >> 8 & 0xf) == PTM_ARCHITECTURE ? PROTOCOL_PTM :
										  PROTOCOL_ETMV3;
		return;
	}
	tracer->protocol = magic == MAGIC_ETE ? PROTOCOL_ETE : PROTOCOL_ETMV4;
	tracer->id0 = (uint32_t)words[2];
	tracer->id1 = (uint32_t)words[3];
	tracer->id2 = (uint32_t)words[4];
	tracer->id8 = (uint32_t)words[5];
	tracer->architecture = magic == MAGIC_ETE ? (uint32_t)words[7] : 0;
	tracer->has_kernel_clock = words[magic == MAGIC_ETE ? 8 : 7] == 1;
}

struct error *tracers_read(struct tracers *tracers, struct cursor *info, uint32_t *pmu)
{
	uint64_t version = cursor_u64(info), pmu_and_cpus = cursor_u64(info);

	cursor_skip(info, 8);
	*pmu = (uint32_t)(pmu_and_cpus >> 32);
	if (version > HEADER_VERSION_MAX)
		return error_new("CoreSight metadata of version %" PRIu64 " is too new", version);
	/* CPUs that are offline or have no tracer are left out, or left as zeroes. */
	for (uint32_t i = 0; i < (uint32_t)pmu_and_cpus && cursor_left(info); i++) {
		uint64_t magic = cursor_u64(info), words[WORDS_MAX] = {};

		if (!magic)
			break;
		if (magic != MAGIC_ETMV3 && magic != MAGIC_ETMV4 && magic != MAGIC_ETE)
			return error_new("a CoreSight tracer is of the unknown kind %#" PRIx64,
					 magic);

		struct tracer tracer = { .cpu = (int32_t)cursor_u64(info) };
		uint64_t count = version ? cursor_u64(info) : magic == MAGIC_ETMV3 ? 4 : 7;

		for (uint64_t k = 0; k < count && !info->failed; k++) {
			uint64_t word = cursor_u64(info);

			if (k < WORDS_MAX)
				words[k] = word;
		}
		read_tracer(&tracer, magic, words);
		vector_push(&tracers->all, tracer);
	}
	return NULL;
}

void tracers_release(void *tracers)
{
	vector_deinit(&((struct tracers *)tracers)->all);
}
