/* Turns the packets of ETMv4 and ETE into elements, and settles the speculative ones. */
#include "lib/hwtrace/coresight/elements.h"

#define ID0_TIMESTAMP_MARKERS BIT(23)
#define ID0_TRANSACTION_IS_NO_UNIT BIT(30)
#define AT_BRANCH_TARGET 2 /* how the address of an exception is to be read */

static const struct tracer *tracer_of(const struct elements *elements)
{
	return elements->walk.ranges->tracer;
}

void elements_reset(struct elements *elements, struct ranges *ranges)
{
	elements->walk = (struct etm_walk){ ranges };
	elements->sync = AWAITS_ASYNC;
	elements->awaits_marker = ranges->tracer->protocol == PROTOCOL_ETE &&
				  (ranges->tracer->id0 & ID0_TIMESTAMP_MARKERS);
	elements->has_unplaced = false;
	elements->count = elements->uncommitted = 0;
}

static bool is_unit(const struct element *element)
{
	return element->kind <= ELEMENT_LAST_UNIT;
}

static bool tells_time(const struct element *element)
{
	return element->kind == ELEMENT_TIMESTAMP || element->kind == ELEMENT_CYCLES;
}

/* The oldest has the index 0. */
static struct element *element_at(struct elements *elements, size_t index)
{
	return &elements->queue[(elements->first + index) % ELEMENTS_MAX];
}

static ALWAYS_INLINE void pass_oldest(struct elements *elements)
{
	const struct element *oldest = element_at(elements, 0);

	elements->first++;
	elements->count--;
	elements->uncommitted -= is_unit(oldest);
	etm_walk_take(&elements->walk, oldest);
}

static ALWAYS_INLINE void add(struct elements *elements, struct element element)
{
	if (unlikely(elements->count == ELEMENTS_MAX))
		pass_oldest(elements);
	*element_at(elements, elements->count++) = element;
	elements->uncommitted += is_unit(&element);
}

static void commit_all_but(struct elements *elements, size_t left)
{
	while (elements->uncommitted > left)
		pass_oldest(elements);
}

/* Removes the elements from an index on, except those that `stays` picks. */
static void remove_from(struct elements *elements, size_t index,
			bool (*stays)(const struct element *element))
{
	size_t end = elements->count;

	for (elements->count = index; index < end; index++) {
		const struct element *element = element_at(elements, index);

		if (stays(element))
			*element_at(elements, elements->count++) = *element;
		else
			elements->uncommitted -= is_unit(element);
	}
}

static bool cancel(struct elements *elements, size_t count)
{
	size_t index = elements->count;

	if (count > elements->uncommitted)
		return false;
	while (count)
		count -= is_unit(element_at(elements, --index));
	remove_from(elements, index, tells_time);
	return true;
}

static bool is_no_address(const struct element *element)
{
	return element->kind != ELEMENT_ADDRESS;
}

/* The newest atom is turned round, and the address that it led to no longer holds. */
static bool mispredict(struct elements *elements)
{
	for (size_t index = elements->count; index--;) {
		struct element *element = element_at(elements, index);

		if (element->kind == ELEMENT_ATOM || element->kind == ELEMENT_IDLE) {
			element->flag = !element->flag;
			remove_from(elements, index, is_no_address);
			return true;
		}
	}
	return false;
}

static void drop_uncommitted(struct elements *elements)
{
	remove_from(elements, 0, tells_time);
	while (elements->count)
		pass_oldest(elements);
}

void elements_end(struct elements *elements)
{
	size_t settled = 0;

	while (settled < elements->count && !is_unit(element_at(elements, settled)))
		settled++;
	elements->count = settled;
	drop_uncommitted(elements);
	elements->uncommitted = 0;
	ranges_break(elements->walk.ranges, TROUBLE_NONE, 0);
}

static void add_atoms(struct elements *elements, const ocsd_pkt_atom *atoms)
{
	for (unsigned int i = 0; i < min(atoms->num, 32); i++)
		add(elements, (struct element){ ELEMENT_ATOM, atoms->En_bits >> i & 1 });
}

/* Most tracers never speculate, so their atoms need not wait in the queue. */
static void take_atoms(struct elements *elements, const ocsd_pkt_atom *atoms)
{
	if (tracer_of(elements)->id8) {
		add_atoms(elements, atoms);
		return;
	}
	while (elements->count)
		pass_oldest(elements);
	etm_walk_take_atoms(&elements->walk, atoms->En_bits, min(atoms->num, 32));
}

static void add_context(struct elements *elements, const ocsd_etmv4_i_pkt *packet)
{
	if (packet->context.updated)
		add(elements, (struct element){ ELEMENT_CONTEXT, .is_thumb = packet->v_addr_ISA,
						.context = packet->context });
}

static void add_address(struct elements *elements, const ocsd_etmv4_i_pkt *packet,
			enum element_kind kind)
{
	struct element element = elements->has_unplaced ? elements->unplaced :
							  (struct element){ (uint8_t)kind };

	element.address = packet->v_addr.val;
	element.is_thumb = packet->v_addr_ISA;
	elements->has_unplaced = false;
	add(elements, element);
}

static void await_address(struct elements *elements, const ocsd_etmv4_i_pkt *packet)
{
	elements->has_unplaced = true;
	elements->unplaced = (struct element){
		packet->type == ETM4_PKT_I_Q ? ELEMENT_GAP : ELEMENT_EXCEPTION,
		packet->exception_info.addr_interp == AT_BRANCH_TARGET,
		.number = packet->exception_info.exceptionType,
	};
	if (packet->type == ETM4_PKT_I_Q && packet->Q_pkt.addr_present)
		add_address(elements, packet, ELEMENT_GAP);
}

static void add_time(struct elements *elements, const ocsd_etmv4_i_pkt *packet)
{
	bool is_stamp = packet->type == ETM4_PKT_I_TIMESTAMP;

	if (!is_stamp || !elements->awaits_marker)
		add(elements, (struct element){ is_stamp ? ELEMENT_TIMESTAMP : ELEMENT_CYCLES,
						.number = packet->pkt_valid.bits.cc_valid ?
								  packet->cycle_count :
								  0,
						.ticks = packet->ts.timestamp });
}

static bool take_speculation(struct elements *elements, const ocsd_etmv4_i_pkt *packet)
{
	if (packet->type == ETM4_PKT_I_COMMIT) {
		if (packet->commit_elements > elements->uncommitted)
			return false;
		commit_all_but(elements, elements->uncommitted - packet->commit_elements);
		return true;
	}
	if (packet->type >= ETM4_PKT_I_MISPREDICT)
		add_atoms(elements, &packet->atom);
	commit_all_but(elements, tracer_of(elements)->id8);
	return (packet->type == ETM4_PKT_I_MISPREDICT ||
		cancel(elements, packet->cancel_elements)) &&
	       (packet->type == ETM4_PKT_I_CANCEL_F1 || mispredict(elements));
}

static void take_loss(struct elements *elements, enum trouble trouble)
{
	drop_uncommitted(elements);
	ranges_break(elements->walk.ranges, trouble, 0);
	elements_reset(elements, elements->walk.ranges);
}

static bool take_synced(struct elements *elements, const ocsd_etmv4_i_pkt *packet)
{
	switch ((int)packet->type) {
	case ETM4_PKT_I_ATOM_F6 ... ETM4_PKT_I_ATOM_F3: take_atoms(elements, &packet->atom); break;
	case ETM4_PKT_I_CTXT: add_context(elements, packet); break;
	case ETM4_PKT_I_ADDR_CTXT_L_32IS0 ... ETM4_PKT_I_ADDR_CTXT_L_64IS1:
		add_context(elements, packet);
		add_address(elements, packet, ELEMENT_ADDRESS);
		break;
	case ETM4_PKT_I_ADDR_MATCH ... ETM4_PKT_I_ADDR_L_64IS1:
		add_address(elements, packet, ELEMENT_ADDRESS);
		break;
	case ETE_PKT_I_SRC_ADDR_MATCH ... ETE_PKT_I_SRC_ADDR_L_64IS1:
		add_address(elements, packet, ELEMENT_SOURCE);
		break;
	case ETM4_PKT_I_EXCEPT:
	case ETM4_PKT_I_Q: await_address(elements, packet); break;
	case ETE_PKT_I_TRANS_ST:
		if (!(tracer_of(elements)->id0 & ID0_TRANSACTION_IS_NO_UNIT))
			add(elements, (struct element){ ELEMENT_IDLE });
		break;
	case ETM4_PKT_I_EXCEPT_RTN:
		add(elements, (struct element){ ELEMENT_EXCEPTION_RETURN });
		break;
	case ETM4_PKT_I_TRACE_ON:
	case ETE_PKT_I_PE_RESET: add(elements, (struct element){ ELEMENT_TRACE_ON }); break;
	case ETM4_PKT_I_TRACE_INFO: add(elements, (struct element){ ELEMENT_SYNC }); break;
	case ETM4_PKT_I_TIMESTAMP:
	case ETM4_PKT_I_CCNT_F2 ... ETM4_PKT_I_CCNT_F3: add_time(elements, packet); break;
	case ETE_PKT_I_TS_MARKER: elements->awaits_marker = false; break;
	case ETM4_PKT_I_COMMIT ... ETM4_PKT_I_CANCEL_F3: return take_speculation(elements, packet);
	case ETM4_PKT_I_OVERFLOW: take_loss(elements, TROUBLE_OVERFLOW); break;
	case ETM4_PKT_I_DISCARD: take_loss(elements, TROUBLE_NONE); break;
	case ETM4_PKT_I_ASYNC:
	case ETM4_PKT_I_IGNORE:
	case ETM4_PKT_I_EVENT:
	case ETM4_PKT_I_FUNC_RET:
	case ETM4_PKT_I_INCOMPLETE_EOT:
	case ETE_PKT_I_TRANS_COMMIT:
	case ETE_PKT_I_TRANS_FAIL: break;
	default: return false;
	}
	commit_all_but(elements, tracer_of(elements)->id8);
	return true;
}

/* Work from before the synchronization may still be committed or taken back. */
static void take_first_info(struct elements *elements, const ocsd_etmv4_i_pkt *packet)
{
	uint32_t unseen = packet->pkt_valid.bits.spec_depth_valid ? packet->curr_spec_depth : 0;

	elements->sync = IS_SYNCED;
	for (unseen = min(unseen, ELEMENTS_MAX); unseen; unseen--)
		add(elements, (struct element){ ELEMENT_IDLE });
}

bool elements_take(struct elements *elements, const ocsd_etmv4_i_pkt *packet)
{
	if (likely(elements->sync == IS_SYNCED)) {
		bool may_come = !elements->has_unplaced ||
				packet->type == ETM4_PKT_I_INCOMPLETE_EOT ||
				(packet->type >= ETM4_PKT_I_CTXT &&
				 packet->type <= ETM4_PKT_I_ADDR_L_64IS1);

		return may_come && take_synced(elements, packet);
	}
	if (packet->type == ETM4_PKT_I_ASYNC)
		elements->sync = AWAITS_INFO;
	else if (packet->type == ETM4_PKT_I_TRACE_INFO && elements->sync == AWAITS_INFO)
		take_first_info(elements, packet);
	return true;
}
