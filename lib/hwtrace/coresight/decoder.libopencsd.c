/* CoreSight. OpenCSD decodes ETMv3 and PTM, and splits ETMv4 and ETE into packets. */
#include "lib/hwtrace/coresight/elements.h"

#define RAW_TRACE_ID 0x10 /* a raw stream has none, but OpenCSD wants a valid one */
#define LAST_ADDRESS (UINT64_MAX - 4096) /* OpenCSD's cache overruns if a read wraps around */
#define VERSION_WITH_AA64 0x44
#define CONFIG_DATA_HAS_ATOMS 6 /* loads and stores count as waypoints */

/*
 * Left to recover from a bad packet by itself, OpenCSD 1.3 goes on using memory that it has freed.
 */
#define DECODER_FLAGS (OCSD_CREATE_FLG_FULL_DECODER | OCSD_OPFLG_PKTDEC_HALT_BAD_PKTS)

/* OpenCSD keeps its trees and the names of their parts in lists that it does not guard. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

static const struct {
	const char *name;
	ocsd_trace_protocol_t protocol;
} protocols[] = {
	[PROTOCOL_ETMV3] = { OCSD_BUILTIN_DCD_ETMV3, OCSD_PROTOCOL_ETMV3 },
	[PROTOCOL_PTM] = { OCSD_BUILTIN_DCD_PTM, OCSD_PROTOCOL_PTM },
	[PROTOCOL_ETMV4] = { OCSD_BUILTIN_DCD_ETMV4I, OCSD_PROTOCOL_ETMV4I },
	[PROTOCOL_ETE] = { OCSD_BUILTIN_DCD_ETMV4I, OCSD_PROTOCOL_ETMV4I },
};

struct state {
	dcd_tree_handle_t tree; /* NULL if OpenCSD refuses the tracer */
	uint32_t source; /* that the tree was made for */
	struct ranges ranges;
	struct elements elements; /* of ETMv4 and ETE */

	/*
	 * Frames are taken apart here, so that OpenCSD's place in the bytes is known after an
	 * error.
	 */
	uint8_t frame_id; /* whose bytes these are */
	struct buffer bytes;
	uint64_t fed;
};

union registers {
	ocsd_etmv3_cfg etmv3;
	ocsd_ptm_cfg ptm;
	ocsd_etmv4_cfg etmv4;
};

/*
 * ETE is decoded as ETM version 5, which it is to OpenCSD too. Under its own name, OpenCSD 1.3
 * would not show its packets.
 */
static uint32_t versioned_id1(const struct tracer *tracer)
{
	if (tracer->protocol != PROTOCOL_ETE)
		return tracer->id1;
	return (tracer->id1 & ~0xff0U) | ETE_ARCH_VERSION << 8 |
	       (tracer->architecture >> 16 & 0xf) << 4;
}

static union registers registers_of(const struct tracer *tracer)
{
	union registers is = {};
	uint32_t id1 = versioned_id1(tracer);

	if (tracer->protocol == PROTOCOL_ETMV3)
		is.etmv3 = (ocsd_etmv3_cfg){ tracer->id0,  tracer->config, tracer->id1,
					     RAW_TRACE_ID, ARCH_V7,	   profile_CortexA };
	else if (tracer->protocol == PROTOCOL_PTM)
		is.ptm = (ocsd_ptm_cfg){ tracer->id0,  tracer->config, tracer->id1,
					 RAW_TRACE_ID, ARCH_V7,	       profile_CortexA };
	else
		is.etmv4 = (ocsd_etmv4_cfg){ tracer->id0,
					     id1,
					     tracer->id2,
					     tracer->id8,
					     .reg_configr = tracer->config,
					     .reg_traceidr = RAW_TRACE_ID,
					     .arch_ver = (id1 >> 4 & 0xff) >= VERSION_WITH_AA64 ?
								 ARCH_AA64 :
								 ARCH_V8,
					     .core_prof = profile_CortexA };
	return is;
}

static ocsd_datapath_resp_t take_element(const void *context, const ocsd_trc_index_t index,
					 const uint8_t id, const ocsd_generic_trace_elem *element)
{
	ranges_take(&((struct state *)context)->ranges, element);
	return OCSD_RESP_CONT;
}

static uint32_t read_code(const void *context, const ocsd_vaddr_t address,
			  const ocsd_mem_space_acc_t space, const uint32_t size, uint8_t *to)
{
	const struct ranges *ranges = &((const struct state *)context)->ranges;
	const struct trace *trace = ranges->decoding->trace;

	return (uint32_t)code_read(trace->code, &trace->history, &ranges->context, address, to,
				   size)
		.size;
}

static void list_packet(const void *context, const ocsd_datapath_op_t operation,
			const ocsd_trc_index_t index, const void *packet, const uint32_t size,
			const uint8_t *bytes)
{
	const struct ranges *ranges = &((const struct state *)context)->ranges;
	char text[512];

	if (operation != OCSD_OP_DATA ||
	    ocsd_pkt_str(protocols[ranges->tracer->protocol].protocol, packet, text, sizeof(text)))
		return;
	decoding_list_packet(ranges->decoding, ranges->decoding->stretch->start + index,
			     bytes_of(bytes, size));
	buffer_printf(ranges->decoding->text, "cpu %d: %s\n", ranges->tracer->cpu, text);
}

static ocsd_datapath_resp_t take_packet(const void *context, const ocsd_datapath_op_t operation,
					const ocsd_trc_index_t index, const void *packet)
{
	struct state *state = (struct state *)context;

	if (operation == OCSD_OP_RESET)
		elements_reset(&state->elements, &state->ranges);
	else if (operation == OCSD_OP_EOT)
		elements_end(&state->elements);
	else if (operation == OCSD_OP_DATA && !elements_take(&state->elements, packet))
		return OCSD_RESP_FATAL_INVALID_DATA;
	return OCSD_RESP_CONT;
}

static void destroy_tree(struct state *state)
{
	pthread_mutex_lock(&library_lock);
	if (state->tree)
		ocsd_destroy_dcd_tree(TAKE(state->tree));
	pthread_mutex_unlock(&library_lock);
}

/* LeakSanitizer's, if it is linked in. */
__attribute__((weak)) void __lsan_disable(void);
__attribute__((weak)) void __lsan_enable(void);

/* OpenCSD 1.3 never frees the 32 bytes in which it wraps this callback. */
static ocsd_err_t set_element_callback(struct state *state)
{
	if (__lsan_disable)
		__lsan_disable();

	ocsd_err_t error = ocsd_dt_set_gen_elem_outfn(state->tree, take_element, state);

	if (__lsan_enable)
		__lsan_enable();
	return error;
}

static ocsd_err_t attach_decoder(struct state *state, const struct tracer *tracer, bool lists)
{
	union registers registers = registers_of(tracer);
	bool only_splits = lists || tracer->protocol >= PROTOCOL_ETMV4;
	unsigned char id;
	ocsd_err_t error = ocsd_dt_create_decoder(state->tree, protocols[tracer->protocol].name,
						  only_splits ? OCSD_CREATE_FLG_PACKET_PROC :
								DECODER_FLAGS,
						  &registers, &id);

	if (error)
		return error;
	if (lists)
		return ocsd_dt_attach_packet_callback(state->tree, id, OCSD_C_API_CB_PKT_MON,
						      list_packet, state);
	if (only_splits && (tracer->config & CONFIG_DATA_HAS_ATOMS))
		return OCSD_ERR_HW_CFG_UNSUPP;
	if (only_splits)
		return ocsd_dt_attach_packet_callback(state->tree, id, OCSD_C_API_CB_PKT_SINK,
						      take_packet, state);
	error = set_element_callback(state);
	return error ? error :
		       ocsd_dt_add_callback_mem_acc(state->tree, 0, LAST_ADDRESS,
						    OCSD_MEM_SPACE_ANY, read_code, state);
}

static void create_tree(struct state *state, const struct tracer *tracer, bool lists)
{
	destroy_tree(state);
	pthread_mutex_lock(&library_lock);
	state->tree = ocsd_create_dcd_tree(OCSD_TRC_SRC_SINGLE, 0);

	bool failed = !state->tree || attach_decoder(state, tracer, lists);

	pthread_mutex_unlock(&library_lock);
	if (failed)
		destroy_tree(state);
}

static void control(struct state *state, ocsd_datapath_op_t operation)
{
	ocsd_dt_process_data(state->tree, operation, 0, 0, NULL, NULL);
}

static void begin(struct decoding *decoding)
{
	const struct tracers *tracers = decoding->trace->settings;
	const struct tracer *tracer =
		&tracers->all.items[decoding->stretch->source & ~SOURCE_IS_RAW];
	struct state *state = decoding->state;
	const struct view *last_view = state->ranges.context.views[0];

	ranges_begin(&state->ranges, decoding, tracer);
	elements_reset(&state->elements, &state->ranges);
	state->frame_id = 0;
	state->fed = 0;
	/* A tree remembers the code that it has read. */
	if (state->tree && state->source == decoding->stretch->source &&
	    last_view == state->ranges.context.views[0])
		control(state, OCSD_OP_RESET);
	else
		create_tree(state, tracer, decoding->text);
	state->source = decoding->stretch->source;
	if (!state->tree)
		ranges_break(&state->ranges, TROUBLE_UNKNOWN_SOURCE, 0);
}

/*
 * Keeps the tracer's own bytes of a frame. An even byte is an ID if its low bit is set. The last
 * byte holds a bit for each: its true low bit, or else whether the ID holds only after the next
 * byte.
 */
static void unpack_frame(struct state *state, const uint8_t *frame)
{
	uint8_t *to = buffer_reserve(&state->bytes, FRAME_SIZE),
		wanted = state->ranges.tracer->trace_id;

	for (unsigned int i = 0; i < FRAME_SIZE; i += 2) {
		uint8_t extra = frame[FRAME_SIZE - 1] >> i / 2 & 1, owner = state->frame_id;

		if (frame[i] & 1)
			state->frame_id = frame[i] >> 1;
		else if (owner == wanted)
			*to++ = frame[i] | extra;
		if (i < FRAME_SIZE - 2 && (extra ? owner : state->frame_id) == wanted)
			*to++ = frame[i + 1];
	}
	state->bytes.size = (size_t)(to - state->bytes.data);
}

static void decode(struct state *state, struct bytes data)
{
	while (data.size) {
		uint32_t used = 0;
		ocsd_datapath_resp_t response = ocsd_dt_process_data(state->tree, OCSD_OP_DATA,
								     (ocsd_trc_index_t)state->fed,
								     (uint32_t)data.size, data.data,
								     &used);

		if (!OCSD_DATA_RESP_IS_CONT(response)) {
			ranges_break(&state->ranges, TROUBLE_BAD_PACKET, 0);
			control(state, OCSD_OP_RESET);
		}
		used = (uint32_t)min(max(used, 1), data.size);
		data = bytes_of(data.data + used, data.size - used);
		state->fed += used;
	}
}

/* The driver puts a frame of synchronization words where its buffer has wrapped and lost trace. */
static bool is_barrier(const uint8_t *frame)
{
	return load_le64(frame) == 0x7fffffff7fffffff && load_le64(frame + 8) == 0x7fffffff7fffffff;
}

static void decode_frames(struct state *state, struct bytes data)
{
	state->bytes.size = 0;
	for (size_t at = 0; at + FRAME_SIZE <= data.size; at += FRAME_SIZE) {
		if (!is_barrier(data.data + at)) {
			unpack_frame(state, data.data + at);
			continue;
		}
		decode(state, buffer_view(&state->bytes));
		control(state, OCSD_OP_EOT);
		control(state, OCSD_OP_RESET);
		ranges_break(&state->ranges, TROUBLE_GAP, 0);
		state->bytes.size = state->frame_id = 0;
	}
	decode(state, buffer_view(&state->bytes));
}

static size_t feed(struct decoding *decoding, struct bytes data, bool is_last)
{
	struct state *state = decoding->state;

	if (!state->tree)
		return data.size;
	if (state->source & SOURCE_IS_RAW)
		decode(state, data);
	else
		decode_frames(state, data);
	if (is_last) {
		control(state, OCSD_OP_EOT);
		ranges_break(&state->ranges, TROUBLE_NONE, 0);
	}
	return data.size;
}

static void release_state(void *state)
{
	destroy_tree(state);
	buffer_deinit(&((struct state *)state)->bytes);
}

static struct error *configure(struct trace *trace, struct cursor *info, uint32_t *pmu)
{
	/* The log of errors is shared among threads too. */
	ocsd_def_errlog_init(OCSD_ERR_SEV_NONE, 0);
	return tracers_configure(trace, info, pmu);
}

const struct decoder decoder_coresight = {
	.name = "CoreSight",
	.default_letters = "be",
	.settings_size = sizeof(struct tracers),
	.state_size = sizeof(struct state),
	.cache_size = sizeof(struct etm_blocks),
	.configure = configure,
	.plan = tracers_plan,
	.begin = begin,
	.feed = feed,
	.release_cache = etm_blocks_release,
	.release_state = release_state,
	.release_settings = tracers_release,
};
