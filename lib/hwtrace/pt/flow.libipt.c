/* Acts on Intel PT packets. */
#include "lib/hwtrace/pt/flow.h"

#define TRACE_BEGIN (SAMPLE_FLAG_BRANCH | SAMPLE_FLAG_TRACE_BEGIN)

/* Types of CFE packets, and of EVD packets. */
enum { EVENT_INTERRUPT = 1, EVENT_VM_EXIT = 8, EVENT_VM_EXIT_BY_INTERRUPT };
enum { DATA_FAULT_ADDRESS, DATA_EXIT_QUALIFICATION, DATA_EXIT_REASON };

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

static struct step signal_of(const struct flow *flow, enum signal signal, uint64_t payload)
{
	return (struct step){
		.kind = STEP_SIGNAL, .signal = signal, .from = flow->walk.ip, .to = payload
	};
}

static void add_signal(struct flow *flow, struct step signal)
{
	struct walk *walk = &flow->walk;

	walk_catch_up(walk);
	walk_add_step(walk, signal);
	if (signal.signal == SIGNAL_TRANSACTION)
		walk_set_flag(walk, SAMPLE_FLAG_IN_TX, signal.to & SAMPLE_FLAG_IN_TX);
	if (signal.signal == SIGNAL_INTERRUPT_FLAG)
		walk_set_flag(walk, SAMPLE_FLAG_INTERRUPTS_OFF, !(signal.to & 1));
}

/* Adds the signals that have waited for their address. */
static void release_signals(struct flow *flow, uint64_t address, bool is_exact)
{
	for (size_t i = 0; i < flow->signal_count; i++) {
		flow->signals[i].from = address;
		flow->signals[i].flags = is_exact;
		add_signal(flow, flow->signals[i]);
	}
	flow->signal_count = 0;
	flow->fup_is_claimed = flow->follows_mode = false;
}

static void hold_signal(struct flow *flow, struct step signal, bool claims_fup)
{
	if (flow->signal_count == WAITING_SIGNALS_MAX)
		release_signals(flow, flow->walk.ip, false);
	flow->signals[flow->signal_count++] = signal;
	flow->fup_is_claimed |= claims_fup;
}

static void raise_signal(struct flow *flow, enum signal signal, uint64_t payload, bool claims_fup)
{
	if (claims_fup)
		hold_signal(flow, signal_of(flow, signal, payload), true);
	else
		add_signal(flow, signal_of(flow, signal, payload));
}

/* Signals that no FUP has placed belong to the branch that was just taken. */
static void release_at_branch(struct flow *flow)
{
	struct batch *batch = flow->walk.decoding->batch;
	struct step none = {}, *branch = &none;

	if (batch->steps.count && vector_last(&batch->steps).kind == STEP_BRANCH)
		branch = &vector_last(&batch->steps);
	for (size_t i = 0; i < flow->signal_count; i++) {
		if (flow->signals[i].signal != SIGNAL_INTERRUPT_FLAG)
			continue;
		flow->signals[i].to |= 2;
		branch->flags |= SAMPLE_FLAG_INTERRUPTS_TOGGLE;
	}
	release_signals(flow, branch->from, branch->from);
}

/* Called after each packet that has the target of a branch. */
static ALWAYS_INLINE void end_branch(struct flow *flow, bool is_enabled)
{
	if (unlikely(flow->signal_count))
		release_at_branch(flow);
	flow->is_enabled = is_enabled;
	flow->fup_is_claimed = flow->follows_mode = flow->walk.has_paged = false;
}

static void take_interrupt(struct flow *flow, uint64_t target, bool ends_trace)
{
	struct walk *walk = &flow->walk;
	uint16_t flags = FLAGS_OF_CALL | SAMPLE_FLAG_ASYNC | SAMPLE_FLAG_INTERRUPT;

	if (flow->is_aborted)
		flags = SAMPLE_FLAG_BRANCH | SAMPLE_FLAG_TX_ABORT;
	else if (!target)
		flags = SAMPLE_FLAG_BRANCH | SAMPLE_FLAG_ASYNC;
	else if (walk->context.in_guest && !flow->next_in_guest)
		flags = FLAGS_OF_CALL | SAMPLE_FLAG_VM_EXIT;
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
	else if (likely(!walk->is_quick))
		estimate_entry(flow);
	end_branch(flow, true);
	update_context(flow);
	walk_note_address(walk);
	walk_resume(walk);
}

/* Some processors state an address though tracing is off (BDM70, APL12). This sets them right. */
static void take_enable(struct flow *flow, uint64_t target)
{
	begin_at(flow, target, true);
	end_branch(flow, true);
	walk_note_address(&flow->walk);
}

static void take_disable(struct flow *flow, uint64_t target)
{
	struct walk *walk = &flow->walk;

	/* A VM entry that turns tracing off may write a FUP, as if it were interrupted (SKD022). */
	if (walk->ip && flow->is_interrupted && flow->timing.settings->config.errata.skd022 &&
	    !flow->is_aborted && walk_is_at_vm_entry(walk))
		flow->is_interrupted = false;
	if (walk->ip && flow->is_interrupted)
		take_interrupt(flow, target, true);
	else if (walk->ip)
		walk_to_end(walk, target);
	end_branch(flow, false);
}

static void take_fup(struct flow *flow, uint64_t ip)
{
	struct walk *walk = &flow->walk;
	/* After an overflow, a FUP only says where tracing goes on. */
	bool resumes = flow->has_overflowed;
	bool is_claimed = flow->fup_is_claimed || (flow->follows_mode && !resumes);

	if (flow->in_group || !ip) {
		flow->group_ip = ip;
		return;
	}
	/* The branch before an abort may have been given a wrong target (BDM64). */
	if (walk->ip)
		walk_to_address(walk, ip,
				flow->is_aborted && flow->timing.settings->config.errata.bdm64);
	flow->is_enabled |= !is_claimed;
	if (!walk->ip && flow->is_enabled)
		begin_at(flow, ip, true);
	walk_catch_up(walk);
	release_signals(flow, ip, true);
	walk_note_address(walk);
	flow->is_interrupted = flow->is_aborted || (!is_claimed && !resumes);
}

static void take_execution_mode(struct flow *flow, const struct packet *packet)
{
	const struct pt_packet_mode_exec *mode = &packet->known.payload.mode.bits.exec;
	bool are_off = flow->tells_of_events && !packet->interrupts_enabled;

	flow->next_isa = mode->csl ? ISA_X86_64 : mode->csd ? ISA_X86_32 : ISA_X86_16;
	flow->follows_mode = !flow->in_group;
	if (flow->in_group)
		walk_set_flag(&flow->walk, SAMPLE_FLAG_INTERRUPTS_OFF, are_off);
	else if (are_off != !!(flow->walk.flags & SAMPLE_FLAG_INTERRUPTS_OFF))
		hold_signal(flow, signal_of(flow, SIGNAL_INTERRUPT_FLAG, !are_off), false);
}

static void take_transaction_mode(struct flow *flow, const struct pt_packet_mode_tsx *mode)
{
	uint64_t state = mode->abrt ? SAMPLE_FLAG_TX_ABORT : mode->intx ? SAMPLE_FLAG_IN_TX : 0;

	if (flow->in_group || !flow->is_enabled) {
		walk_set_flag(&flow->walk, SAMPLE_FLAG_IN_TX, mode->intx);
		return;
	}
	flow->is_aborted = mode->abrt;
	raise_signal(flow, SIGNAL_TRANSACTION, state, true);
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
	if (!flow->has_synced || (walk->ip && walk->context.isa != flow->next_isa))
		locate(flow);
	if (!walk->ip)
		begin_at(flow, flow->group_ip, walk->has_failed);
	if (!flow->is_quiet) {
		raise_signal(flow, SIGNAL_SYNC, flow->group_offset, false);
		walk_note_address(walk);
	}
	tell_core_ratio(flow);
	walk->return_count = walk->missing_code = 0;
	flow->is_enabled = flow->group_ip;
	flow->timed_instructions = walk->all_instructions + walk->instructions;
	flow->is_quiet = false;
	flow->has_synced = true;
	if (walk->decoding->trace->itrace.quickness > 1) {
		flow->is_synced = false;
		walk->ip = 0;
	}
}

void flow_lose_track(struct flow *flow, enum trouble trouble)
{
	if (!flow->has_synced)
		locate(flow);
	walk_fail(&flow->walk, trouble);
	walk_set_flag(&flow->walk, SAMPLE_FLAG_IN_TX, false);
	flow->signal_count = 0;
	flow->event_data = (struct event_data){};
	flow->is_enabled = flow->fup_is_claimed = flow->follows_mode = false;
	flow->has_synced = true;
	flow->in_group = flow->is_quiet = flow->is_interrupted = flow->is_aborted = false;
	flow->has_overflowed = trouble == TROUBLE_OVERFLOW;
}

/* MWAIT and PWRE come before the EXSTOP that says whether a FUP will tell their address. */
static void take_power(struct flow *flow, const struct pt_packet *packet)
{
	const typeof(packet->payload) *is = &packet->payload;

	if (packet->type == ppt_exstop) {
		hold_signal(flow, signal_of(flow, SIGNAL_EXECUTION_STOP, 0), is->exstop.ip);
		if (!is->exstop.ip)
			release_signals(flow, flow->walk.ip, false);
	} else if (packet->type == ppt_mwait) {
		raise_signal(flow, SIGNAL_MWAIT, is->mwait.hints | (uint64_t)is->mwait.ext << 32,
			     true);
	} else if (packet->type == ppt_pwre) {
		raise_signal(flow, SIGNAL_POWER_ENTRY,
			     (uint64_t)(is->pwre.hw << 7 | is->pwre.sub_state << 8 |
					is->pwre.state << 12),
			     flow->fup_is_claimed);
	} else {
		raise_signal(flow, SIGNAL_POWER_EXIT,
			     (uint64_t)(is->pwrx.deepest | is->pwrx.last << 4 |
					is->pwrx.interrupt << 8 | is->pwrx.store << 10 |
					is->pwrx.autonomous << 11),
			     false);
	}
}

/* While branches are traced, an event without a FUP of its own is placed by its branch. */
static void take_event(struct flow *flow, const struct packet *packet)
{
	struct event_data data = flow->event_data;
	struct step signal = signal_of(flow, SIGNAL_EVENT, data.value);
	bool is_exit = packet->code == EVENT_VM_EXIT || packet->code == EVENT_VM_EXIT_BY_INTERRUPT;

	flow->event_data = (struct event_data){};
	signal.detail = (uint32_t)(packet->code | packet->value << 8 | data.exit_reason << 16);
	if ((data.is_of_fault && packet->code != EVENT_INTERRUPT) || (data.is_of_exit && !is_exit))
		flow_lose_track(flow, TROUBLE_BAD_PACKET);
	else if (packet->has_fup || flow->is_enabled)
		hold_signal(flow, signal, packet->has_fup);
	else
		add_signal(flow, signal);
}

static void take_event_data(struct flow *flow, const struct packet *packet)
{
	struct event_data *data = &flow->event_data;

	if (packet->code > DATA_EXIT_REASON)
		return;
	*(packet->code == DATA_EXIT_REASON ? &data->exit_reason : &data->value) = packet->value;
	*(packet->code == DATA_FAULT_ADDRESS ? &data->is_of_fault : &data->is_of_exit) = true;
	if (data->is_of_fault && data->is_of_exit)
		flow_lose_track(flow, TROUBLE_BAD_PACKET);
}

static void take_newer(struct flow *flow, const struct packet *packet)
{
	if (packet->newer == PACKET_EVENT)
		take_event(flow, packet);
	else if (packet->newer == PACKET_EVENT_DATA)
		take_event_data(flow, packet);
	else
		flow->fup_is_claimed |= packet->has_fup;
}

void flow_take_outcomes(struct flow *flow, uint64_t outcomes, unsigned int count)
{
	flow->is_interrupted = flow->follows_mode = false;
	if (flow->walk.ip && !flow->walk.is_quick)
		walk_outcomes(&flow->walk, outcomes, count);
}

void flow_take(struct flow *flow, const struct packet *packet, uint64_t position)
{
	const typeof(packet->known.payload) *is = &packet->known.payload;
	const struct aux_chunk *chunk = flow->walk.decoding->stretch->chunk;

	switch (packet->known.type) {
	case ppt_tnt_8:
	case ppt_tnt_64: flow_take_outcomes(flow, is->tnt.payload, is->tnt.bit_size); break;
	case ppt_tip: take_tip(flow, expand_ip(flow, &is->ip)); break;
	case ppt_tip_pge: take_enable(flow, expand_ip(flow, &is->ip)); break;
	case ppt_tip_pgd: take_disable(flow, expand_ip(flow, &is->ip)); break;
	case ppt_fup: take_fup(flow, expand_ip(flow, &is->ip)); break;
	case ppt_mode:
		if (is->mode.leaf == pt_mol_exec)
			take_execution_mode(flow, packet);
		else
			take_transaction_mode(flow, &is->mode.bits.tsx);
		break;
	case ppt_pip:
		flow->next_in_guest = is->pip.nr;
		flow->walk.has_paged |= !flow->in_group;
		break;
	case ppt_psb:
		flow->in_group = true;
		flow->last_ip = flow->group_ip = 0;
		flow->group_offset = position - chunk->position + chunk->offset;
		break;
	case ppt_psbend: end_group(flow); break;
	case ppt_ovf:
		flow->last_ip = 0;
		flow_lose_track(flow, TROUBLE_OVERFLOW);
		break;
	case ppt_stop: flow->walk.ip = flow->walk.outcome_count = flow->is_enabled = 0; break;
	case ppt_tsc:
	case ppt_tma:
	case ppt_mtc:
	case ppt_cyc:
	case ppt_cbr: take_time(flow, &packet->known); break;
	case ppt_ptw: raise_signal(flow, SIGNAL_PTWRITE, is->ptw.payload, is->ptw.ip); break;
	case ppt_exstop:
	case ppt_mwait:
	case ppt_pwre:
	case ppt_pwrx: take_power(flow, &packet->known); break;
	case ppt_unknown: take_newer(flow, packet); break;
	default: break;
	}
}

void flow_begin(struct flow *flow, struct decoding *decoding)
{
	const struct trace *trace = decoding->trace;
	const struct pt_settings *settings = trace->settings;
	uint64_t config = pt_event_config(trace);
	uint64_t bits = settings->mtc_period_bits;

	*flow = (struct flow){
		.walk.decoding = decoding,
		.walk.is_quick = trace->itrace.quickness,
		.walk.times_instructions = trace->itrace.instructions,
		.timing.settings = settings,
		.timing.reference = decoding->stretch->chunk->reference,
		.timing.mtc_shift = bits ? ((config & bits) >> __builtin_ctzll(bits)) % 16 : 0,
		.is_timed = (config & settings->tsc_bit) && trace->clock.is_known &&
			    !trace->itrace.timeless,
		.tells_of_events = config & CONFIG_EVENT_TRACE,
		.is_quiet = decoding->stretch->resumes,
		.next_isa = ISA_X86_64,
	};
	flow->walk.context = trace_context(trace, decoding->buffer, decoding->stretch, 0);
	flow->walk.context.isa = flow->next_isa;
}

void flow_end(struct flow *flow)
{
	struct walk *walk = &flow->walk;

	if (!flow->has_synced)
		flow_lose_track(flow, TROUBLE_NO_SYNC);
	release_signals(flow, walk->ip, false);
	walk_catch_up(walk);
	walk->cycles += walk->stale_cycles;
	walk_add_step(walk, (struct step){ .kind = STEP_RUN, .to = walk->ip });
}
