/* Arm SPE: each record of packets describes one sampled operation. */
#include "lib/hwtrace/decoder.h"

#include <linux/perf_event.h>

#include "lib/hwtrace/spe/packet.h"

#define ADDRESS_BITS 56
#define IS_STORE 1 /* in the payload of a load or store */
#define IS_CONDITIONAL 1 /* in that of a branch */
#define MIDR_MODEL_MASK 0xff00fff0

#define LEVEL(name) PERF_MEM_S(LVL, name)
#define HIT(name) (LEVEL(HIT) | LEVEL(name) | PERF_MEM_S(LVLNUM, name))

/*
 * Arm's cores that share one numbering of data sources: Neoverse N1, V1, N2 and V2, and their kin.
 */
static const uint32_t common_cores[] = { 0x4100d0c0, 0x4100d400, 0x4100d490, 0x4100d4f0, 0x4100d4c0,
					 0x4100d4e0, 0x4100d810, 0x4100d850, 0x4100d870 };

static const uint64_t common_sources[] = {
	[0] = HIT(L1) | PERF_MEM_S(SNOOP, NONE),
	[8] = HIT(L2) | PERF_MEM_S(SNOOP, NONE),
	[9] = HIT(L2) | PERF_MEM_S(SNOOPX, PEER),
	[10] = HIT(L3) | PERF_MEM_S(SNOOPX, PEER),
	[11] = HIT(L3) | PERF_MEM_S(SNOOP, HIT),
	[12] = HIT(L3) | PERF_MEM_S(SNOOPX, PEER),
	[13] = LEVEL(REM_CCE1) | PERF_MEM_S(LVLNUM, ANY_CACHE) | PERF_MEM_S(REMOTE, REMOTE) |
	       PERF_MEM_S(SNOOPX, PEER),
	[14] = LEVEL(HIT) | LEVEL(LOC_RAM) | PERF_MEM_S(LVLNUM, RAM) | PERF_MEM_S(SNOOP, NONE),
};

struct settings {
	bool has_common_sources;
};

struct state {
	struct context context;
	bool is_lost; /* the rest of a damaged record is being skipped */

	struct pending {
		struct step step;
		struct operation operation;
		int32_t tid;
		bool has_tid, has_source, is_store;
	} record;
};

static struct error *configure(struct trace *trace, struct cursor *info, uint32_t *pmu)
{
	struct settings *settings = trace->settings;
	AUTO_FREE char *cpuid = trace_cpuid(trace);
	uint64_t midr = strtoull(cpuid, NULL, 16);

	*pmu = spe_read_pmu(info);
	for (size_t i = 0; i < ARRAY_SIZE(common_cores); i++)
		settings->has_common_sources |= (midr & MIDR_MODEL_MASK) == common_cores[i];
	return NULL;
}

static void plan(struct trace *trace, const struct aux_buffer *buffer)
{
	trace_cut_at_trouble(buffer, trace_add_lane(trace, buffer));
}

static uint64_t hit_or_miss(uint64_t events, uint64_t access, uint64_t miss, uint64_t level)
{
	return events & (access | miss) ? level | (events & miss ? LEVEL(MISS) : LEVEL(HIT)) : 0;
}

static uint64_t data_source(const struct settings *settings, const struct pending *record)
{
	uint64_t events = record->operation.events, source = record->operation.source;
	uint64_t result = record->is_store ? PERF_MEM_S(OP, STORE) : PERF_MEM_S(OP, LOAD);
	uint64_t last_level = hit_or_miss(events, OPERATION_LLC_ACCESS, OPERATION_LLC_MISS,
					  LEVEL(L3));

	if (events & (OPERATION_TLB_ACCESS | OPERATION_TLB_MISS))
		result |= PERF_MEM_S(TLB, WK) |
			  (events & OPERATION_TLB_MISS ? PERF_MEM_S(TLB, MISS) :
							 PERF_MEM_S(TLB, HIT));
	if (settings->has_common_sources && record->is_store)
		return result | LEVEL(NA) | PERF_MEM_S(LVLNUM, NA) | PERF_MEM_S(SNOOP, NA);
	if (settings->has_common_sources && record->has_source)
		return result | (source < ARRAY_SIZE(common_sources) ? common_sources[source] : 0);
	result |= last_level ?
			  last_level :
			  hit_or_miss(events, OPERATION_L1_ACCESS, OPERATION_L1_MISS, LEVEL(L1));
	return result | (events & OPERATION_REMOTE ? LEVEL(REM_CCE1) : 0);
}

static void end_record(struct decoding *decoding)
{
	struct state *state = decoding->state;
	struct pending *record = &state->record;
	struct context *context = &state->context;
	uint64_t time = record->step.time;

	if (!context->views[0] || time >= context->until ||
	    (record->has_tid && record->tid != context->tid)) {
		*context = trace_context(decoding->trace, decoding->buffer, decoding->stretch,
					 time);
		if (record->has_tid) {
			context->tid = record->tid;
			history_locate(&decoding->trace->history, context);
		}
		batch_add_context(decoding->batch, context);
	}
	if (record->operation.is_memory)
		record->operation.data_src = data_source(decoding->trace->settings, record);
	record->step.kind = STEP_OPERATION;
	record->step.detail = (uint32_t)decoding->batch->operations.count;
	vector_push(&decoding->batch->operations, record->operation);
	vector_push(&decoding->batch->steps, record->step);
}

/* The top byte holds the exception level or a tag. The bit below it tells kernel from user. */
static void take_address(struct pending *record, const struct spe_packet *packet)
{
	uint64_t address = (uint64_t)((int64_t)(packet->payload << (64 - ADDRESS_BITS)) >>
				      (64 - ADDRESS_BITS));

	if (packet->index == SPE_PC)
		record->step.from = address;
	else if (packet->index == SPE_TARGET)
		record->step.to = address;
	else if (packet->index == SPE_VIRTUAL)
		record->operation.address = address;
	else if (packet->index == SPE_PHYSICAL)
		record->operation.physical_address = packet->payload & (BIT(ADDRESS_BITS) - 1);
}

static void take_detail(struct pending *record, const struct spe_packet *packet)
{
	struct operation *operation = &record->operation;

	switch (packet->kind) {
	case SPE_ADDRESS: take_address(record, packet); break;
	case SPE_EVENTS: operation->events = packet->payload; break;
	case SPE_SOURCE:
		operation->source = (uint16_t)packet->payload;
		record->has_source = true;
		break;
	case SPE_CONTEXT:
		record->tid = (int32_t)packet->payload;
		record->has_tid = true;
		break;
	case SPE_OPERATION:
		operation->is_memory = packet->index == SPE_LOAD_STORE;
		record->is_store = packet->payload & IS_STORE;
		if (packet->index == SPE_BRANCH)
			record->step.flags =
				SAMPLE_FLAG_BRANCH |
				(packet->payload & IS_CONDITIONAL ? SAMPLE_FLAG_CONDITIONAL : 0);
		break;
	case SPE_COUNTER:
		if (packet->index == SPE_TOTAL)
			operation->total_latency = (uint16_t)packet->payload;
		else if (packet->index == SPE_ISSUE)
			operation->issue_latency = (uint16_t)packet->payload;
		else if (packet->index == SPE_TRANSLATION)
			operation->translation_latency = (uint16_t)packet->payload;
		break;
	default: break;
	}
}

static void take_packet(struct decoding *decoding, const struct spe_packet *packet)
{
	const struct trace *trace = decoding->trace;
	struct state *state = decoding->state;

	if (packet->kind == SPE_BAD && !state->is_lost)
		batch_add_trouble(decoding->batch, TROUBLE_BAD_PACKET, state->record.step.from, 0);
	state->is_lost |= packet->kind == SPE_BAD;
	take_detail(&state->record, packet);
	if (packet->kind != SPE_END && packet->kind != SPE_TIMESTAMP)
		return;
	if (packet->kind == SPE_TIMESTAMP && trace->clock.is_known && !trace->itrace.timeless)
		state->record.step.time = clock_time(&trace->clock, packet->payload);
	if (!state->is_lost && state->record.step.from)
		end_record(decoding);
	state->record = (struct pending){};
	state->is_lost = false;
}

static void begin(struct decoding *decoding)
{
	*(struct state *)decoding->state = (struct state){};
}

static size_t feed(struct decoding *decoding, struct bytes data, bool is_last)
{
	struct cursor cursor = cursor_over(data, 0, false);

	while (cursor_left(&cursor) > (is_last ? 0 : PACKET_SIZE_MAX)) {
		size_t at = data.size - cursor_left(&cursor);
		struct spe_packet packet = spe_read_packet(&cursor);

		if (!decoding->text) {
			take_packet(decoding, &packet);
		} else if (packet.kind != SPE_PAD) {
			decoding_list_packet(decoding, decoding->position + at,
					     bytes_of(data.data + at,
						      data.size - cursor_left(&cursor) - at));
			spe_describe_packet(&packet, decoding->text);
		}
	}
	return data.size - cursor_left(&cursor);
}

const struct decoder decoder_arm_spe = {
	.name = "Arm SPE",
	.default_letters = "Me",
	.settings_size = sizeof(struct settings),
	.state_size = sizeof(struct state),
	.configure = configure,
	.plan = plan,
	.begin = begin,
	.feed = feed,
};
