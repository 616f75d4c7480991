/* How the name and arguments of a system call are spelled. */
#include "formats/syscalls/values.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>

#include "lib/base/cursor.h"
#include "lib/syscalls/constants.h"
#include "lib/syscalls/descriptors.h"

#define O_TEMPORARY_BIT 020000000

void syscall_put_name(struct buffer *out, const struct syscall_call *call)
{
	buffer_put_string(out, call->syscall->name ?: "syscall_");
	if (!call->syscall->name)
		buffer_put_signed(out, call->number, 0);
}

bool syscall_ignores(const struct syscall_call *call, size_t parameter)
{
	const struct syscall_parameter *parameters = call->syscall->signature->parameters;

	return parameter && parameters[parameter].kind == KIND_MODE &&
	       parameters[parameter - 1].kind == KIND_OPEN &&
	       !(call->values[parameter - 1] & (O_CREAT | O_TEMPORARY_BIT));
}

void syscall_put_value(struct buffer *out, const struct syscall_call *call, enum syscall_kind kind,
		       uint64_t value)
{
	if (kind == KIND_SIZE) {
		buffer_put_decimal(out, value, 0);
	} else if (kind_is_decimal(kind)) {
		buffer_put_signed(out, (int64_t)value, 0);
	} else if (kind >= KIND_FIRST_NAMED) {
		constants_put(out, kind, (uint32_t)value, call->table->arch);
	} else if (kind == KIND_MODE) {
		buffer_printf(out, "%#03o", (unsigned int)value);
	} else if (value) {
		buffer_put_string(out, "0x");
		buffer_put_hex(out, value, 0);
	} else {
		buffer_put_string(out, kind >= KIND_POINTER ? "NULL" : "0");
	}
}

const char *syscall_descriptor_path(const struct syscall_call *call, size_t parameter)
{
	enum syscall_kind kind = call->syscall->signature->parameters[parameter].kind;

	if ((kind != KIND_FD && kind != KIND_DIRECTORY) || syscall_errno(call) == EBADF)
		return NULL;
	return descriptors_path(call->descriptors, call->values[parameter]);
}

bool syscall_bytes_of(const struct syscall_call *call, size_t parameter, struct syscall_copy *copy)
{
	enum syscall_kind kind = call->syscall->signature->parameters[parameter].kind;

	if (kind <= KIND_POINTER || kind >= KIND_PAIR || !syscall_first_copy(call, parameter, copy))
		return false;
	if (kind == KIND_TEXT)
		copy->bytes = bytes_until_nul(copy->bytes);
	return true;
}

static void put_internet(struct buffer *out, int family, struct cursor *address)
{
	bool is_long = family == AF_INET6;
	char text[INET6_ADDRSTRLEN];

	address->big_endian = true;

	unsigned int port = cursor_u16(address);

	cursor_skip(address, is_long ? 4 : 0); /* the flow label */

	struct bytes host = cursor_bytes(address, is_long ? 16 : 4);

	if (!address->failed && inet_ntop(family, host.data, text, sizeof(text)))
		buffer_printf(out, is_long ? " [%s]:%u" : " %s:%u", text, port);
}

void syscall_put_address(struct buffer *out, const struct syscall_call *call, struct bytes address)
{
	struct cursor cursor = cursor_over(address, 0, call->big_endian);
	uint16_t family = cursor_u16(&cursor);

	constants_put(out, KIND_FAMILY, family, call->table->arch);
	if (family == AF_INET || family == AF_INET6) {
		put_internet(out, family, &cursor);
		return;
	}
	if (!cursor_left(&cursor))
		return;
	buffer_put_byte(out, ' ');
	if (family != AF_UNIX) {
		buffer_put_hex_bytes(out, cursor_rest(&cursor));
		return;
	}
	if (!*cursor.at) { /* an abstract name */
		buffer_put_byte(out, '@');
		cursor_skip(&cursor, 1);
	}
	buffer_put_bytes(out, bytes_until_nul(cursor_rest(&cursor)));
}
