/* How the name and arguments of a system call are spelled, in text and in JSON alike. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/syscalls/call.h"

/* "syscall_N" for a number that has no name. */
void syscall_put_name(struct buffer *out, const struct syscall_call *call);

/* Whether the call ignores a parameter, as open() does its mode without O_CREAT. */
bool syscall_ignores(const struct syscall_call *call, size_t parameter);

static inline bool kind_is_decimal(enum syscall_kind kind)
{
	return kind <= KIND_DIRECTORY;
}

/* A value by itself: as a number, an address or the names of its flags. */
void syscall_put_value(struct buffer *out, const struct syscall_call *call, enum syscall_kind kind,
		       uint64_t value);

/* The path of the descriptor in a parameter, or NULL. */
const char *syscall_descriptor_path(const struct syscall_call *call, size_t parameter);

/* The copy for a parameter that is a string, a buffer or a socket address, trimmed to its kind. */
bool syscall_bytes_of(const struct syscall_call *call, size_t parameter, struct syscall_copy *copy);

/* Such as "AF_INET 127.0.0.1:80". The path of a Unix socket is not escaped. */
void syscall_put_address(struct buffer *out, const struct syscall_call *call, struct bytes address);
