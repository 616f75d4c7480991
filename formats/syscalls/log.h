/* One line for each system call. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/syscalls/call.h"

void syscall_print_text(struct buffer *out, const struct syscall_call *call);
void syscall_print_json(struct buffer *out, const struct syscall_call *call);
