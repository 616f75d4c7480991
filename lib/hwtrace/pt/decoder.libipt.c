/*
 * Intel PT. libipt reads the packets, and this file acts on them. libipt's own flow decoders hide
 * cycle counts, and cannot follow code that changes or find their feet between two PSBs.
 */
#include "lib/hwtrace/pt/timing.h"
#include "lib/hwtrace/pt/walk.h"

#define EXTENDED 0x02
#define OPCODE_OVF 0xf3
#define EVENT_OPCODES "\x13\x53\x63\x33\xb3" /* CFE, EVD, BBP and both kinds of BEP */
#define SIGNALS_MAX 4

#define TRACE_BEGIN (SAMPLE_FLAG_BRANCH | SAMPLE_FLAG_TRACE_BEGIN)
#define CALL (SAMPLE_FLAG_BRANCH | SAMPLE_FLAG_CALL)

struct flow {
	struct walk walk;
	struct timing timing;
	bool is_timed;
	uint64_t timed_instructions; /* how many had run at the last timing packet */
	uint64_t last_ip; /* against which addresses are compressed */

	bool is_synced, has_synced, has_overflowed;
	bool in_group; /* between PSB and PSBEND, where packets state and do not act */
	bool is_quiet; /* in a group that the stretch before has told of */
	uint64_t group_offset, group_ip;
	uint8_t told_ratio;

	/* These take hold at the next branch or address. */
	enum isa next_isa;
	bool next_in_guest;
	struct step
		signals[SIGNALS_MAX]; /* they wait for the FUP that says where they were raised */
	size_t signal_count;
	bool is_interrupted, is_aborted; /* a FUP has come, and a TIP will say where to */
};

static void locate(struct flow *flow)
{
	struct walk *walk = &flow->walk;
	struct decoding *decoding = walk->decoding;

	walk_add_step(walk, (struct step){ .kind = STEP_RUN, .to = walk->ip });
	walk->context = trace_context(decoding->trace, decoding->buffer, decoding->stretch,
				      walk->packet_time);
	walk->context.isa = flow->next_isa;
	walk->context.in_guest = flow->next_in_guest;
	if (flow->next_in_guest) {
		uint64_t until = walk->context.until;

		history_locate(&decoding->trace->history, &walk->context);
		walk->context.until = min(until, walk->context.until);
	}

	struct context told = walk->context;

	told.time = walk->time;
	batch_add_context(decoding->batch, &told);
}

/* Threads change only in the kernel or while tracing is off, whatever the clock says. */
static ALWAYS_INLINE void update_context(struct flow *flow)
{
	const struct walk *walk = &flow->walk;
	const struct context *context = &walk->context;

	if (unlikely(context->isa != flow->next_isa || context->in_guest != flow->next_in_guest ||
		     (walk->packet_time >= context->until &&
		      (!walk->ip || walk->ip >= context->kernel_start))))
		locate(flow);
}

/*
 * The clock stands still between timing packets. Where the last step enters user code, its time is
 * estimated as perf does it, so that it follows the records that the kernel has just written.
 */
static void estimate_entry(struct flow *flow)
{
	const struct decoding *decoding = flow->walk.decoding;
	struct step *step = &vector_last(&decoding->batch->steps);
	uint64_t kernel_start = flow->walk.context.kernel_start;

	if (flow->walk.packet_time && step->to < kernel_start &&
	    (!step->from || step->from >= kernel_start))
		step->time = clock_time(&decoding->trace->clock,
					timing_estimate(&flow->timing,
							flow->walk.all_instructions -
								flow->timed_instructions));
}

static void begin_at(struct flow *flow, uint64_t ip, bool is_branch)
{
	struct walk *walk = &flow->walk;

	walk_catch_up(walk);
	walk->ip = walk->outcome_count = 0;
	update_context(flow);
	if (!ip)
		return;
	walk->ip = ip;
	walk->has_failed = flow->is_interrupted = flow->has_overflowed = false;
	walk_add_step(walk, (struct step){ .kind = is_branch ? STEP_BRANCH : STEP_RUN,
					   .to = ip,
					   .flags = TRACE_BEGIN | walk->flags });
	if (is_branch)
		estimate_entry(flow);
}

static ALWAYS_INLINE uint64_t expand_ip(struct flow *flow, const struct pt_packet_ip *packet)
{
	uint64_t kept = 0, ip = packet->ip;

	switch (packet->ipc) {
	case pt_ipc_suppressed: return 0;
	case pt_ipc_update_16: kept = UINT64_MAX << 16; break;
	case pt_ipc_update_32: kept = UINT64_MAX << 32; break;
	case pt_ipc_update_48: kept = UINT64_MAX << 48; break;
	case pt_ipc_sext_48: ip = (uint64_t)((int64_t)(ip << 16) >> 16); break;
	case pt_ipc_full: break;
	}
	return flow->last_ip = (flow->last_ip & kept) | ip;
}

static void raise_signal(struct flow *flow, enum signal signal, uint64_t payload, bool awaits_fup)
{
	struct step step = { .kind = STEP_SIGNAL,
			     .detail = signal,
			     .from = flow->walk.ip,
			     .to = payload,
			     .flags = awaits_fup };

	if (awaits_fup && flow->signal_count < SIGNALS_MAX) {
		flow->signals[flow->signal_count++] = step;
	} else if (!awaits_fup) {
		walk_catch_up(&flow->walk);
		walk_add_step(&flow->walk, step);
	}
}

static void take_interrupt(struct flow *flow, uint64_t target, bool ends_trace)
{
	struct walk *walk = &flow->walk;
	uint16_t flags = CALL | SAMPLE_FLAG_ASYNC | SAMPLE_FLAG_INTERRUPT;

	if (flow->is_aborted)
		flags = SAMPLE_FLAG_BRANCH | SAMPLE_FLAG_TX_ABORT;
	else if (!target)
		flags = SAMPLE_FLAG_BRANCH | SAMPLE_FLAG_ASYNC;
	else if (walk->context.in_guest && !flow->next_in_guest)
		flags = CALL | SAMPLE_FLAG_VM_EXIT;
	walk_catch_up(walk);
	walk_add_step(walk, (struct step){ .kind = STEP_BRANCH,
					   .from = walk->ip,
					   .to = target,
					   .flags = flags | walk->flags |
						    (ends_trace ? SAMPLE_FLAG_TRACE_END : 0) });
	walk->ip = ends_trace ? 0 : target;
	flow->is_interrupted = flow->is_aborted = false;
}

static void take_tip(struct flow *flow, uint64_t target)
{
	struct walk *walk = &flow->walk;

	if (walk->ip && flow->is_interrupted)
		take_interrupt(flow, target, false);
	else if (walk->ip)
		walk_to_target(walk, target);
	if (unlikely(!walk->ip))
		begin_at(flow, target, true);
	else
		estimate_entry(flow);
	update_context(flow);
	walk_resume(walk);
}

static void take_disable(struct flow *flow, uint64_t target)
{
	if (flow->walk.ip && flow->is_interrupted)
		take_interrupt(flow, target, true);
	else if (flow->walk.ip)
		walk_to_end(&flow->walk, target);
}

static void take_fup(struct flow *flow, uint64_t ip)
{
	struct walk *walk = &flow->walk;
	/* After an overflow, a FUP only says where tracing goes on. */
	bool had_ip = walk->ip, is_bound = flow->signal_count, resumes = flow->has_overflowed;

	if (flow->in_group || !ip) {
		flow->group_ip = ip;
		return;
	}
	/* The branch before an abort may have been given a wrong target (BDM64). */
	if (had_ip)
		walk_to_address(walk, ip,
				flow->is_aborted && flow->timing.settings->config.errata.bdm64);
	if (!walk->ip && (had_ip || !is_bound))
		begin_at(flow, ip, true);
	walk_catch_up(walk);
	for (size_t i = 0; i < flow->signal_count; i++) {
		flow->signals[i].from = ip;
		walk_add_step(walk, flow->signals[i]);
		if (flow->signals[i].detail == SIGNAL_TRANSACTION)
			walk->flags = flow->signals[i].to & SAMPLE_FLAG_IN_TX;
	}
	flow->signal_count = 0;
	flow->is_interrupted = flow->is_aborted || (!is_bound && !resumes);
}

static void take_mode(struct flow *flow, const struct pt_packet_mode *mode)
{
	if (mode->leaf == pt_mol_exec) {
		flow->next_isa = mode->bits.exec.csl ? ISA_X86_64 :
				 mode->bits.exec.csd ? ISA_X86_32 :
						       ISA_X86_16;
	} else if (flow->in_group || !flow->walk.ip) {
		flow->walk.flags = mode->bits.tsx.intx ? SAMPLE_FLAG_IN_TX : 0;
	} else {
		flow->is_aborted = mode->bits.tsx.abrt;
		raise_signal(flow, SIGNAL_TRANSACTION,
			     flow->is_aborted	 ? SAMPLE_FLAG_TX_ABORT :
			     mode->bits.tsx.intx ? SAMPLE_FLAG_IN_TX :
						   0,
			     true);
	}
}

static void tell_core_ratio(struct flow *flow)
{
	uint8_t ratio = flow->timing.core_ratio;

	if (ratio != flow->told_ratio && !flow->is_quiet)
		raise_signal(flow, SIGNAL_CORE_RATIO,
			     ratio | (flow->timing.settings->nominal_ratio & 0xff) << 16, false);
	flow->told_ratio = ratio;
}

static void take_time(struct flow *flow, const struct pt_packet *packet)
{
	struct walk *walk = &flow->walk;

	/* A guest's TSC has an offset and a scale that the recording does not give. */
	if (flow->next_in_guest && flow->timing.tsc &&
	    (packet->type == ppt_tsc || packet->type == ppt_tma))
		return;

	uint64_t cycles = timing_update(&flow->timing, packet);

	walk->packet_cycles += walk->ip ? cycles : 0;
	if (packet->type != ppt_cbr)
		flow->timed_instructions = walk->all_instructions + walk->instructions;
	if (flow->is_timed && flow->timing.tsc)
		walk->packet_time = clock_time(&walk->decoding->trace->clock, flow->timing.tsc);
	if (packet->type == ppt_cbr && !flow->in_group)
		tell_core_ratio(flow);
	if (walk->ip && !flow->in_group && walk->context.isa == flow->next_isa &&
	    walk->context.in_guest == flow->next_in_guest)
		update_context(flow);
}

static void end_group(struct flow *flow)
{
	struct walk *walk = &flow->walk;

	flow->in_group = flow->has_overflowed = false;
	if (walk->ip && flow->group_ip)
		walk_to_address(walk, flow->group_ip, false);
	if (!walk->ip)
		walk_catch_up(walk);
	if (!flow->has_synced)
		locate(flow);
	if (!walk->ip)
		begin_at(flow, flow->group_ip, walk->has_failed);
	if (!flow->is_quiet)
		raise_signal(flow, SIGNAL_SYNC, flow->group_offset, false);
	tell_core_ratio(flow);
	walk->return_count = 0;
	flow->timed_instructions = walk->all_instructions + walk->instructions;
	flow->is_quiet = false;
	flow->has_synced = true;
}

static void lose_track(struct flow *flow, enum trouble trouble)
{
	if (!flow->has_synced)
		locate(flow);
	walk_fail(&flow->walk, trouble);
	flow->walk.flags = 0;
	flow->signal_count = 0;
	flow->has_synced = true;
	flow->in_group = flow->is_quiet = flow->is_interrupted = flow->is_aborted = false;
	flow->has_overflowed = trouble == TROUBLE_OVERFLOW;
}

static void take_power(struct flow *flow, const struct pt_packet *packet)
{
	const typeof(packet->payload) *is = &packet->payload;

	if (packet->type == ppt_exstop)
		raise_signal(flow, SIGNAL_EXECUTION_STOP, 0, is->exstop.ip);
	else if (packet->type == ppt_mwait)
		raise_signal(flow, SIGNAL_MWAIT, is->mwait.hints | (uint64_t)is->mwait.ext << 32,
			     true);
	else if (packet->type == ppt_pwre)
		raise_signal(flow, SIGNAL_POWER_ENTRY,
			     (uint64_t)(is->pwre.hw << 7 | is->pwre.sub_state << 8 |
					is->pwre.state << 12),
			     flow->signal_count);
	else
		raise_signal(flow, SIGNAL_POWER_EXIT,
			     (uint64_t)(is->pwrx.deepest | is->pwrx.last << 4 |
					is->pwrx.interrupt << 8 | is->pwrx.store << 10 |
					is->pwrx.autonomous << 11),
			     false);
}

static ALWAYS_INLINE void take_packet(struct flow *flow, const struct pt_packet *packet,
				      uint64_t position)
{
	const typeof(packet->payload) *is = &packet->payload;
	const struct aux_chunk *chunk = flow->walk.decoding->stretch->chunk;

	switch (packet->type) {
	case ppt_tnt_8:
	case ppt_tnt_64:
		flow->is_interrupted = false;
		if (flow->walk.ip)
			walk_outcomes(&flow->walk, is->tnt.payload, is->tnt.bit_size);
		break;
	case ppt_tip: take_tip(flow, expand_ip(flow, &is->ip)); break;
	/*
	 * Some processors state an address though tracing is off (BDM70, APL12). This sets them
	 * right.
	 */
	case ppt_tip_pge: begin_at(flow, expand_ip(flow, &is->ip), true); break;
	case ppt_tip_pgd: take_disable(flow, expand_ip(flow, &is->ip)); break;
	case ppt_fup: take_fup(flow, expand_ip(flow, &is->ip)); break;
	case ppt_mode: take_mode(flow, &is->mode); break;
	case ppt_pip: flow->next_in_guest = is->pip.nr; break;
	case ppt_psb:
		flow->in_group = true;
		flow->last_ip = flow->group_ip = 0;
		flow->group_offset = position - chunk->position + chunk->offset;
		break;
	case ppt_psbend: end_group(flow); break;
	case ppt_ovf: lose_track(flow, TROUBLE_OVERFLOW); break;
	case ppt_stop: flow->walk.ip = flow->walk.outcome_count = 0; break;
	case ppt_tsc:
	case ppt_tma:
	case ppt_mtc:
	case ppt_cyc:
	case ppt_cbr: take_time(flow, packet); break;
	case ppt_ptw: raise_signal(flow, SIGNAL_PTWRITE, is->ptw.payload, is->ptw.ip); break;
	case ppt_exstop:
	case ppt_mwait:
	case ppt_pwre:
	case ppt_pwrx: take_power(flow, packet); break;
	default: break;
	}
}

/* An overflow can cut a CYC packet, which then seems to end with the first byte of OVF (SKD007). */
static bool hides_overflow(const struct flow *flow, const struct pt_packet *packet,
			   const uint8_t *at, const uint8_t *end)
{
	return packet->type == ppt_cyc && flow->timing.settings->config.errata.skd007 &&
	       packet->size == 2 && at + 2 < end && at[1] == EXTENDED && at[2] == OPCODE_OVF;
}

static void list_packet(struct flow *flow, const struct pt_packet *packet, uint64_t position,
			const uint8_t *at)
{
	if (packet->type != ppt_pad && !flow->is_quiet) {
		decoding_list_packet(flow->walk.decoding, position, bytes_of(at, packet->size));
		pt_describe_packet(packet, flow->walk.decoding->text);
	}
	flow->is_quiet &= packet->type != ppt_psbend;
}

static void take_bad_packet(struct flow *flow, uint64_t position, const uint8_t *at,
			    const uint8_t *end)
{
	bool is_event = at + 1 < end && at[0] == EXTENDED && at[1] && strchr(EVENT_OPCODES, at[1]);

	flow->is_synced = false;
	if (flow->walk.decoding->text)
		list_packet(flow, &(struct pt_packet){ .type = ppt_invalid, .size = 1 }, position,
			    at);
	else
		lose_track(flow, is_event ? TROUBLE_EVENT_PACKET : TROUBLE_BAD_PACKET);
}

/* Takes packets up to `limit`, or up to a bad one. It returns where it stopped. */
static size_t take_packets(struct flow *flow, struct bytes data, size_t at, size_t limit)
{
	struct decoding *decoding = flow->walk.decoding;
	struct pt_packet_decoder *packets = pt_open_packets(flow->timing.settings, data);
	const uint8_t *end = data.data + data.size;
	struct pt_packet packet;

	for (pt_pkt_sync_set(packets, at); at < limit; at += packet.size) {
		int status = pt_pkt_next(packets, &packet, sizeof(packet));

		if (unlikely(status < 0)) {
			/* The hardware may stop in the middle of a packet. */
			if (status != -pte_eos)
				take_bad_packet(flow, decoding->position + at, data.data + at, end);
			at = status == -pte_eos ? limit : at + 1;
			break;
		}
		if (unlikely(hides_overflow(flow, &packet, data.data + at, end))) {
			packet = (struct pt_packet){ .type = ppt_ovf, .size = 3 };
			pt_pkt_sync_set(packets, at + packet.size);
		}
		if (unlikely(decoding->text))
			list_packet(flow, &packet, decoding->position + at, data.data + at);
		else
			take_packet(flow, &packet, decoding->position + at);
	}
	pt_pkt_free_decoder(packets);
	return at;
}

/* The packet before a PSB may end with the PSB's pattern, so it is the last 16 bytes of a run. */
static size_t find_psb(struct flow *flow, struct bytes data, size_t at, size_t limit)
{
	const uint8_t *found = memmem(data.data + at, data.size - at, PSB_PACKET, PSB_SIZE);

	if (!found)
		return limit;
	for (at = (size_t)(found - data.data);
	     at + PSB_SIZE + 2 <= data.size && !memcmp(data.data + at + 2, PSB_PACKET, PSB_SIZE);)
		at += 2;
	flow->is_synced = true;
	return at;
}

static size_t feed(struct decoding *decoding, struct bytes data, bool is_last)
{
	struct flow *flow = decoding->state;
	size_t at = 0, limit = is_last ? data.size : data.size - PACKET_SIZE_MAX;

	while (at < limit)
		at = flow->is_synced ? take_packets(flow, data, at, limit) :
				       find_psb(flow, data, at, limit);
	if (!is_last || decoding->text)
		return at;
	if (!flow->has_synced)
		lose_track(flow, TROUBLE_NO_SYNC);
	walk_catch_up(&flow->walk);
	flow->walk.cycles += flow->walk.stale_cycles;
	walk_add_step(&flow->walk, (struct step){ .kind = STEP_RUN, .to = flow->walk.ip });
	return at;
}

static void begin(struct decoding *decoding)
{
	const struct trace *trace = decoding->trace;
	const struct pt_settings *settings = trace->settings;
	uint64_t config = trace->event ? trace->event->attr.config : settings->tsc_bit;
	uint64_t bits = settings->mtc_period_bits;
	struct flow *flow = decoding->state;

	*flow = (struct flow){
		.walk.decoding = decoding,
		.timing.settings = settings,
		.timing.reference = decoding->stretch->chunk->reference,
		.timing.mtc_shift = bits ? ((config & bits) >> __builtin_ctzll(bits)) % 16 : 0,
		.is_timed = (config & settings->tsc_bit) && trace->clock.is_known &&
			    !trace->itrace.timeless,
		.is_quiet = decoding->stretch->resumes,
		.next_isa = ISA_X86_64,
	};
	flow->walk.context = trace_context(trace, decoding->buffer, decoding->stretch, 0);
	flow->walk.context.isa = flow->next_isa;
}

const struct decoder decoder_intel_pt = {
	.name = "Intel PT",
	.default_letters = "be",
	.settings_size = sizeof(struct pt_settings),
	.state_size = sizeof(struct flow),
	.cache_size = sizeof(struct block_cache),
	.configure = pt_configure,
	.plan = pt_plan,
	.begin = begin,
	.feed = feed,
	.release_cache = block_cache_release,
};
