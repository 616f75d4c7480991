/* The names of flags, constants and errors. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/syscalls/signature.h"

/* Appends a value of a kind from KIND_FIRST_NAMED on, such as O_RDONLY|O_CLOEXEC. */
void constants_put(struct buffer *out, enum syscall_kind kind, uint32_t value,
		   const struct arch *arch);

/* Appends ENOENT and the like, or the number. */
void constants_put_errno(struct buffer *out, int code);
