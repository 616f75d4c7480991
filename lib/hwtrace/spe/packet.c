/* Reads SPE packets. */
#include "lib/hwtrace/spe/packet.h"

#include <inttypes.h>

#define EXTENSION_MASK 0xfc
#define EXTENSION 0x20 /* a first byte that holds two more bits of the index */

static const struct {
	uint8_t mask, value, index_mask;
	const char *name;
	const char *indices[4];
} kinds[] = {
	[SPE_BAD] = { 0, 1, 0, "bad packet" },
	[SPE_PAD] = { 0xff, 0x00, 0, "PAD" },
	[SPE_END] = { 0xff, 0x01, 0, "END" },
	[SPE_TIMESTAMP] = { 0xff, 0x71, 0, "TS" },
	[SPE_EVENTS] = { 0xcf, 0x42, 0, "EV" },
	[SPE_SOURCE] = { 0xcf, 0x43, 0, "DATA-SOURCE" },
	[SPE_CONTEXT] = { 0xfc, 0x64, 3, "CONTEXT", { "EL1", "EL2" } },
	[SPE_OPERATION] = { 0xfc, 0x48, 3, "OP", { "OTHER", "LD/ST", "B" } },
	[SPE_ADDRESS] = { 0xf8, 0xb0, 7, "ADDR", { "PC", "TGT", "VA", "PA" } },
	[SPE_COUNTER] = { 0xf8, 0x98, 7, "LAT", { "TOT", "ISSUE", "XLAT" } },
};

struct spe_packet spe_read_packet(struct cursor *cursor)
{
	struct spe_packet packet = {};
	uint8_t header = cursor_u8(cursor);

	if ((header & EXTENSION_MASK) == EXTENSION) {
		packet.index = (header & 3U) << 3;
		header = cursor_u8(cursor);
	}
	for (packet.kind = SPE_COUNTER; packet.kind != SPE_BAD; packet.kind--)
		if ((header & kinds[packet.kind].mask) == kinds[packet.kind].value)
			break;
	packet.index |= header & kinds[packet.kind].index_mask;

	struct bytes payload = cursor_bytes(cursor,
					    packet.kind > SPE_END ? BIT(header >> 4 & 3) : 0);

	for (size_t i = payload.size; i--;)
		packet.payload = packet.payload << 8 | payload.data[i];
	return cursor->failed ? (struct spe_packet){} : packet;
}

void spe_describe_packet(const struct spe_packet *packet, struct buffer *out)
{
	const char *index = packet->index < 4 ? kinds[packet->kind].indices[packet->index] : NULL;

	buffer_put_string(out, kinds[packet->kind].name);
	if (index)
		buffer_printf(out, " %s", index);
	else if (kinds[packet->kind].index_mask)
		buffer_printf(out, " [%u]", packet->index);
	if (packet->kind > SPE_END)
		buffer_printf(out, packet->kind == SPE_COUNTER ? " %" PRIu64 : " 0x%" PRIx64,
			      packet->payload);
	buffer_put_byte(out, '\n');
}

uint32_t spe_read_pmu(struct cursor *info)
{
	/* The first layout is two words. Later ones start with their version and size. */
	cursor_skip(info, cursor_left(info) > 16 ? 16 : 0);
	return (uint32_t)cursor_u64(info);
}
