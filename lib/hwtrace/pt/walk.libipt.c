/* Walks x86 code as a trace directs it. */
#include "lib/hwtrace/pt/walk.h"

#include "lib/hwtrace/pt/settings.h"

#define BLOCKS_MAX 250000
#define BLOCK_SIZE_MAX 256
#define KNOWN_STEPS_MAX 128
#define DIRECT_BRANCHES_MAX 100000 /* in a row */

static const uint16_t flags_of_flow[X86_SET_CR3 + 1] = {
	[X86_CONDITIONAL] = SAMPLE_FLAG_BRANCH | SAMPLE_FLAG_CONDITIONAL,
	[X86_JUMP] = SAMPLE_FLAG_BRANCH,
	[X86_CALL] = FLAGS_OF_CALL,
	[X86_RETURN] = FLAGS_OF_RETURN,
	[X86_FAR] = SAMPLE_FLAG_BRANCH,
	[X86_INTERRUPT] = FLAGS_OF_CALL | SAMPLE_FLAG_INTERRUPT,
	[X86_INTERRUPT_RETURN] = FLAGS_OF_RETURN | SAMPLE_FLAG_INTERRUPT,
	[X86_SYSCALL] = FLAGS_OF_CALL | SAMPLE_FLAG_SYSCALL,
	[X86_SYSCALL_RETURN] = FLAGS_OF_RETURN | SAMPLE_FLAG_SYSCALL,
	[X86_VM_ENTRY] = FLAGS_OF_CALL | SAMPLE_FLAG_VM_ENTRY,
};

/*
 * Adds a branch that goes nowhere yet. It is filled in place, since a copy would stall the
 * processor.
 */
static ALWAYS_INLINE struct step *add_step(struct walk *walk)
{
	struct batch *batch = walk->decoding->batch;

	vector_reserve(&batch->steps, batch->steps.count + 1);

	struct step *step = &batch->steps.items[batch->steps.count++];

	*step = (struct step){ .time = walk->time,
			       .instructions = (uint32_t)walk->instructions,
			       .cycles = (uint32_t)min(walk->cycles, UINT32_MAX) };
	walk->all_instructions += walk->instructions;
	walk->instructions = walk->cycles = 0;
	return step;
}

void walk_add_step(struct walk *walk, struct step step)
{
	if (step.kind > STEP_RUN && (walk->instructions || walk->cycles))
		walk_add_step(walk, (struct step){ .kind = STEP_RUN,
						   .to = walk->ip,
						   .flags = walk->flags });

	struct step *added = add_step(walk);

	step.time = added->time;
	step.instructions = added->instructions;
	step.cycles = added->cycles;
	*added = step;
}

static ALWAYS_INLINE void catch_up(struct walk *walk)
{
	if (unlikely(walk->times_instructions) && walk->instructions &&
	    walk->time != walk->packet_time)
		walk_add_step(walk, (struct step){ .kind = STEP_RUN,
						   .to = walk->ip,
						   .flags = walk->flags });
	walk->time = walk->packet_time;
	if (likely(!walk->packet_cycles))
		return;
	walk->cycles += walk->packet_cycles + walk->stale_cycles;
	walk->packet_cycles = walk->stale_cycles = 0;
}

void walk_catch_up(struct walk *walk)
{
	catch_up(walk);
}

void walk_fail(struct walk *walk, enum trouble trouble)
{
	walk_catch_up(walk);
	walk_add_step(walk,
		      (struct step){ .kind = STEP_TROUBLE, .from = walk->ip, .detail = trouble });
	walk->missing_code = trouble == TROUBLE_NO_CODE ? walk->ip : 0;
	walk->ip = walk->outcome_count = walk->return_count = 0;
	walk->has_failed = true;
}

static uint64_t block_end(const struct block *block)
{
	return block->key.start + block->last + block->size;
}

static bool is_permanent(const struct block *block)
{
	return !block->since && block->until == UINT64_MAX;
}

/* Decodes from the ip up to a branch, or up to `stop`. The count is 0 if there is no code. */
static struct block read_block(const struct walk *walk, uint64_t stop)
{
	const struct trace *trace = walk->decoding->trace;
	struct context context = walk->context;
	uint8_t bytes[BLOCK_SIZE_MAX];

	context.time = walk->packet_time;

	struct code_bytes read = code_read(trace->code, &trace->history, &context, walk->ip, bytes,
					   sizeof(bytes));
	struct block block = { .key.start = walk->ip, .since = read.since, .until = read.until };
	struct x86_instruction instruction;

	for (size_t at = 0; !block.flags && block.flow != X86_SET_CR3 && walk->ip + at != stop &&
			    disasm_decode(bytes_of(bytes + at, read.size - at), context.isa,
					  walk->ip + at, &instruction);
	     at += instruction.size) {
		block.count++;
		block.last = (uint16_t)at;
		block.size = instruction.size;
		block.flow = instruction.flow;
		block.flags = flags_of_flow[instruction.flow];
		block.is_direct = instruction.is_direct;
		block.target = instruction.target;
	}
	if (is_permanent(&block) && (block.flow == X86_CONDITIONAL || block.flow == X86_RETURN))
		block.known_flow = block.flow;
	/* A call to the next instruction only reads the ip, and the processor does not keep it. */
	block.pushes_return = block.flow == X86_CALL &&
			      !(block.is_direct && block.target == block_end(&block));
	return block;
}

void block_cache_release(void *cache)
{
	table_deinit(&((struct block_cache *)cache)->blocks);
}

static bool block_holds(const struct walk *walk, const struct block *block)
{
	return walk->packet_time - block->since < block->until - block->since;
}

static const struct block *look_up_block(struct walk *walk, struct block_cache *cache)
{
	struct block_key key = { walk->ip, context_stamp(&walk->context, walk->ip),
				 walk->context.isa };

	if (cache->blocks.count > BLOCKS_MAX) {
		table_deinit(&cache->blocks);
		cache->latest = 0;
	}

	uint32_t row = table_intern(&cache->blocks, &key);
	struct block *block = &cache->blocks.rows[row];

	if (!block_holds(walk, block)) {
		*block = read_block(walk, 0);
		block->key = key;
		block->until = block->count ? block->until : block->since;
	}
	if (!block->count) {
		walk_fail(walk, TROUBLE_NO_CODE);
		return NULL;
	}
	cache->blocks.rows[cache->latest].followers[cache->was_taken] = row;
	cache->latest = row;
	return block;
}

/* The block at the ip, valid until the next is asked for. NULL after a failure. */
static ALWAYS_INLINE const struct block *next_block(struct walk *walk)
{
	struct block_cache *cache = walk->decoding->cache;
	uint32_t row = cache->latest ?
			       cache->blocks.rows[cache->latest].followers[cache->was_taken] :
			       0;
	const struct block *block = row ? &cache->blocks.rows[row] : NULL;

	if (unlikely(!block || block->key.start != walk->ip ||
		     block->key.isa != walk->context.isa ||
		     block->key.stamp != context_stamp(&walk->context, walk->ip) ||
		     !block_holds(walk, block)))
		return look_up_block(walk, cache);
	cache->latest = row;
	return block;
}

static ALWAYS_INLINE void note_outcome(struct walk *walk, bool taken)
{
	((struct block_cache *)walk->decoding->cache)->was_taken = taken;
}

static ALWAYS_INLINE void fall_through(struct walk *walk, const struct block *block)
{
	walk->instructions += block->count;
	walk->ip = block_end(block);
	note_outcome(walk, false);
	walk->stale_cycles += walk->cycles;
	walk->cycles = 0;
}

static ALWAYS_INLINE void push_return(struct walk *walk, uint64_t address)
{
	walk->returns[++walk->return_top % RETURN_STACK_SIZE] = address;
	walk->return_count += walk->return_count < RETURN_STACK_SIZE;
}

static ALWAYS_INLINE uint64_t pop_return(struct walk *walk)
{
	walk->return_count--;
	return walk->returns[walk->return_top-- % RETURN_STACK_SIZE];
}

static ALWAYS_INLINE void take_branch(struct walk *walk, const struct block *block, uint64_t target,
				      uint16_t flags)
{
	if (block->pushes_return)
		push_return(walk, block_end(block));
	else if (block->flow == X86_RETURN && walk->return_count)
		pop_return(walk);
	walk->instructions += block->count;
	walk->ip = target;
	note_outcome(walk, true);

	struct step *step = add_step(walk);

	step->from = block->key.start + block->last;
	step->to = target;
	step->flags = block->flags | walk->flags | flags;
	step->size = block->size;
}

/* Gives the latest packet's time to the end of a block, and returns what is left to run. */
static ALWAYS_INLINE const struct block *decide(struct walk *walk, const struct block *block)
{
	if (unlikely(walk->times_instructions) && walk->time != walk->packet_time) {
		walk->instructions += block->count - 1U;
		walk->ip = block->key.start + block->last;
		walk->rest = *block;
		walk->rest.count = 1;
		block = &walk->rest;
	}
	catch_up(walk);
	return block;
}

/* The block has run, but its branch is not of the kind that the packet is for. */
static void fail_at_branch(struct walk *walk, const struct block *block)
{
	walk->instructions += block->count;
	walk->ip = block->key.start + block->last;
	walk_fail(walk, TROUBLE_MISMATCH);
}

/* The trace leaves out the target of a return whose call it has shown, even in missing code. */
static void take_short_return(struct walk *walk, const struct block *block)
{
	if (likely(walk->return_count)) {
		take_branch(walk, block, walk->returns[walk->return_top % RETURN_STACK_SIZE], 0);
	} else if (walk->missing_code) {
		take_branch(walk, block, 0, SAMPLE_FLAG_TRACE_END);
		walk->ip = walk->missing_code;
		walk_fail(walk, TROUBLE_NO_CODE);
	} else {
		fail_at_branch(walk, block);
	}
}

static bool needs_packet(const struct block *block)
{
	return block->flags && (!block->is_direct || block->flow == X86_CONDITIONAL);
}

/*
 * A walk that meets an address twice between packets would never end. The mark moves on at powers
 * of two.
 */
struct loop_check {
	uint64_t mark;
	unsigned int count;
};

/* Passes a block that needs no packet. */
static ALWAYS_INLINE bool pass(struct walk *walk, const struct block *block,
			       struct loop_check *check)
{
	if (!block->flags) {
		fall_through(walk, block);
		return true;
	}
	if (unlikely(block->key.start == check->mark || ++check->count > DIRECT_BRANCHES_MAX)) {
		walk_fail(walk, TROUBLE_ENDLESS_LOOP);
		return false;
	}
	if (!(check->count & (check->count - 1)))
		check->mark = block->key.start;
	take_branch(walk, block, block->target, 0);
	return true;
}

static ALWAYS_INLINE const struct block *walk_to_decision(struct walk *walk)
{
	struct block_cache *cache = walk->decoding->cache;
	struct loop_check check = {};
	const struct block *block = next_block(walk);

	while (block && !needs_packet(block)) {
		uint32_t row = cache->latest, stamp = block->key.stamp;
		uint8_t flow = block->is_direct && is_permanent(block) ? block->flow : X86_PLAIN;

		block = pass(walk, block, &check) ? next_block(walk) : NULL;
		/* With a count of 1, the look-up has emptied the cache. */
		if (block && block->known_flow && block->key.stamp == stamp &&
		    cache->blocks.count > 1)
			cache->blocks.rows[row].known_flow = flow;
	}
	return block;
}

/*
 * Does what walk_resume() would for as long as it meets nothing new, with its state in registers.
 * The time must have caught up.
 */
static __attribute__((noinline)) void run_known_blocks(struct walk *walk)
{
	struct block_cache *cache = walk->decoding->cache;
	struct batch *batch = walk->decoding->batch;
	const struct block *rows = cache->blocks.rows, *block = &rows[cache->latest];
	struct block_key key = { walk->ip, context_stamp(&walk->context, walk->ip),
				 walk->context.isa };
	uint64_t instructions = walk->instructions, total = instructions, time = walk->time;
	uint16_t flags = walk->flags;
	uint32_t row = block->followers[cache->was_taken];

	/* The next outcome is the highest bit, and a 1 follows the last. */
	uint64_t outcomes = (walk->outcomes << 1 | 1) << (63 - walk->outcome_count);

	vector_reserve(&batch->steps, batch->steps.count + KNOWN_STEPS_MAX);

	struct step *step = &batch->steps.items[batch->steps.count], *end = step + KNOWN_STEPS_MAX;

	while (outcomes << 1 && step < end && !memcmp(&rows[row].key, &key, sizeof(key))) {
		const struct block *next = &rows[row];
		uint64_t target = next->target, taken = outcomes >> 63;

		if (likely(next->known_flow == X86_CONDITIONAL)) {
			outcomes <<= 1;
		} else if (next->known_flow == X86_RETURN && taken && walk->return_count) {
			outcomes <<= 1;
			target = pop_return(walk);
		} else if (next->known_flow && next->known_flow != X86_RETURN) {
			taken = true;
			if (next->pushes_return)
				push_return(walk, block_end(next));
		} else {
			break;
		}

		/* Outcomes are hard to predict, so a step is always written, and kept if taken. */
		block = next;
		instructions += block->count;
		total += block->count;
		*step = (struct step){ .time = time,
				       .from = key.start + block->last,
				       .to = target,
				       .instructions = (uint32_t)instructions,
				       .flags = block->flags | flags,
				       .size = block->size };
		step += taken;
		instructions &= taken - 1;
		key.start = (target & -taken) | (block_end(block) & (taken - 1));
		row = block->followers[taken];
	}
	walk->all_instructions += total - instructions;
	batch->steps.count = (size_t)(step - batch->steps.items);
	if (key.start != walk->ip)
		cache->was_taken = !instructions;
	cache->latest = (uint32_t)(block - rows);
	walk->ip = key.start;
	walk->instructions = instructions;
	walk->outcome_count = 63 - (unsigned int)__builtin_ctzll(outcomes);
}

void walk_resume(struct walk *walk)
{
	while (walk->outcome_count) {
		const struct block *block = walk_to_decision(walk);

		if (!block || (block->flow != X86_CONDITIONAL && block->flow != X86_RETURN))
			return;

		bool taken = walk->outcomes >> --walk->outcome_count & 1;

		block = decide(walk, block);
		if (block->flow == X86_CONDITIONAL && taken)
			take_branch(walk, block, block->target, 0);
		else if (block->flow == X86_CONDITIONAL)
			fall_through(walk, block);
		else if (taken)
			take_short_return(walk, block);
		else
			fail_at_branch(walk, block);
		if (walk->outcome_count)
			run_known_blocks(walk);
	}
}

void walk_outcomes(struct walk *walk, uint64_t outcomes, unsigned int count)
{
	if (unlikely(walk->outcome_count)) {
		walk_fail(walk, TROUBLE_MISMATCH);
		return;
	}
	walk->outcomes = outcomes;
	walk->outcome_count = count;
	walk_resume(walk);
}

void walk_to_target(struct walk *walk, uint64_t target)
{
	if (unlikely(walk->is_quick)) {
		walk_catch_up(walk);
		walk->ip = target;
		return;
	}

	const struct block *block = walk_to_decision(walk);

	if (block && (block->flow == X86_CONDITIONAL || !target))
		fail_at_branch(walk, block);
	else if (block)
		take_branch(walk, decide(walk, block), target, 0);
}

bool walk_is_at_vm_entry(const struct walk *walk)
{
	struct block block = walk->is_quick ? (struct block){} : read_block(walk, 0);

	return block.count == 1 && block.flow == X86_VM_ENTRY;
}

/* Some processors leave the target out when a direct branch leaves a filter's range (SKL014). */
static bool leaves_range(const struct walk *walk, uint64_t address, uint64_t target)
{
	return target ? address == target :
			pt_filters_exclude(walk->decoding->trace, &walk->context, address);
}

/*
 * Whether tracing ends with a block though its last instruction goes on to the next. A write to CR3
 * that leaves tracing on has a PIP packet.
 */
static bool ends_in_line(const struct walk *walk, const struct block *block, uint64_t target)
{
	if (block->flow == X86_SET_CR3)
		return !target && !walk->has_paged;
	return block->flow == X86_CONDITIONAL && leaves_range(walk, block_end(block), target);
}

void walk_to_end(struct walk *walk, uint64_t target)
{
	struct step end = { .flags = SAMPLE_FLAG_BRANCH | SAMPLE_FLAG_TRACE_END };
	struct loop_check check = {};
	const struct block *block;

	if (walk->is_quick && target) {
		end.to = target;
		end.flags |= SAMPLE_FLAG_TRACE_BEGIN;
		walk_catch_up(walk);
		walk_add_step(walk, end);
	}
	while (!walk->is_quick && (block = next_block(walk))) {
		bool leaves = block->is_direct && leaves_range(walk, block->target, target);

		if (leaves || (needs_packet(block) && block->flow != X86_CONDITIONAL)) {
			take_branch(walk, decide(walk, block), leaves ? block->target : target,
				    SAMPLE_FLAG_TRACE_END);
			break;
		}
		if (ends_in_line(walk, block, target)) {
			fall_through(walk, block);
			walk_catch_up(walk);
			end.from = walk->ip;
			walk_add_step(walk, end);
			break;
		}
		if (needs_packet(block))
			fail_at_branch(walk, block);
		if (!walk->ip || !pass(walk, block, &check))
			break;
	}
	walk->ip = walk->outcome_count = 0;
}

void walk_to_address(struct walk *walk, uint64_t address, bool is_doubtful)
{
	struct loop_check check = {};
	const struct block *block;

	if (walk->is_quick)
		walk->ip = address;
	while (walk->ip != address && (block = next_block(walk))) {
		struct block part;

		if (address - block->key.start <= block->last) {
			part = read_block(walk, address);
			block = &part;
		}
		if (needs_packet(block) && is_doubtful) {
			walk->ip = address;
		} else if (needs_packet(block)) {
			fail_at_branch(walk, block);
			return;
		} else if (!pass(walk, block, &check)) {
			return;
		}
	}
}
