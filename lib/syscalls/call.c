/* The arguments of a system call. */
#include "lib/syscalls/call.h"

#include "lib/base/cursor.h"
#include "lib/syscalls/payload.h"

static uint64_t value_of(const struct syscall_call *call, enum syscall_kind kind,
			 const uint64_t *registers)
{
	bool is_narrow = call->table->arch && call->table->arch->word_size == 4;

	switch (kind) {
	case KIND_INT:
	case KIND_FD:
	case KIND_DIRECTORY: return (uint64_t)(int32_t)*registers;
	case KIND_LONG: return is_narrow ? (uint64_t)(int32_t)*registers : *registers;
	case KIND_OFFSET: return is_narrow ? registers[1] << 32 | (uint32_t)*registers : *registers;
	case KIND_MODE: return (uint16_t)*registers;
	case KIND_UINT:
	case KIND_BITS: return (uint32_t)*registers;
	default: return is_narrow || kind >= KIND_FIRST_NAMED ? (uint32_t)*registers : *registers;
	}
}

void syscall_set_values(struct syscall_call *call, const uint64_t *registers)
{
	const struct syscall_signature *signature = call->syscall->signature;

	for (size_t i = 0; i < signature->count; i++)
		call->values[i] = value_of(call, signature->parameters[i].kind,
					   &registers[call->syscall->registers[i]]);
}

bool syscall_next_copy(const struct syscall_call *call, size_t parameter, struct syscall_copy *copy)
{
	struct cursor cursor = cursor_over(copy->rest, 0, call->big_endian);

	while (cursor_left(&cursor)) {
		uint8_t argument = cursor_u8(&cursor), flags = cursor_u8(&cursor);
		struct bytes bytes = cursor_bytes(&cursor, cursor_u16(&cursor));

		if (cursor.failed || argument != call->syscall->registers[parameter])
			continue;
		*copy = (struct syscall_copy){ bytes, flags & COPY_CUT, flags & COPY_END,
					       cursor_rest(&cursor) };
		return true;
	}
	return false;
}

bool syscall_first_copy(const struct syscall_call *call, size_t parameter,
			struct syscall_copy *copy)
{
	*copy = (struct syscall_copy){ .rest = call->exit_copies };
	if (syscall_next_copy(call, parameter, copy))
		return true;
	copy->rest = call->entry_copies;
	return syscall_next_copy(call, parameter, copy);
}

bool syscall_pair(const struct syscall_call *call, size_t parameter, int32_t pair[2])
{
	struct syscall_copy copy;

	if (!syscall_first_copy(call, parameter, &copy) || copy.bytes.size != 2 * sizeof(*pair))
		return false;
	for (size_t i = 0; i < 2; i++)
		pair[i] = (int32_t)load_u32(copy.bytes.data + i * sizeof(*pair), call->big_endian);
	return true;
}
