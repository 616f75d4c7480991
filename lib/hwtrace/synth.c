/* Turns steps into samples and error records. */
#include "lib/hwtrace/synth.h"

#include "lib/disasm/disasm.h"
#include "lib/hwtrace/coresight/waypoint.h"
#include "lib/hwtrace/decoder.h"

#define CALL_FLAGS (SAMPLE_FLAG_CALL | SAMPLE_FLAG_ASYNC | SAMPLE_FLAG_TRACE_END)
#define RETURN_FLAGS (SAMPLE_FLAG_RETURN | SAMPLE_FLAG_TRACE_BEGIN)
#define STATE_FLAGS (SAMPLE_FLAG_IN_TX | SAMPLE_FLAG_INTERRUPTS_OFF)
#define RUN_MAX 256
#define EDGES_MAX 200000

struct synth *synth_create(const struct trace *trace, struct machine *machine,
			   struct destination *destination)
{
	const struct itrace *itrace = &trace->itrace;
	struct synth *synth = xnew(struct synth);

	synth->trace = trace;
	synth->destination = destination;
	synth->frames.model = destination->to.model;
	synth->frames.machine = machine;
	synth->period = itrace->period;
	if (itrace->unit == PERIOD_TICKS) {
		struct tick_clock rate = { trace->clock.shift, trace->clock.multiplier };

		synth->period = max(clock_time(&rate, itrace->period), 1);
	}
	synth->to_skip = itrace->skip;
	synth->follows_calls = itrace->stack_depth || itrace->branch_depth ||
			       itrace->added_stack_depth || itrace->added_branch_depth;
	synth->wanted_flags = (itrace->calls ? CALL_FLAGS : 0) |
			      (itrace->returns ? RETURN_FLAGS : 0);
	if (itrace->branches && !synth->wanted_flags)
		synth->wanted_flags = SAMPLE_FLAG_BRANCH;
	synth->record = (struct record){ .type = RECORD_SAMPLE,
					 .machine = machine,
					 .sample.branches = synth->branches };
	return synth;
}

void synth_destroy(struct synth *synth)
{
	for (uint32_t row = 1; row <= synth->threads.count; row++)
		calls_deinit(&synth->threads.rows[row].calls);
	table_deinit(&synth->threads);
	table_deinit(&synth->missing_objects);
	table_deinit(&synth->edges);
	free(synth);
}

/* The row of a thread's calls, which start again with each new image of its process. */
static uint32_t find_calls(struct synth *synth, const struct context *context)
{
	int32_t key[2] = { context->tid, context->tid > 0 ? 0 : context->cpu };
	uint32_t row = table_intern(&synth->threads, &key);
	struct calls *calls = &synth->threads.rows[row].calls;

	if (calls->image != context->image)
		calls_restart(calls);
	calls->image = context->image;
	return row;
}

void synth_enter(struct synth *synth, struct position *position, const struct context *context)
{
	position->context = *context;
	position->epoch = 0;
	position->calls = find_calls(synth, context);
}

void synth_add_stacks(struct synth *synth, struct record *record)
{
	const struct itrace *itrace = &synth->trace->itrace;
	struct sample *sample = &record->sample;
	struct context context = { .tid = record->thread->tid,
				   .cpu = record->has_cpu ? (int32_t)record->cpu : -1,
				   .time = record->time };

	history_locate(&synth->trace->history, &context);

	uint32_t row = find_calls(synth, &context);
	struct calls *calls = &synth->threads.rows[row].calls;

	if (itrace->added_stack_depth && !sample_has(sample, SAMPLE_STACK))
		calls_put_late_stack(calls, &synth->frames, &context, itrace->added_stack_depth,
				     sample);
	if (itrace->added_branch_depth && !sample_has(sample, SAMPLE_BRANCHES)) {
		sample->branches = synth->branches;
		calls_put_late_branches(calls, &synth->frames, &context, itrace->added_branch_depth,
					sample);
	}
}

static ALWAYS_INLINE void set_envelope(struct synth *synth, struct position *position,
				       struct record *record)
{
	struct destination *destination = synth->destination;
	const struct context *context = &position->context;

	if (epoch_has_changed(&position->epoch, destination->to.model->epoch))
		position->thread = model_intern_thread(destination->to.model, record->machine,
						       context->pid, context->tid);
	record->thread = position->thread;
	record->has_cpu = context->cpu != -1;
	record->cpu = (uint32_t)max(context->cpu, 0);
	record->has_time = position->time;
	record->time = position->time;
	record->late = record->has_time && record->time < destination->time;
	destination->time = max(destination->time, record->time);
}

void synth_write(struct synth *synth, struct position *position, struct record *record)
{
	set_envelope(synth, position, record);
	synth->destination->to.write(synth->destination->to.context, record);
}

/* The record is used again and again. Members that `fields` does not name may be stale. */
static ALWAYS_INLINE struct sample *begin_sample(struct synth *synth,
						 const struct position *position,
						 enum synth_event which, uint64_t ip)
{
	struct record *record = &synth->record;
	struct sample *sample = &record->sample;

	if (unlikely(!synth->events[which]))
		synth->events[which] = synth_event_create(synth->destination->to.model,
							  record->machine, synth->trace, which);
	record->event = synth->events[which];
	record->misc = context_mode(&position->context, ip);
	sample->fields = BIT(SAMPLE_IP) | BIT(SAMPLE_PERIOD);
	sample->ip = frames_get(&synth->frames, &position->context, ip, false);
	sample->period = 1;
	sample->target = sample->stack = 0;
	sample->stack_end = STACK_END_NONE;
	sample->branch_count = 0;
	return sample;
}

static ALWAYS_INLINE void set_target(struct synth *synth, const struct position *position,
				     uint64_t address)
{
	struct sample *sample = &synth->record.sample;

	sample->fields |= BIT(SAMPLE_TARGET);
	sample->target = frames_get(&synth->frames, &position->context, address, false);
	sample_set_number(sample, SAMPLE_ADDR, address);
}

/* As in perf, a sample has counts only where the trace has just told of cycles. */
static void set_counts(struct sample *sample, const struct step *step, struct tally *tally)
{
	if (!step->cycles)
		return;
	sample_set_number(sample, SAMPLE_INSN_COUNT, tally->instructions);
	sample_set_number(sample, SAMPLE_CYCLE_COUNT, tally->cycles);
	*tally = (struct tally){};
}

static void set_stacks(struct synth *synth, const struct position *position, bool with_branches)
{
	const struct itrace *itrace = &synth->trace->itrace;
	struct calls *calls = synth_calls(synth, position);

	if (itrace->stack_depth)
		calls_put_stack(calls, &synth->frames, &position->context, itrace->stack_depth,
				&synth->record.sample);
	if (itrace->branch_depth && with_branches)
		calls_put_branches(calls, &synth->frames, &position->context, itrace->branch_depth,
				   &synth->record.sample);
}

static ALWAYS_INLINE void end_sample(struct synth *synth, struct position *position)
{
	if (unlikely(synth->to_skip))
		synth->to_skip--;
	else
		synth_write(synth, position, &synth->record);
}

static void set_fields(struct sample *sample, uint64_t *fields, size_t count)
{
	for (size_t i = 0; i < count; i++)
		fields[i] = htole64(fields[i]);
	if (count)
		sample_set_bytes(sample, SAMPLE_ADDED, bytes_of(fields, count * sizeof(*fields)));
}

static uint8_t instruction_size(struct synth *synth, const struct position *position,
				uint64_t address)
{
	const struct trace *trace = synth->trace;
	struct context context = position->context;

	if (context.isa == ISA_A64 || context.isa == ISA_A32)
		return 4;

	uint32_t stamp = context_stamp(&context, address);
	struct known_size *known = &synth->sizes[address % ARRAY_SIZE(synth->sizes)];

	if (known->address == address && known->stamp == stamp && known->isa == context.isa)
		return known->size;

	uint8_t bytes[X86_INSTRUCTION_SIZE_MAX] = {};
	struct x86_instruction instruction = { .size = 1 };

	context.time = position->time;

	struct code_bytes read = code_read(trace->code, &trace->history, &context, address, bytes,
					   sizeof(bytes));

	if (context.isa == ISA_T32)
		instruction.size =
			waypoint_decode(bytes_of(bytes, sizeof(bytes)), ISA_T32, address).size;
	else
		disasm_decode(bytes_of(bytes, read.size), context.isa, address, &instruction);
	if (!read.since && read.until == UINT64_MAX)
		*known = (struct known_size){ address, stamp, context.isa, instruction.size };
	return instruction.size;
}

/* How many more instructions run up to the next sample of them, which is one of these. */
static uint64_t instructions_until_due(const struct synth *synth, const struct position *position)
{
	if (synth->trace->itrace.unit == PERIOD_INSTRUCTIONS || !position->time)
		return synth->period - min(position->uncounted, synth->period - 1);
	return position->time >= position->due ? 1 : UINT64_MAX;
}

static uint64_t next_period(const struct synth *synth, const struct position *position)
{
	return position->time - position->time % synth->period + synth->period;
}

static void sample_instructions(struct synth *synth, struct position *position,
				const struct step *step)
{
	uint64_t address = position->address, left = step->instructions, count;

	/* A period that ends while tracing is off gives no sample. */
	if (!address)
		position->due = next_period(synth, position);
	position->since_instruction.cycles += step->cycles;
	for (; (count = instructions_until_due(synth, position)) <= left; left -= count) {
		bool is_branch = count == left && step->size;

		for (uint64_t i = 1; i < count && !is_branch; i++)
			address += instruction_size(synth, position, address);

		struct sample *sample = begin_sample(synth, position, SYNTH_INSTRUCTIONS,
						     is_branch ? step->from : address);

		sample->period = position->uncounted + count;
		sample_set_number(sample, SAMPLE_FLAGS,
				  is_branch ? step->flags : step->flags & STATE_FLAGS);
		position->since_instruction.instructions += count;
		if (count == left)
			set_counts(sample, step, &position->since_instruction);
		set_stacks(synth, position, true);
		end_sample(synth, position);
		position->uncounted = 0;
		position->due = next_period(synth, position);
		if (count < left)
			address += instruction_size(synth, position, address);
	}
	position->uncounted += left;
	position->since_instruction.instructions += left;
}

static struct sample *begin_branch(struct synth *synth, const struct position *position,
				   const struct step *step)
{
	struct sample *sample = begin_sample(synth, position, SYNTH_BRANCHES, step->from);

	if (!step->from)
		synth->record.misc = context_mode(&position->context, step->to);
	set_target(synth, position, step->to);
	sample_set_number(sample, SAMPLE_FLAGS, step->flags);
	return sample;
}

static bool encode_edge(struct synth *synth, const struct position *position,
			const struct step *step, struct sample_code *code)
{
	const struct hwtrace_output *output = &synth->destination->to;

	return output->encode(output->context, begin_branch(synth, position, step), code);
}

static __attribute__((noinline)) uint32_t intern_edge(struct synth *synth, struct edge_key key)
{
	return table_intern(&synth->edges, &key);
}

/* A guess from the two addresses is nearly always right, and is far cheaper than a full hash. */
static ALWAYS_INLINE struct sample_code *find_edge(struct synth *synth, struct edge_key key)
{
	uint32_t *row =
		&synth->edge_guesses[(key.from + 31 * key.to) % ARRAY_SIZE(synth->edge_guesses)];
	const struct edge_key *known =
		&synth->edges.rows[*row <= synth->edges.count ? *row : 0].key;

	if (unlikely((known->from ^ key.from) | (known->to ^ key.to) | (known->flags ^ key.flags) |
		     (known->from_stamp ^ key.from_stamp) | (known->to_stamp ^ key.to_stamp)))
		*row = intern_edge(synth, key);
	return &synth->edges.rows[*row].code;
}

/* Takes branches for as long as their samples differ in nothing but their ends and flags. */
static const struct step *take_plain_branches(struct synth *synth, struct position *position,
					      const struct step *first, const struct step *end)
{
	const struct hwtrace_output *output = &synth->destination->to;
	const struct context *context = &position->context;
	bool in_kernel = first->from >= context->kernel_start;
	struct sample_code codes[RUN_MAX];
	const struct step *step = first;
	size_t count = 0;

	if (epoch_has_changed(&synth->edge_epoch, output->model->epoch) ||
	    synth->edges.count > EDGES_MAX)
		table_deinit(&synth->edges);
	if (!synth->edges.rows)
		table_init(&synth->edges);
	for (end = min(end, first + RUN_MAX); step < end; step++) {
		if (step->kind != STEP_BRANCH || step->time > position->time || step->cycles ||
		    !step->from || (step->from >= context->kernel_start) != in_kernel)
			break;
		if (step->flags & synth->wanted_flags) {
			struct edge_key key = { step->from, step->to, context->stamps[in_kernel],
						context_stamp(context, step->to), step->flags };
			struct sample_code *code = find_edge(synth, key);

			if (unlikely(!code->size) && !encode_edge(synth, position, step, code))
				break;
			codes[count++] = *code;
		}
		position->since_branch.instructions += step->instructions;
	}
	position->is_lost &= step == first;
	if (count) {
		begin_branch(synth, position, first);
		set_envelope(synth, position, &synth->record);
		output->write_codes(output->context, &synth->record, codes, count);
	}
	return step;
}

static ALWAYS_INLINE void take_flow(struct synth *synth, struct position *position,
				    const struct step *step)
{
	if (synth->trace->itrace.instructions)
		sample_instructions(synth, position, step);
	position->address = step->to;
	position->is_lost &= !step->instructions;
	position->since_branch.instructions += step->instructions;
	position->since_branch.cycles += step->cycles;
	if (step->kind == STEP_RUN)
		return;
	if (step->flags & synth->wanted_flags) {
		struct sample *sample = begin_branch(synth, position, step);

		set_counts(sample, step, &position->since_branch);
		if (synth->follows_calls)
			set_stacks(synth, position, false);
		end_sample(synth, position);
	}
	if (synth->follows_calls)
		calls_follow(synth_calls(synth, position), step, &synth->trace->itrace);
}

static void take_sighting(struct synth *synth, struct position *position, const struct step *step)
{
	if (!synth->trace->itrace.instructions)
		return;
	sample_set_number(begin_sample(synth, position, SYNTH_INSTRUCTIONS, step->from),
			  SAMPLE_FLAGS, 0);
	end_sample(synth, position);
}

static bool wants_signal(const struct itrace *itrace, enum signal signal)
{
	switch (signal) {
	case SIGNAL_PTWRITE: return itrace->ptwrites;
	case SIGNAL_TRANSACTION: return itrace->transactions;
	case SIGNAL_EVENT:
	case SIGNAL_INTERRUPT_FLAG: return itrace->interrupts;
	default: return itrace->power;
	}
}

static void take_signal(struct synth *synth, struct position *position, const struct step *step)
{
	uint64_t fields[SYNTH_FIELDS_MAX];

	if (!wants_signal(&synth->trace->itrace, step->signal))
		return;

	struct sample *sample = begin_sample(synth, position, step->signal, step->from);

	if (step->signal == SIGNAL_TRANSACTION)
		sample_set_number(sample, SAMPLE_FLAGS, step->to);
	set_fields(sample, fields, synth_signal_fields(step, fields));
	set_stacks(synth, position, true);
	end_sample(synth, position);
}

static void sample_operation(struct synth *synth, struct position *position,
			     const struct step *step, const struct operation *operation,
			     enum synth_event which)
{
	struct sample *sample = begin_sample(synth, position, which, step->from);
	uint64_t fields[] = { operation->events, operation->total_latency, operation->issue_latency,
			      operation->translation_latency, operation->source };

	if (which == SYNTH_OPERATIONS)
		sample->period = position->uncounted;
	set_target(synth, position, step->flags ? step->to : operation->address);
	sample_set_number(sample, SAMPLE_PHYS_ADDR, operation->physical_address);
	sample_set_number(sample, SAMPLE_DATA_SRC, operation->data_src);
	sample_set_number(sample, SAMPLE_WEIGHT, operation->total_latency);
	sample_set_number(sample, SAMPLE_FLAGS, step->flags);
	set_fields(sample, fields, ARRAY_SIZE(fields));
	end_sample(synth, position);
}

static void take_operation(struct synth *synth, struct position *position, const struct step *step,
			   const struct operation *operation)
{
	const struct itrace *itrace = &synth->trace->itrace;
	uint64_t events = operation->events;
	bool is_due = ++position->uncounted >=
		      (itrace->unit == PERIOD_INSTRUCTIONS ? synth->period : 1);
	const bool wanted[SYNTH_EVENT_COUNT] = {
		[SYNTH_L1_MISS] = itrace->first_level_cache && (events & OPERATION_L1_MISS),
		[SYNTH_L1_ACCESS] = itrace->first_level_cache && (events & OPERATION_L1_ACCESS),
		[SYNTH_LLC_MISS] = itrace->last_level_cache && (events & OPERATION_LLC_MISS),
		[SYNTH_LLC_ACCESS] = itrace->last_level_cache && (events & OPERATION_LLC_ACCESS),
		[SYNTH_TLB_MISS] = itrace->tlb && (events & OPERATION_TLB_MISS),
		[SYNTH_TLB_ACCESS] = itrace->tlb && (events & OPERATION_TLB_ACCESS),
		[SYNTH_BRANCH_MISS] = itrace->branches && (events & OPERATION_MISPREDICTED),
		[SYNTH_REMOTE_ACCESS] = itrace->remote_access && (events & OPERATION_REMOTE),
		[SYNTH_MEMORY] = itrace->memory && operation->is_memory,
		[SYNTH_OPERATIONS] = itrace->instructions && is_due,
	};

	for (enum synth_event which = SYNTH_L1_MISS; which < SYNTH_EVENT_COUNT; which++)
		if (wanted[which])
			sample_operation(synth, position, step, operation, which);
	if (is_due)
		position->uncounted = 0;
}

const struct step *synth_take(struct synth *synth, struct position *position,
			      const struct batch *batch, const struct step *step)
{
	position->time = max(position->time, step->time);
	if (!synth->follows_calls && !synth->trace->itrace.instructions && !synth->to_skip) {
		const struct step *rest = take_plain_branches(
			synth, position, step, batch->steps.items + batch->steps.count);

		if (rest != step)
			return rest;
	}
	switch ((enum step_kind)step->kind) {
	case STEP_BRANCH:
	case STEP_RUN: take_flow(synth, position, step); break;
	case STEP_SIGHTING: take_sighting(synth, position, step); break;
	case STEP_CONTEXT:
		synth_enter(synth, position, &batch->contexts.items[step->detail]);
		break;
	case STEP_TROUBLE: synth_take_trouble(synth, position, step); break;
	case STEP_SIGNAL: take_signal(synth, position, step); break;
	case STEP_OPERATION:
		take_operation(synth, position, step, &batch->operations.items[step->detail]);
		break;
	}
	return step + 1;
}
