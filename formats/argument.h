/* An argument of a system call as plain text, for the formats that have their own quoting. */
#pragma once

#include "formats/syscalls/values.h"

static inline void argument_put(struct buffer *out, const struct syscall_call *call, size_t index)
{
	enum syscall_kind kind = call->syscall->signature->parameters[index].kind;
	struct syscall_copy copy;

	if (!syscall_bytes_of(call, index, &copy))
		syscall_put_value(out, call, kind, call->values[index]);
	else if (kind == KIND_ADDRESS || kind == KIND_PEER)
		syscall_put_address(out, call, copy.bytes);
	else
		buffer_put_bytes(out, copy.bytes);
}
