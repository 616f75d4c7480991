/* Splits Intel PT into packets. */
#include "lib/hwtrace/pt/packet.h"

#define OPCODE_MODE 0x99
#define OPCODE_TRIG 0xd9

/* After OPCODE_EXTENDED. */
enum {
	OPCODE_CFE = 0x13,
	OPCODE_BEP = 0x33,
	OPCODE_EVD = 0x53,
	OPCODE_BBP = 0x63,
	OPCODE_BEP_IP = 0xb3,
	OPCODE_OVF = 0xf3,
};

void packet_reader_init(struct packet_reader *reader, const struct pt_settings *settings,
			struct bytes data)
{
	struct pt_config config = settings->config;

	config.begin = (uint8_t *)(data.size ? data.data : (const uint8_t *)"");
	config.end = config.begin + data.size;
	*reader = (struct packet_reader){ data, settings, pt_pkt_alloc_decoder(&config) };
	if (!reader->library)
		memory_exhausted();
}

void packet_reader_deinit(struct packet_reader *reader)
{
	pt_pkt_free_decoder(reader->library);
}

static void read_newer(struct cursor *cursor, struct packet *packet)
{
	uint8_t first = cursor_u8(cursor), second = cursor_u8(cursor);

	if (first == OPCODE_TRIG) {
		*packet = (struct packet){ .newer = PACKET_TRIGGER, .has_fup = second & 0x80 };
		packet->value = cursor_u8(cursor);
		cursor_skip(cursor, second & 0x40 ? 2 : 0); /* a count of instructions */
	} else if (second == OPCODE_CFE) {
		uint8_t third = cursor_u8(cursor);

		*packet = (struct packet){ .newer = PACKET_EVENT,
					   .code = third & 0x1f,
					   .has_fup = third & 0x80,
					   .value = cursor_u8(cursor) };
	} else if (second == OPCODE_EVD) {
		*packet = (struct packet){ .newer = PACKET_EVENT_DATA,
					   .code = cursor_u8(cursor) & 0x3f };
		packet->value = cursor_u64(cursor);
	} else if (second == OPCODE_BBP || second == OPCODE_BEP || second == OPCODE_BEP_IP) {
		*packet = (struct packet){ .newer = PACKET_PEBS };
	}
}

/* An overflow can cut a CYC packet, which then seems to end with the first byte of OVF (SKD007). */
static bool hides_overflow(const struct packet_reader *reader, struct bytes rest,
			   const struct pt_packet *packet)
{
	return packet->type == ppt_cyc && reader->settings->config.errata.skd007 &&
	       packet->size == 2 && rest.size > 2 && rest.data[1] == OPCODE_EXTENDED &&
	       rest.data[2] == OPCODE_OVF;
}

enum packet_status packet_read(struct packet_reader *reader, size_t at, struct packet *packet)
{
	struct bytes rest = bytes_of(reader->data.data + at, reader->data.size - at);

	packet->newer = PACKET_KNOWN_TO_LIBIPT;
	if (unlikely(rest.data[0] == OPCODE_EXTENDED || rest.data[0] == OPCODE_TRIG)) {
		struct cursor cursor = cursor_over(rest, 0, false);

		read_newer(&cursor, packet);
		packet->known = (struct pt_packet){ ppt_unknown,
						    (uint8_t)(rest.size - cursor_left(&cursor)) };
		if (packet->newer)
			return cursor.failed ? PACKET_CUT : PACKET_WHOLE;
	}
	pt_pkt_sync_set(reader->library, at);

	int status = pt_pkt_next(reader->library, &packet->known, sizeof(packet->known));

	if (unlikely(status < 0))
		return status == -pte_eos ? PACKET_CUT : PACKET_BAD;
	if (unlikely(hides_overflow(reader, rest, &packet->known)))
		packet->known = (struct pt_packet){ ppt_ovf, 3 };
	packet->interrupts_enabled = rest.data[0] == OPCODE_MODE && (rest.data[1] & 4);
	return PACKET_WHOLE;
}
