/*
 * Assembles a perf.data from text, for what this machine cannot record. It shares no code with the
 * reader. Each line of standard input is one of
 *
 *	attr TYPE CONFIG SAMPLE_TYPE READ_FORMAT FLAGS BRANCH_TYPE ID...
 *	feature KIND ITEM...		(in rising order)
 *	record TYPE MISC ITEM...
 *
 * An item is a 64-bit number, w:32-BITS, h:16-BITS, t:TEXT padded to 8 bytes, or s:TEXT with its
 * size in front. Text may have \xNN in it.
 *
 * usage: make-perf [-f] [-b] [-o] [-a ATTR-SIZE] [-z RECORD-TYPE]
 *	-f file mode; -b big-endian; -o the old magic; -z compress, in chunks that cut records
 */
#include <stdio.h>
#include <unistd.h>
#include <zstd.h>

#include "lib/base/buffer.h"

#define FILE_HEADER_SIZE 104
#define CHUNK_SIZE 37
#define SEPARATORS " \t\n"

static bool file_mode, big_endian, old_magic;
static size_t attr_size = 128;
static uint32_t compressed_type;

static struct buffer preamble, records, attrs, ids, features;
static VECTOR(uint64_t) feature_ends;
static uint64_t feature_bits;

static void put(struct buffer *out, uint64_t value, size_t size)
{
	for (size_t i = 0; i < size; i++)
		buffer_put_byte(out, (uint8_t)(value >> 8 * (big_endian ? size - 1 - i : i)));
}

static uint64_t next_number(void)
{
	const char *word = strtok(NULL, SEPARATORS);

	return word ? strtoull(word, NULL, 0) : 0;
}

static void put_text(struct buffer *out, const char *text, bool sized)
{
	AUTO_BUFFER struct buffer bytes = {};

	for (; *text; text++) {
		bool escaped = !strncmp(text, "\\x", 2) && strlen(text) >= 4;

		buffer_put_byte(&bytes, escaped ? (uint8_t)strtoul((char[]){ text[2], text[3], 0 },
								   NULL, 16) :
						  (uint8_t)*text);
		text += escaped ? 3 : 0;
	}
	buffer_fill(&bytes, 0, 8 - bytes.size % 8);
	if (sized)
		put(out, bytes.size, 4);
	buffer_put_bytes(out, buffer_view(&bytes));
}

static void put_items(struct buffer *out)
{
	for (const char *item; (item = strtok(NULL, SEPARATORS));) {
		if (item[1] != ':')
			put(out, strtoull(item, NULL, 0), 8);
		else if (item[0] == 't' || item[0] == 's')
			put_text(out, item + 2, item[0] == 's');
		else
			put(out, strtoull(item + 2, NULL, 0), item[0] == 'w' ? 4 : 2);
	}
}

static void put_record(struct buffer *out, uint64_t type, uint64_t misc, const struct buffer *body)
{
	put(out, type, 4);
	put(out, misc, 2);
	put(out, 8 + body->size, 2);
	buffer_put_bytes(out, buffer_view(body));
}

/* A big-endian compiler fills bit fields from the top. */
static uint64_t as_bit_fields(uint64_t flags)
{
	uint64_t mirrored = 0;

	for (int bit = 0; bit < 64; bit++)
		mirrored |= (flags >> bit & 1) << (63 - bit);
	return big_endian ? mirrored : flags;
}

static void add_attr(void)
{
	AUTO_BUFFER struct buffer attr = {};
	size_t start = ids.size;

	put(&attr, next_number(), 4);
	put(&attr, attr_size, 4);
	put(&attr, next_number(), 8);
	put(&attr, 1000, 8); /* the period */
	put(&attr, next_number(), 8);
	put(&attr, next_number(), 8);
	put(&attr, as_bit_fields(next_number()), 8);
	buffer_fill(&attr, 0, 24);
	put(&attr, next_number(), 8);
	buffer_fill(&attr, 0, attr_size);
	attr.size = attr_size;
	put_items(file_mode ? &ids : &attr);
	if (!file_mode)
		put_record(&preamble, 64, 0, &attr);
	buffer_put_bytes(&attrs, buffer_view(&attr));
	put(&attrs, FILE_HEADER_SIZE + start, 8);
	put(&attrs, ids.size - start, 8);
}

static void add_feature(void)
{
	AUTO_BUFFER struct buffer body = {};
	uint64_t kind = next_number();

	put(&body, kind, 8);
	put_items(file_mode ? &features : &body);
	if (!file_mode)
		put_record(&preamble, 80, 0, &body);
	vector_push(&feature_ends, features.size);
	feature_bits |= BIT(kind % 64);
}

static void add_record(void)
{
	AUTO_BUFFER struct buffer body = {};
	uint64_t type = next_number(), misc = next_number();

	put_items(&body);
	put_record(&records, type, misc, &body);
}

static void compress_records(void)
{
	size_t room = ZSTD_compressBound(records.size);
	AUTO_FREE uint8_t *packed = xmalloc(room);
	size_t size = ZSTD_compress(packed, room, records.data, records.size, 1);

	records.size = 0;
	for (size_t at = 0; at < size; at += CHUNK_SIZE) {
		AUTO_BUFFER struct buffer body = {};

		if (compressed_type == 83)
			put(&body, min(CHUNK_SIZE, size - at), 8);
		buffer_put(&body, packed + at, min(CHUNK_SIZE, size - at));
		buffer_fill(&body, 0, compressed_type == 83 ? -body.size % 8 : 0);
		put_record(&records, compressed_type, 0, &body);
	}
}

static void put_file(struct buffer *out)
{
	uint64_t attrs_at = FILE_HEADER_SIZE + ids.size, data_at = attrs_at + attrs.size;
	const uint64_t header[] = {
		FILE_HEADER_SIZE,
		attr_size + 16,
		attrs_at,
		attrs.size,
		data_at,
		records.size,
		0,
		0,
		feature_bits,
		0,
		0,
		0,
	};
	uint64_t start = 0;

	for (size_t i = 0; i < ARRAY_SIZE(header); i++)
		put(out, header[i], 8);
	buffer_put_bytes(out, buffer_view(&ids));
	buffer_put_bytes(out, buffer_view(&attrs));
	buffer_put_bytes(out, buffer_view(&records));
	vector_for_each(end, &feature_ends) {
		put(out, data_at + records.size + 16 * feature_ends.count + start, 8);
		put(out, *end - start, 8);
		start = *end;
	}
	buffer_put_bytes(out, buffer_view(&features));
}

int main(int argc, char **argv)
{
	AUTO_BUFFER struct buffer out = {};
	AUTO_FREE char *line = NULL;

	for (int letter; (letter = getopt(argc, argv, "fboa:z:")) != -1;) {
		file_mode |= letter == 'f';
		big_endian |= letter == 'b';
		old_magic |= letter == 'o';
		attr_size = letter == 'a' ? strtoul(optarg, NULL, 0) : attr_size;
		compressed_type = letter == 'z' ? (uint32_t)strtoul(optarg, NULL, 0) :
						  compressed_type;
	}
	for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
		const char *word = strtok(line, SEPARATORS);

		if (word)
			(*word == 'a' ? add_attr : *word == 'f' ? add_feature : add_record)();
	}
	if (compressed_type)
		compress_records();
	buffer_put_string(&out, old_magic ? "PERFFILE" : big_endian ? "2ELIFREP" : "PERFILE2");
	if (file_mode) {
		put_file(&out);
	} else {
		put(&out, 16, 8);
		buffer_put_bytes(&out, buffer_view(&preamble));
		buffer_put_bytes(&out, buffer_view(&records));
	}
	return fwrite(out.data, 1, out.size, stdout) != out.size;
}
