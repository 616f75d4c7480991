/* A system call as a line of text. */
#include "lib/base/text.h"
#include "formats/syscalls/log.h"
#include "formats/syscalls/values.h"
#include "lib/syscalls/constants.h"

static void put_quoted(struct buffer *out, const struct syscall_copy *copy)
{
	buffer_put_byte(out, '"');
	text_escape(out, copy->bytes, "\"\\");
	buffer_put_string(out, copy->is_cut ? "\"..." : "\"");
}

static void put_list(struct buffer *out, const struct syscall_call *call, size_t parameter,
		     struct syscall_copy *copy)
{
	buffer_put_byte(out, '[');
	while (!copy->is_end) {
		put_quoted(out, copy);
		if (!syscall_next_copy(call, parameter, copy)) {
			buffer_put_string(out, ", ...");
			break;
		}
		buffer_put_string(out, copy->is_end ? "" : ", ");
	}
	buffer_put_byte(out, ']');
}

static void put_copy(struct buffer *out, const struct syscall_call *call, size_t parameter,
		     struct syscall_copy *copy)
{
	enum syscall_kind kind = call->syscall->signature->parameters[parameter].kind;
	AUTO_BUFFER struct buffer address = {};

	if (kind == KIND_ARGV) {
		put_list(out, call, parameter, copy);
	} else if (kind == KIND_ADDRESS || kind == KIND_PEER) {
		syscall_put_address(&address, call, copy->bytes);
		buffer_put_byte(out, '{');
		text_escape(out, buffer_view(&address), "}\\");
		buffer_put_byte(out, '}');
	} else {
		put_quoted(out, copy);
	}
}

static void put_argument(struct buffer *out, const struct syscall_call *call, size_t parameter)
{
	enum syscall_kind kind = call->syscall->signature->parameters[parameter].kind;
	const char *path = syscall_descriptor_path(call, parameter);
	struct syscall_copy copy;
	int32_t pair[2];

	if (syscall_bytes_of(call, parameter, &copy))
		put_copy(out, call, parameter, &copy);
	else if (kind == KIND_PAIR && syscall_pair(call, parameter, pair))
		buffer_printf(out, "[%d, %d]", pair[0], pair[1]);
	else if (kind == KIND_DIRECTORY && (int64_t)call->values[parameter] == SYSCALL_AT_FDCWD)
		buffer_put_string(out, "AT_FDCWD");
	else
		syscall_put_value(out, call, kind, call->values[parameter]);
	if (path) {
		buffer_put_byte(out, '<');
		text_escape(out, bytes_of_string(path), ">\\");
		buffer_put_byte(out, '>');
	}
}

static void put_arguments(struct buffer *out, const struct syscall_call *call)
{
	const struct syscall_signature *signature = call->syscall->signature;

	for (size_t i = 0; i < signature->count; i++) {
		if (syscall_ignores(call, i))
			continue;
		if (i)
			buffer_put_string(out, ", ");
		buffer_put_string(out, signature->parameters[i].name);
		buffer_put_string(out, ": ");
		put_argument(out, call, i);
	}
}

static void put_result(struct buffer *out, const struct syscall_call *call)
{
	enum syscall_kind kind = call->syscall->signature->result;
	int code = syscall_errno(call);
	bool was_interrupted = syscall_was_interrupted(call);

	if (!call->has_exit) {
		buffer_put_string(out, kind == KIND_NONE ? "?" : "? (unfinished)");
	} else if (!code) {
		syscall_put_value(out, call, kind, (uint64_t)call->result);
	} else {
		buffer_put_string(out, was_interrupted ? "? " : "-1 ");
		constants_put_errno(out, code);
		buffer_printf(out, " (%s)",
			      was_interrupted	    ? "interrupted" :
			      strerrordesc_np(code) ?:
						      "unknown error");
	}
}

/* A count of microseconds, in units of which it is `digits` decimal places. */
static void put_fixed(struct buffer *out, uint64_t microseconds, uint64_t unit, unsigned int width,
		      unsigned int digits)
{
	buffer_put_decimal(out, microseconds / unit, width);
	buffer_put_byte(out, '.');
	buffer_put_zero_padded(out, microseconds % unit, digits);
}

void syscall_print_text(struct buffer *out, const struct syscall_call *call)
{
	put_fixed(out, call->time / 1000, 1000000, 5, 6);
	if (syscall_has_duration(call)) {
		buffer_put_string(out, " (");
		put_fixed(out, (call->duration + 500) / 1000, 1000, 4, 3);
		buffer_put_string(out, " ms) ");
	} else {
		buffer_put_string(out, " (       ?   ) ");
	}
	text_escape(out, bytes_of_string(call->comm), NULL);
	buffer_put_byte(out, '/');
	buffer_put_signed(out, call->tid, 0);
	buffer_put_byte(out, ' ');
	syscall_put_name(out, call);
	buffer_put_byte(out, '(');
	if (call->has_entry)
		put_arguments(out, call);
	else
		buffer_put_string(out, "...");
	buffer_put_string(out, ") = ");
	put_result(out, call);
	buffer_put_byte(out, '\n');
}
