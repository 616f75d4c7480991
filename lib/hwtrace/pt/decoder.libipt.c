/* Intel PT: finds the packets among a stretch's bytes, and lists them or acts on them. */
#include "lib/hwtrace/pt/flow.h"

#define OUTCOMES_MAX 48

static void list_packet(struct flow *flow, const struct packet *packet, size_t at,
			struct bytes data)
{
	const struct decoding *decoding = flow->walk.decoding;

	if (packet->known.type != ppt_pad && !flow->is_quiet) {
		decoding_list_packet(decoding, decoding->position + at,
				     bytes_of(data.data + at, packet->known.size));
		packet_describe(packet, decoding->text);
	}
	flow->is_quiet &= packet->known.type != ppt_psbend;
}

static void take_bad_packet(struct flow *flow, enum trouble trouble, size_t at, struct bytes data)
{
	flow->is_synced = false;
	if (flow->walk.decoding->text)
		list_packet(flow, &(struct packet){ .known = { ppt_invalid, 1 } }, at, data);
	else
		flow_lose_track(flow, trouble);
}

/* Takes short TNT packets in a row as one, and returns where they end. */
static size_t take_outcomes(struct flow *flow, struct bytes data, size_t at, size_t limit)
{
	uint64_t outcomes = 0;
	unsigned int count = 0;

	for (unsigned int more;
	     at < limit && count < OUTCOMES_MAX && (more = packet_outcome_count(data.data[at]));
	     at++) {
		outcomes = outcomes << more | (data.data[at] >> 1 & (BIT(more) - 1));
		count += more;
	}
	flow_take_outcomes(flow, outcomes, count);
	return at;
}

/* Takes packets up to `limit` or a bad one, and returns where it stopped. */
static size_t take_packets(struct flow *flow, struct bytes data, size_t at, size_t limit)
{
	const struct decoding *decoding = flow->walk.decoding;
	CLEANUP(packet_reader_deinit) struct packet_reader reader;
	struct packet packet;

	packet_reader_init(&reader, flow->timing.settings, data);
	while (at < limit && flow->is_synced) {
		if (packet_outcome_count(data.data[at]) && !decoding->text) {
			at = take_outcomes(flow, data, at, limit);
			continue;
		}

		enum packet_status status = packet_read(&reader, at, &packet);

		/* The hardware may stop in the middle of a packet. */
		if (unlikely(status == PACKET_CUT))
			return limit;
		if (unlikely(status == PACKET_BAD || packet.newer == PACKET_PEBS)) {
			take_bad_packet(flow, packet.newer ? TROUBLE_PEBS : TROUBLE_BAD_PACKET, at,
					data);
			return at + 1;
		}
		if (unlikely(decoding->text))
			list_packet(flow, &packet, at, data);
		else
			flow_take(flow, &packet, decoding->position + at);
		at += packet.known.size;
	}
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
	if (is_last && !decoding->text)
		flow_end(flow);
	return at;
}

static void begin(struct decoding *decoding)
{
	flow_begin(decoding->state, decoding);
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
