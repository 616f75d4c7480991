/* Decodes DEFLATE, as RFC 1951 describes it. */
#include "lib/binary/inflate/deflate.h"

#define CODE_BITS_MAX 15
#define TABLE_BITS 11
#define SYMBOLS_MAX 288
#define DISTANCES_MAX 32
#define END_OF_BLOCK 256

/* The most that one turn of the loop writes: two literals, a match, and the overrun of its copy. */
#define ROOM_FOR_A_TURN 300

/* Past the end of the input it reads zeroes, so check `at` afterwards. */
struct bit_reader {
	struct bytes packed;
	size_t at;
	uint64_t bits;
	unsigned int count;
};

/* Makes sure of 56 bits. */
static ALWAYS_INLINE void refill(struct bit_reader *in)
{
	uint64_t word = 0;

	if (likely(in->at + sizeof(word) <= in->packed.size))
		word = load_le64(in->packed.data + in->at);
	else
		for (size_t at = in->packed.size; at-- > in->at;)
			word = word << 8 | in->packed.data[at];
	in->bits |= word << in->count;
	in->at += (63 - in->count) / 8;
	in->count |= 56;
}

static ALWAYS_INLINE uint32_t take_bits(struct bit_reader *in, unsigned int count)
{
	uint32_t value = (uint32_t)(in->bits & (BIT(count) - 1));

	in->bits >>= count;
	in->count -= count;
	return value;
}

static uint32_t read_bits(struct bit_reader *in, unsigned int count)
{
	refill(in);
	return take_bits(in, count);
}

static uint64_t position_of(const struct bit_reader *in)
{
	return 8 * (uint64_t)in->at - in->count;
}

/* What a code stands for. A symbol whose `extra_bits` is a mark has no such bits. */
struct meaning {
	uint8_t code_bits; /* in a table, 0 if the code is longer than its index */
	uint8_t extra_bits;
	uint16_t value;
};

enum { MARK_LITERAL = 0x80, MARK_END = 0x40, MARK_INVALID = 0x20 };

static struct meaning plain_meaning(unsigned int symbol)
{
	return (struct meaning){ 0, MARK_LITERAL, (uint16_t)symbol };
}

static struct meaning length_meaning(unsigned int symbol)
{
	unsigned int rank = symbol - (END_OF_BLOCK + 1), extra = rank < 8 ? 0 : rank / 4 - 1;

	if (symbol < END_OF_BLOCK)
		return plain_meaning(symbol);
	if (symbol == END_OF_BLOCK || rank > 28)
		return (struct meaning){ 0, symbol == END_OF_BLOCK ? MARK_END : MARK_INVALID };
	if (rank == 28)
		return (struct meaning){ 0, 0, 258 };
	return (struct meaning){ 0, (uint8_t)extra,
				 (uint16_t)(3 + (extra ? (4 + rank % 4) << extra : rank)) };
}

static struct meaning distance_meaning(unsigned int symbol)
{
	unsigned int extra = symbol < 4 ? 0 : symbol / 2 - 1;

	if (symbol >= 30)
		return (struct meaning){ 0, MARK_INVALID };
	return (struct meaning){ 0, (uint8_t)extra,
				 (uint16_t)(1 + (extra ? (2 + symbol % 2) << extra : symbol)) };
}

/* A canonical Huffman code. */
struct code {
	struct meaning table[1 << TABLE_BITS]; /* by the next bits of the input */
	uint16_t counts[CODE_BITS_MAX + 1]; /* of the codes of each length */
	struct meaning sorted[SYMBOLS_MAX]; /* in the order of their codes */
};

static uint32_t reverse_bits(uint32_t value, unsigned int count)
{
	value = (value & 0x5555) << 1 | (value >> 1 & 0x5555);
	value = (value & 0x3333) << 2 | (value >> 2 & 0x3333);
	value = (value & 0x0f0f) << 4 | (value >> 4 & 0x0f0f);
	return __builtin_bswap16((uint16_t)value) >> (16 - count);
}

/* False if there are more codes than their lengths allow. */
static bool build_code(struct code *code, const uint8_t *lengths, unsigned int count,
		       struct meaning (*meaning_of)(unsigned int symbol))
{
	uint32_t next_code[CODE_BITS_MAX + 1], next_place[CODE_BITS_MAX + 1];

	*code = (struct code){};
	for (unsigned int symbol = 0; symbol < count; symbol++)
		code->counts[lengths[symbol]]++;
	for (uint32_t bits = 1, first = 0, place = 0; bits <= CODE_BITS_MAX; bits++) {
		next_code[bits] = first;
		next_place[bits] = place;
		if (first + code->counts[bits] > BIT(bits))
			return false;
		first = (first + code->counts[bits]) << 1;
		place += code->counts[bits];
	}
	for (unsigned int symbol = 0; symbol < count; symbol++) {
		struct meaning meaning = meaning_of(symbol);
		uint8_t bits = meaning.code_bits = lengths[symbol];

		if (!bits)
			continue;
		code->sorted[next_place[bits]++] = meaning;
		for (uint32_t at = reverse_bits(next_code[bits]++, bits);
		     bits <= TABLE_BITS && at < ARRAY_SIZE(code->table); at += 1U << bits)
			code->table[at] = meaning;
	}
	return true;
}

static struct meaning find_long_code(const struct code *code, uint64_t input)
{
	uint32_t value = 0, first = 0, place = 0;

	for (unsigned int bits = 1; bits <= CODE_BITS_MAX; bits++, input >>= 1) {
		value = value << 1 | (input & 1);
		if (value - first < code->counts[bits])
			return code->sorted[place + value - first];
		first = (first + code->counts[bits]) << 1;
		place += code->counts[bits];
	}
	return (struct meaning){ 0, MARK_INVALID };
}

static ALWAYS_INLINE struct meaning take_code(struct bit_reader *in, const struct code *code)
{
	struct meaning meaning = code->table[in->bits % ARRAY_SIZE(code->table)];

	if (unlikely(!meaning.code_bits))
		meaning = find_long_code(code, in->bits);
	take_bits(in, meaning.code_bits);
	return meaning;
}

static bool build_fixed_codes(struct code *lengths, struct code *distances)
{
	uint8_t bits[SYMBOLS_MAX];

	for (unsigned int symbol = 0; symbol < SYMBOLS_MAX; symbol++)
		bits[symbol] = symbol < 144 || symbol >= 280 ? 8 : symbol < 256 ? 9 : 7;
	return build_code(lengths, bits, SYMBOLS_MAX, length_meaning) &&
	       build_code(distances, memset(bits, 5, DISTANCES_MAX), DISTANCES_MAX,
			  distance_meaning);
}

/* The lengths of both codes are themselves coded, with symbols from 16 on for runs. */
static bool read_codes(struct bit_reader *in, struct code *lengths, struct code *distances)
{
	static const uint8_t order[] = { 16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
					 11, 4,	 12, 3, 13, 2, 14, 1, 15 };
	uint32_t length_count = read_bits(in, 5) + END_OF_BLOCK + 1;
	uint32_t total = length_count + read_bits(in, 5) + 1, given = read_bits(in, 4) + 4;
	uint8_t bits[SYMBOLS_MAX + DISTANCES_MAX] = {};

	for (uint32_t i = 0; i < given; i++)
		bits[order[i]] = (uint8_t)read_bits(in, 3);
	if (!build_code(lengths, bits, ARRAY_SIZE(order), plain_meaning))
		return false;
	for (uint32_t at = 0, run; at < total; at += run) {
		refill(in);

		struct meaning symbol = take_code(in, lengths);

		run = symbol.value < 16	 ? 1 :
		      symbol.value == 16 ? 3 + take_bits(in, 2) :
		      symbol.value == 17 ? 3 + take_bits(in, 3) :
					   11 + take_bits(in, 7);
		if (!symbol.code_bits || run > total - at || (symbol.value == 16 && !at))
			return false;
		memset(bits + at,
		       symbol.value < 16  ? symbol.value :
		       symbol.value == 16 ? bits[at - 1] :
					    0,
		       run);
	}
	return build_code(lengths, bits, length_count, length_meaning) &&
	       build_code(distances, bits + length_count, total - length_count, distance_meaning);
}

/* It may write up to 15 bytes too many. */
static ALWAYS_INLINE void copy_match(uint8_t *to, size_t distance, size_t length)
{
	const uint8_t *from = to - distance;

	if (likely(distance >= 16)) {
		memcpy(to, from, 16);
		for (size_t at = 16; unlikely(at < length); at += 16)
			memcpy(to + at, from + at, 16);
	} else {
		for (size_t at = 0; at < length; at++)
			to[at] = from[at];
	}
}

/* Decodes until `out` is nearly full or the block ends, and gives the mark of that end, or 0. */
static uint8_t decode_symbols(struct bit_reader *reader, const struct code *lengths,
			      const struct code *distances, struct buffer *out)
{
	struct bit_reader in = *reader; /* which no store to the output can change */
	uint8_t *const start = out->data, *const stop = start + out->capacity - ROOM_FOR_A_TURN;
	uint8_t *to = start + out->size, mark = 0;

	while (to < stop) {
		refill(&in);

		struct meaning symbol = take_code(&in, lengths);

		if (symbol.extra_bits == MARK_LITERAL) {
			*to++ = (uint8_t)symbol.value;
			symbol = take_code(&in, lengths);
			if (symbol.extra_bits == MARK_LITERAL) {
				*to++ = (uint8_t)symbol.value;
				continue;
			}
			refill(&in);
		}
		if (unlikely(symbol.extra_bits >= MARK_INVALID)) {
			mark = symbol.extra_bits;
			break;
		}

		size_t length = symbol.value + take_bits(&in, symbol.extra_bits);

		symbol = take_code(&in, distances);

		size_t distance = symbol.value + take_bits(&in, symbol.extra_bits % MARK_INVALID);

		if (unlikely(distance - 1 >= (size_t)(to - start))) {
			mark = MARK_INVALID;
			break;
		}
		copy_match(to, distance, length);
		to += length;
	}
	*reader = in;
	out->size = (size_t)(to - start);
	return mark;
}

static bool copy_stored(struct bit_reader *in, struct buffer *out)
{
	take_bits(in, in->count % 8);

	uint32_t size = read_bits(in, 16), complement = read_bits(in, 16);
	size_t at = position_of(in) / 8;

	if ((size ^ complement) != UINT16_MAX || at + size > in->packed.size)
		return false;
	buffer_put(out, in->packed.data + at, size);
	*in = (struct bit_reader){ in->packed, at + size };
	return true;
}

enum deflate_result deflate_decode_block(struct bytes packed, uint64_t *position, uint64_t limit,
					 struct buffer *out)
{
	enum { STORED, FIXED, DYNAMIC };
	struct bit_reader in = { packed, *position / 8 };
	struct code lengths, distances;
	size_t before = out->size;
	uint8_t mark = MARK_INVALID;

	read_bits(&in, *position % 8);

	bool is_last = read_bits(&in, 1);
	uint32_t type = read_bits(&in, 2);

	if (type == STORED && copy_stored(&in, out))
		mark = MARK_END;
	if ((type == FIXED && build_fixed_codes(&lengths, &distances)) ||
	    (type == DYNAMIC && read_codes(&in, &lengths, &distances))) {
		do {
			buffer_reserve(out, 2 * ROOM_FOR_A_TURN);
			mark = decode_symbols(&in, &lengths, &distances, out);
		} while (!mark && out->size - before <= limit &&
			 position_of(&in) <= 8 * packed.size);
	}
	*position = position_of(&in);
	if (mark != MARK_END || out->size - before > limit || *position > 8 * packed.size)
		return DEFLATE_DAMAGED;
	return is_last ? DEFLATE_LAST : DEFLATE_MORE;
}
