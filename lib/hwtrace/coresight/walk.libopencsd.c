/* Walks Arm code as an ETMv4 or ETE trace directs it. */
#include "lib/hwtrace/coresight/walk.h"

#define BLOCKS_MAX 250000
#define BLOCK_SIZE_MAX 256
#define LINE_SIZE_MAX KIB(256) /* of code that runs with no branch taken */

#define CONFIG_RETURN_STACK BIT(12)
#define ID2_WAITS_ARE_WAYPOINTS BIT(31)

void etm_blocks_release(void *blocks)
{
	table_deinit(&((struct etm_blocks *)blocks)->all);
}

/* Decodes up to a waypoint, or up to `stop`. The count is 0 if there is no code. */
static struct etm_block read_block(const struct ranges *ranges, struct etm_block_key key,
				   uint64_t stop)
{
	const struct trace *trace = ranges->decoding->trace;
	uint8_t bytes[BLOCK_SIZE_MAX];
	struct code_bytes read = code_read(trace->code, &trace->history, &ranges->context,
					   key.start, bytes, sizeof(bytes));
	struct etm_block block = { key, read.since, read.until };

	while (!block.last.kind && key.start + block.size != stop) {
		struct waypoint next =
			waypoint_decode(bytes_of(bytes + block.size, read.size - block.size),
					key.isa, key.start + block.size);

		if (!next.size)
			break;
		if (next.kind == WAYPOINT_WAIT && !key.counts_waits)
			next.kind = WAYPOINT_NONE;
		block.last = next;
		block.size += next.size;
		block.count++;
	}
	return block;
}

static bool counts_waits(const struct etm_walk *walk)
{
	return walk->ranges->tracer->id2 & ID2_WAITS_ARE_WAYPOINTS;
}

static ALWAYS_INLINE bool block_holds(const struct etm_walk *walk, const struct etm_block *block)
{
	return block->count &&
	       walk->ranges->context.time - block->since < block->until - block->since;
}

static uint32_t look_up_block(const struct etm_walk *walk, struct etm_blocks *blocks)
{
	const struct ranges *ranges = walk->ranges;
	struct etm_block_key key = { walk->next.address,
				     context_stamp(&ranges->context, walk->next.address),
				     (uint16_t)walk->next.isa, counts_waits(walk) };

	if (blocks->all.count > BLOCKS_MAX) {
		table_deinit(&blocks->all);
		memset(blocks->guesses, 0, sizeof(blocks->guesses));
	}

	uint32_t row = table_intern(&blocks->all, &key);

	if (!block_holds(walk, &blocks->all.rows[row]))
		blocks->all.rows[row] = read_block(ranges, key, 0);
	return row;
}

/* Valid until the next is asked for. */
static ALWAYS_INLINE const struct etm_block *find_block(const struct etm_walk *walk)
{
	struct etm_blocks *blocks = walk->ranges->decoding->cache;
	uint64_t address = walk->next.address;
	uint32_t *row = &blocks->guesses[address / 2 % ARRAY_SIZE(blocks->guesses)];
	const struct etm_block *block = *row ? &blocks->all.rows[*row] : NULL;

	if (unlikely(!block || block->key.start != address || block->key.isa != walk->next.isa ||
		     block->key.stamp != context_stamp(&walk->ranges->context, address) ||
		     block->key.counts_waits != counts_waits(walk) || !block_holds(walk, block))) {
		*row = look_up_block(walk, blocks);
		block = &blocks->all.rows[*row];
	}
	return block;
}

static ALWAYS_INLINE void run_block(struct etm_walk *walk, const struct etm_block *block,
				    bool is_taken)
{
	const struct waypoint *last = &block->last;
	struct range range = { block->key.start, block->key.start + block->size, block->count,
			       last->size, walk->next.isa };

	walk->next.address = range.end;
	if (is_taken && last->kind >= WAYPOINT_JUMP) {
		range.flags = ranges_branch_flags(last->kind, last->is_conditional);
		if (last->kind == WAYPOINT_CALL) {
			walk->returns[++walk->return_top % ETM_RETURNS_MAX] = walk->next;
			walk->return_count += walk->return_count < ETM_RETURNS_MAX;
		}
		walk->has_address = last->target_isa;
		walk->may_return = !last->target_isa &&
				   (walk->ranges->tracer->config & CONFIG_RETURN_STACK);
		if (last->target_isa)
			walk->next = (struct arm_address){ last->target, last->target_isa };
	}
	ranges_add(walk->ranges, &range);
}

static void lose_place(struct etm_walk *walk, enum trouble trouble, uint64_t address)
{
	ranges_break(walk->ranges, trouble, address);
	walk->has_address = false;
	walk->missing_code = trouble == TROUBLE_NO_CODE ? address : 0;
	/* The calls and returns that are now passed over leave the tracer's stack unknown. */
	walk->return_count = 0;
}

static ALWAYS_INLINE void take_atom(struct etm_walk *walk, bool is_taken)
{
	for (uint64_t start = walk->next.address; walk->has_address && walk->has_context;) {
		const struct etm_block *block = find_block(walk);

		if (unlikely(!block->count || walk->next.address - start > LINE_SIZE_MAX)) {
			lose_place(walk, block->count ? TROUBLE_MISMATCH : TROUBLE_NO_CODE,
				   walk->next.address);
			return;
		}
		run_block(walk, block, is_taken);
		if (likely(block->last.kind))
			return;
	}
}

/* Runs in a line up to an address, past branches that were not taken. */
static void run_up_to(struct etm_walk *walk, uint64_t address)
{
	if (walk->has_address && address > walk->next.address &&
	    address - walk->next.address > LINE_SIZE_MAX)
		lose_place(walk, TROUBLE_MISMATCH, walk->next.address);
	while (walk->has_address && walk->has_context && walk->next.address < address) {
		struct etm_block block = *find_block(walk);

		if (address - block.key.start < block.size)
			block = read_block(walk->ranges, block.key, address);
		if (block.count)
			run_block(walk, &block, false);
		else
			lose_place(walk, TROUBLE_NO_CODE, walk->next.address);
	}
}

static enum isa isa_of(const struct etm_walk *walk, const struct element *element)
{
	return element->is_thumb ? ISA_T32 : walk->is_64_bit ? ISA_A64 : ISA_A32;
}

static void take_address(struct etm_walk *walk, const struct element *element)
{
	walk->next = (struct arm_address){ element->address, isa_of(walk, element) };
	walk->has_address = true;
	walk->may_return = false;
}

static void take_context(struct etm_walk *walk, const struct element *element)
{
	const etmv4_context_t *context = &element->context;

	walk->has_context = true;
	walk->is_64_bit = context->SF;
	walk->next.isa = isa_of(walk, element);
	ranges_take_context(walk->ranges, &(ocsd_pe_context){ .exception_level = context->EL,
							      .context_id = context->ctxtID,
							      .vmid = context->VMID,
							      .ctxt_id_valid = context->updated_c,
							      .vmid_valid = context->updated_v });
}

static void take_exception(struct etm_walk *walk, const struct element *element)
{
	if (element->flag)
		take_address(walk, element);
	run_up_to(walk, element->address);
	ranges_take_exception(walk->ranges, element->number, element->address);
}

static void take_source(struct etm_walk *walk, const struct element *element)
{
	run_up_to(walk, element->address);
	walk->next.address = element->address;
	walk->has_address = true;
	take_atom(walk, true);
}

/* A trace leaves out the target of a branch that goes where the latest call would return. */
static ALWAYS_INLINE void settle_return(struct etm_walk *walk)
{
	if (walk->return_count) {
		walk->next = walk->returns[walk->return_top-- % ETM_RETURNS_MAX];
		walk->return_count--;
		walk->has_address = true;
	} else {
		/* Its call was in code that is missing, or else the code does not fit. */
		uint64_t missing = walk->missing_code;

		ranges_break(walk->ranges, TROUBLE_NONE, 0);
		lose_place(walk, missing ? TROUBLE_NO_CODE : TROUBLE_MISMATCH, missing);
	}
	walk->may_return = false;
}

void etm_walk_take_atoms(struct etm_walk *walk, uint32_t atoms, unsigned int count)
{
	for (; count; count--, atoms >>= 1) {
		if (walk->may_return)
			settle_return(walk);
		take_atom(walk, atoms & 1);
	}
}

void etm_walk_take(struct etm_walk *walk, const struct element *element)
{
	if (walk->may_return && element->kind <= ELEMENT_GAP &&
	    !(element->kind == ELEMENT_EXCEPTION && element->flag))
		settle_return(walk);
	switch ((enum element_kind)element->kind) {
	case ELEMENT_ATOM: take_atom(walk, element->flag); break;
	case ELEMENT_SOURCE: take_source(walk, element); break;
	case ELEMENT_EXCEPTION: take_exception(walk, element); break;
	case ELEMENT_GAP:
		ranges_break(walk->ranges, TROUBLE_GAP, 0);
		take_address(walk, element);
		break;
	case ELEMENT_IDLE: break;
	case ELEMENT_ADDRESS: take_address(walk, element); break;
	case ELEMENT_CONTEXT: take_context(walk, element); break;
	case ELEMENT_EXCEPTION_RETURN: ranges_take_exception_return(walk->ranges); break;
	case ELEMENT_TRACE_ON:
		lose_place(walk, TROUBLE_NONE, 0);
		walk->may_return = false;
		break;
	case ELEMENT_SYNC:
		walk->return_count = walk->missing_code = 0;
		walk->may_return = false;
		break;
	case ELEMENT_TIMESTAMP:
		ranges_take_timestamp(walk->ranges, element->ticks);
		ranges_take_cycles(walk->ranges, element->number);
		break;
	case ELEMENT_CYCLES: ranges_take_cycles(walk->ranges, element->number); break;
	}
}
