/* Functions, network addresses, UUIDs and other things that "%p" can point to. */
#include "lib/tracepoint/pointer.h"

#include <arpa/inet.h>

#include "lib/model/machine.h"

/* Linux gives the families these numbers on every architecture. */
#define FAMILY_IPV4 2
#define FAMILY_IPV6 10

static void put_address(uint64_t address, struct buffer *out)
{
	buffer_put_string(out, "0x");
	buffer_put_hex(out, address, 0);
}

static void put_function(const struct arguments *arguments, uint64_t address, bool with_offset,
			 struct buffer *out)
{
	const struct tracepoint_kernel *kernel = &arguments->kernel;
	uint64_t start = 0;
	const char *name = NULL;

	if (kernel->find_function)
		name = kernel->find_function(kernel->context, arguments->event->machine, address,
					     &start);
	if (name) {
		buffer_put_string(out, name);
		buffer_put_string(out, with_offset ? "+" : "");
	}
	if (!name || with_offset)
		put_address(address - start, out);
}

/* In a pattern, a digit or a small letter stands for the byte at that index. */
static bool put_pattern(struct bytes bytes, const char *pattern, bool capitals, struct buffer *out)
{
	static const char indexes[] = "0123456789abcdef";

	for (; *pattern; pattern++) {
		const char *index = strchr(indexes, *pattern);

		if (index && (size_t)(index - indexes) >= bytes.size)
			return false;
		if (index)
			buffer_printf(out, capitals ? "%02X" : "%02x", bytes.data[index - indexes]);
		else
			buffer_put(out, pattern, 1);
	}
	return true;
}

static bool put_ipv4(struct bytes bytes, const char *letters, bool big_endian, struct buffer *out)
{
	bool is_reversed = strchr(letters, 'l') || (strchr(letters, 'h') && !big_endian);

	for (size_t i = 0; i < 4 && bytes.size >= 4; i++) {
		buffer_put_string(out, i ? "." : "");
		buffer_put_zero_padded(out, bytes.data[is_reversed ? 3 - i : i],
				       letters[0] == 'i' ? 3 : 0);
	}
	return bytes.size >= 4;
}

static bool put_ipv6(struct bytes bytes, const char *letters, struct buffer *out)
{
	char text[INET6_ADDRSTRLEN];

	if (!strchr(letters, 'c') || bytes.size < 16)
		return put_pattern(bytes,
				   letters[0] == 'i' ? "0123456789abcdef" :
						       "01:23:45:67:89:ab:cd:ef",
				   false, out);
	buffer_put_string(out, inet_ntop(AF_INET6, bytes.data, text, sizeof(text)));
	return true;
}

/* A struct sockaddr. One of any other family shows as nothing, as in perf. */
static bool put_socket(struct bytes bytes, const char *letters, bool big_endian, struct buffer *out)
{
	if (bytes.size < 8)
		return !bytes.size;

	unsigned int family = bytes.data[big_endian] | (unsigned int)bytes.data[!big_endian] << 8;
	bool has_port = strchr(letters, 'p'), is_whole = true;

	if (family == FAMILY_IPV4) {
		put_ipv4(bytes_of(bytes.data + 4, 4), letters, big_endian, out);
	} else if (family == FAMILY_IPV6) {
		buffer_put_string(out, has_port ? "[" : "");
		is_whole = put_ipv6(bytes_of(bytes.data + 8, bytes.size - 8), letters, out);
		buffer_put_string(out, has_port ? "]" : "");
	} else {
		return true;
	}
	if (has_port)
		buffer_printf(out, ":%d", bytes.data[2] << 8 | bytes.data[3]);
	return is_whole;
}

static void put_hex_dump(struct bytes bytes, char style, struct buffer *out)
{
	for (size_t i = 0; i < bytes.size; i++) {
		if (i && style != 'N')
			buffer_put_byte(out, style == 'C' ? ':' : style == 'D' ? '-' : ' ');
		buffer_put_hex_bytes(out, bytes_of(bytes.data + i, 1));
	}
}

/* False if there are too few bytes. */
static bool put_target(const struct evaluation *evaluation, struct bytes bytes, const char *letters,
		       size_t width, struct buffer *out)
{
	bool big_endian = evaluation->arguments->event->machine->big_endian;
	char style = letters[1];

	switch (letters[0]) {
	case 'M':
		return put_pattern(bytes,
				   style == 'R' ? "5:4:3:2:1:0" :
				   style == 'F' ? "0-1-2-3-4-5" :
						  "0:1:2:3:4:5",
				   false, out);
	case 'm': return put_pattern(bytes, style == 'R' ? "543210" : "012345", false, out);
	case 'U':
		return put_pattern(bytes,
				   style == 'l' || style == 'L' ? "3210-54-76-89-abcdef" :
								  "0123-45-67-89-abcdef",
				   style == 'L' || style == 'B', out);
	case 'h':
		put_hex_dump(bytes_of(bytes.data, min(bytes.size, width)), style, out);
		return true;
	case 'b': argument_put_bits(evaluation, bytes, style == 'l', out); return true;
	default:
		return style == '4' ? put_ipv4(bytes, letters, big_endian, out) :
		       style == '6' ? put_ipv6(bytes, letters, out) :
				      put_socket(bytes, letters, big_endian, out);
	}
}

void pointer_put(struct evaluation *evaluation, const char *letters, uint32_t term, size_t width,
		 struct buffer *out)
{
	if (*letters && strchr("MmUhbIi", *letters)) {
		struct bytes bytes = argument_bytes(evaluation, term);

		evaluation->failed |= !put_target(evaluation, bytes, letters, width, out);
		return;
	}

	const struct term *pointer = &evaluation->arguments->terms.items[term];
	uint64_t address = integer_convert(argument_number(evaluation, term),
					   (struct integer_type){ pointer->type.size });

	/* The kernel would show where an array was, which the payload does not tell. */
	evaluation->is_unknown |= pointer->kind >= TERM_STRING;
	if (*letters && strchr("sSfF", *letters))
		put_function(evaluation->arguments, address, strchr("SF", *letters), out);
	else if (address)
		put_address(address, out);
	else
		buffer_put_string(out, "(nil)");
}
