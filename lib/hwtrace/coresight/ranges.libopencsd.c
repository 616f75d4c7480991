/* Turns ranges of instructions into branches. */
#include "lib/hwtrace/coresight/ranges.h"

/* Exceptions, by their numbers in ETMv4 and ETE, and in ETMv3 and PTM. */
#define V4_CALL 2
#define V4_ASYNC (BIT(0) | BIT(1) | BIT(4) | BIT(6) | BIT(7) | BIT(14) | BIT(15))
#define V3_CALL 10
#define V3_ASYNC (BIT(1) | BIT(4) | BIT(8) | BIT(14) | BIT(15))

#define A64_SVC_MASK 0xffe0001f
#define A64_SVC 0xd4000001

/*
 * Lets go of what is held, now that the next address is known. The step is filled in place, since
 * copying members that have just been written would stall the processor.
 */
static ALWAYS_INLINE void arrive(struct ranges *ranges, uint64_t address)
{
	struct batch *batch = ranges->decoding->batch;
	struct held *held = &ranges->held;

	vector_reserve(&batch->steps, batch->steps.count + 1);
	batch->steps.items[batch->steps.count++] = (struct step){
		.kind = held->flags ? STEP_BRANCH : STEP_RUN,
		.time = ranges->time,
		.from = held->from,
		.to = address,
		.instructions = held->instructions,
		.cycles = held->cycles,
		.flags = held->flags,
		.size = held->flags ? held->size : 0,
	};
	*held = (struct held){};
	ranges->next = address;
}

static void set_context(struct ranges *ranges, int32_t tid, enum isa isa)
{
	struct context *context = &ranges->context;

	*context = (struct context){
		.cpu = ranges->tracer->cpu, .tid = tid, .isa = isa, .time = ranges->time
	};
	/* Until the first time stamp, the kernel's record has the best time for finding code. */
	if (!ranges->time && ranges->decoding->stretch->report)
		context->time = ranges->decoding->stretch->report->time;
	history_locate(&ranges->decoding->trace->history, context);

	struct context told = *context;

	told.time = ranges->time;
	batch_add_context(ranges->decoding->batch, &told);
}

void ranges_begin(struct ranges *ranges, struct decoding *decoding, const struct tracer *tracer)
{
	const struct aux_report *report = decoding->stretch->report;

	*ranges = (struct ranges){ decoding, tracer,
				   .is_timed = tracer_is_timed(decoding->trace, tracer) };
	if (report && !ranges->is_timed && !decoding->trace->itrace.timeless)
		ranges->time = report->time;
	set_context(ranges,
		    trace_context(decoding->trace, decoding->buffer, decoding->stretch,
				  ranges->time)
			    .tid,
		    ISA_A64);
}

void ranges_break(struct ranges *ranges, enum trouble trouble, uint64_t address)
{
	if (ranges->next && !address) {
		ranges->held.flags |= SAMPLE_FLAG_BRANCH | SAMPLE_FLAG_TRACE_END;
		if (!ranges->held.from)
			ranges->held.from = ranges->next;
	}
	if (ranges->next)
		arrive(ranges, address);
	ranges->next = 0;
	if (trouble && !(ranges->is_lost && trouble == TROUBLE_NO_CODE))
		batch_add_trouble(ranges->decoding->batch, trouble, address, ranges->time);
	ranges->is_lost |= trouble != TROUBLE_NONE;
}

static bool follows_svc(const struct ranges *ranges, uint64_t address)
{
	const struct trace *trace = ranges->decoding->trace;
	uint8_t bytes[4] = {};

	code_read(trace->code, &trace->history, &ranges->context, address - 4, bytes,
		  sizeof(bytes));
	return (load_le32(bytes) & A64_SVC_MASK) == A64_SVC;
}

void ranges_add(struct ranges *ranges, const struct range *range)
{
	struct held *held = &ranges->held;

	if (!ranges->next)
		held->flags = SAMPLE_FLAG_BRANCH | SAMPLE_FLAG_TRACE_BEGIN;
	else if (!held->flags && range->start != ranges->next)
		held->flags = SAMPLE_FLAG_BRANCH;
	else if (held->flags == (FLAGS_OF_RETURN | SAMPLE_FLAG_INTERRUPT) &&
		 follows_svc(ranges, range->start))
		held->flags = FLAGS_OF_RETURN | SAMPLE_FLAG_SYSCALL;
	if (held->flags || range->isa != ranges->context.isa)
		arrive(ranges, range->start);
	if (unlikely(range->isa != ranges->context.isa))
		set_context(ranges, ranges->context.tid, range->isa);

	held->instructions += range->count;
	held->size = range->last_size;
	held->from = range->end - held->size;
	held->flags = range->flags;
	ranges->next = range->end;
	ranges->is_lost = false;
}

void ranges_take_exception(struct ranges *ranges, uint32_t number, uint64_t address)
{
	bool is_v4 = ranges->tracer->protocol >= PROTOCOL_ETMV4;
	bool is_async = number < 16 && (BIT(number) & (is_v4 ? V4_ASYNC : V3_ASYNC));
	struct held *held = &ranges->held;

	if (!ranges->next)
		return;
	address = address ? address : ranges->next;
	/* It is a branch from the last instruction, unless that has made one of its own. */
	if (held->flags || !held->from) {
		arrive(ranges, address);
		held->from = address;
	}
	if (number == (is_v4 ? V4_CALL : V3_CALL))
		held->flags = FLAGS_OF_CALL | SAMPLE_FLAG_SYSCALL;
	else
		held->flags = FLAGS_OF_CALL | SAMPLE_FLAG_INTERRUPT |
			      (is_async ? SAMPLE_FLAG_ASYNC : 0);
}

/* A kernel at EL2 writes the thread's ID where a hypervisor would write the guest's. */
void ranges_take_context(struct ranges *ranges, const ocsd_pe_context *context)
{
	const struct event *event = ranges->decoding->trace->event;
	bool at_el2 = event && (event->attr.config & TRACER_CONTEXT_ID_EL2);
	int32_t tid = (int32_t)(at_el2 ? context->vmid : context->context_id);

	if (!(at_el2 ? context->vmid_valid : context->ctxt_id_valid) || tid == ranges->context.tid)
		return;
	/*
	 * Without CONFIG_PID_IN_CONTEXTIDR the register stays 0, and the idle thread has no user
	 * code.
	 */
	if (tid || context->exception_level != ocsd_EL0)
		set_context(ranges, tid, ranges->context.isa);
}

void ranges_take_timestamp(struct ranges *ranges, uint64_t ticks)
{
	const struct trace *trace = ranges->decoding->trace;

	if (!ranges->is_timed || !ticks)
		return;
	ranges->time = trace->itrace.trusts_timestamps ? ticks : clock_time(&trace->clock, ticks);
	if (ranges->time >= ranges->context.until || ranges->time < ranges->context.time)
		set_context(ranges, ranges->context.tid, ranges->context.isa);
}

void ranges_take_exception_return(struct ranges *ranges)
{
	if (ranges->held.from)
		ranges->held.flags = FLAGS_OF_RETURN | SAMPLE_FLAG_INTERRUPT;
}

void ranges_take_cycles(struct ranges *ranges, uint32_t cycles)
{
	if (ranges->next)
		ranges->held.cycles += cycles;
}

static uint16_t flags_of_last(const ocsd_generic_trace_elem *range)
{
	if (!range->last_instr_exec ||
	    (range->last_i_type != OCSD_INSTR_BR && range->last_i_type != OCSD_INSTR_BR_INDIRECT))
		return 0;
	if (range->last_i_subtype == OCSD_S_INSTR_BR_LINK)
		return FLAGS_OF_CALL;
	if (range->last_i_subtype == OCSD_S_INSTR_V7_IMPLIED_RET)
		return FLAGS_OF_RETURN;
	return ranges_branch_flags(WAYPOINT_JUMP, range->last_instr_cond);
}

void ranges_take(struct ranges *ranges, const ocsd_generic_trace_elem *element)
{
	switch (element->elem_type) {
	case OCSD_GEN_TRC_ELEM_INSTR_RANGE:
		ranges_add(ranges,
			   &(struct range){ element->st_addr, element->en_addr,
					    element->num_instr_range,
					    (uint8_t)element->last_instr_sz,
					    element->isa == ocsd_isa_thumb2 ? ISA_T32 : ISA_A32,
					    flags_of_last(element) });
		break;
	case OCSD_GEN_TRC_ELEM_EXCEPTION:
		ranges_take_exception(ranges, element->exception_number,
				      element->excep_ret_addr ? element->en_addr : 0);
		break;
	case OCSD_GEN_TRC_ELEM_EXCEPTION_RET: ranges_take_exception_return(ranges); break;
	case OCSD_GEN_TRC_ELEM_PE_CONTEXT: ranges_take_context(ranges, &element->context); break;
	case OCSD_GEN_TRC_ELEM_TIMESTAMP: ranges_take_timestamp(ranges, element->timestamp); break;
	case OCSD_GEN_TRC_ELEM_ADDR_NACC:
		ranges_break(ranges, TROUBLE_NO_CODE, element->st_addr);
		break;
	case OCSD_GEN_TRC_ELEM_TRACE_ON:
		ranges_break(ranges,
			     element->trace_on_reason == TRACE_ON_OVERFLOW ? TROUBLE_OVERFLOW :
									     TROUBLE_NONE,
			     0);
		break;
	case OCSD_GEN_TRC_ELEM_NO_SYNC:
		ranges_break(ranges,
			     element->unsync_eot_info == UNSYNC_OVERFLOW   ? TROUBLE_OVERFLOW :
			     element->unsync_eot_info == UNSYNC_BAD_PACKET ? TROUBLE_BAD_PACKET :
									     TROUBLE_NONE,
			     0);
		break;
	case OCSD_GEN_TRC_ELEM_ADDR_UNKNOWN:
	case OCSD_GEN_TRC_ELEM_EO_TRACE: ranges_break(ranges, TROUBLE_NONE, 0); break;
	default: break;
	}
	ranges_take_cycles(ranges, element->has_cc ? element->cycle_count : 0);
}
