/* A system call as a line of JSON. */
#include "formats/json/json.h"

#include "formats/syscalls/log.h"
#include "formats/syscalls/values.h"
#include "lib/syscalls/constants.h"

/* False if some of it is missing. */
static bool put_copy(struct buffer *out, const struct syscall_call *call, size_t index,
		     struct syscall_copy *copy)
{
	const struct syscall_parameter *parameter = &call->syscall->signature->parameters[index];
	AUTO_BUFFER struct buffer address = {};
	bool is_cut = false;

	if (parameter->kind == KIND_ADDRESS || parameter->kind == KIND_PEER) {
		syscall_put_address(&address, call, copy->bytes);
		copy->bytes = buffer_view(&address);
	}
	if (parameter->kind != KIND_ARGV) {
		json_bytes(out, parameter->name, copy->bytes);
		return !copy->is_cut;
	}
	json_open(out, parameter->name, '[');
	for (bool has_more = true; has_more && !copy->is_end;
	     has_more = syscall_next_copy(call, index, copy)) {
		json_bytes(out, NULL, copy->bytes);
		is_cut |= copy->is_cut;
	}
	buffer_put_byte(out, ']');
	return copy->is_end && !is_cut;
}

static void put_value(struct buffer *out, const struct syscall_call *call, size_t index)
{
	const struct syscall_parameter *parameter = &call->syscall->signature->parameters[index];
	size_t quotes = !kind_is_decimal(parameter->kind);
	int32_t pair[2];

	json_next(out, parameter->name);
	if (parameter->kind == KIND_PAIR && syscall_pair(call, index, pair)) {
		buffer_printf(out, "[%d,%d]", pair[0], pair[1]);
		return;
	}
	buffer_fill(out, '"', quotes);
	syscall_put_value(out, call, parameter->kind, call->values[index]);
	buffer_fill(out, '"', quotes);
}

static void put_arguments(struct buffer *out, const struct syscall_call *call)
{
	const struct syscall_signature *signature = call->syscall->signature;
	size_t count = call->has_entry ? signature->count : 0;
	unsigned int cut = 0, paths = 0;

	json_open(out, "args", '{');
	for (size_t i = 0; i < count; i++) {
		struct syscall_copy copy;

		if (syscall_bytes_of(call, i, &copy))
			cut |= (unsigned int)!put_copy(out, call, i, &copy) << i;
		else if (!syscall_ignores(call, i))
			put_value(out, call, i);
		paths |= (unsigned int)(syscall_descriptor_path(call, i) != NULL) << i;
	}
	buffer_put_byte(out, '}');
	if (paths) {
		json_open(out, "paths", '{');
		for (size_t i = 0; i < count; i++)
			if (paths & BIT(i))
				json_string(out, signature->parameters[i].name,
					    syscall_descriptor_path(call, i));
		buffer_put_byte(out, '}');
	}
	if (cut) {
		json_open(out, "cut", '[');
		for (size_t i = 0; i < count; i++)
			if (cut & BIT(i))
				json_string(out, NULL, signature->parameters[i].name);
		buffer_put_byte(out, ']');
	}
}

void syscall_print_json(struct buffer *out, const struct syscall_call *call)
{
	buffer_put_string(out, "{\"name\":\"");
	syscall_put_name(out, call);
	buffer_put_byte(out, '"');
	json_signed(out, "pid", call->pid);
	json_signed(out, "tid", call->tid);
	json_string(out, "comm", call->comm);
	json_unsigned(out, "time", call->time);
	if (syscall_has_duration(call))
		json_unsigned(out, "duration", call->duration);
	put_arguments(out, call);
	if (call->has_exit)
		json_signed(out, "ret", call->result);
	if (syscall_errno(call)) {
		buffer_put_string(out, ",\"errno\":\"");
		constants_put_errno(out, syscall_errno(call));
		buffer_put_byte(out, '"');
	}
	buffer_put_string(out, "}\n");
}
