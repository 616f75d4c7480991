/* The offsets in CPython's structures on 64-bit Linux: from its headers, or as it gives them. */
#include "lib/base/cursor.h"
#include "lib/interpreter/python/python.h"

#define FIRST_PUBLISHING 13
#define LEVEL_CANDIDATE 0xc /* layouts still change in alphas and betas */
#define OFFSET_MAX MIB(1)

#define SAME_BEFORE_3_13                                                                         \
	.runtime_interpreters = 40, .interpreter_next = 0, .thread_next = 8, .thread_frame = 56, \
	.frame_instruction = 56, .object_type = 8, .code_name = 128, .code_file = 112,           \
	.code_lines = 136, .bytes_size = 16, .bytes_data = 32, .text_length = 16,                \
	.text_state = 32, .text_width_bit = 2

static const struct python_layout fixed[] = {
	[11 - PYTHON_MINOR_FIRST] = { SAME_BEFORE_3_13, .entry = PYTHON_ENTRY_FLAG,
				      .interpreter_threads = 16, .thread_id = 152,
				      .thread_native_id = 160, .cframe_frame = 8,
				      .cframe_previous = 16, .frame_previous = 48, .frame_code = 32,
				      .frame_owner = 69, .frame_is_entry = 68,
				      .code_first_line = 72, .code_instructions = 184,
				      .text_ascii_data = 48, .text_wide_data = 72 },
	[12 - PYTHON_MINOR_FIRST] = { SAME_BEFORE_3_13, .entry = PYTHON_ENTRY_BOTH,
				      .interpreter_threads = 72, .thread_id = 136,
				      .thread_native_id = 144, .cframe_frame = 0,
				      .cframe_previous = 8, .frame_previous = 8, .frame_code = 0,
				      .frame_owner = 70, .code_first_line = 68,
				      .code_instructions = 192, .text_ascii_data = 40,
				      .text_wide_data = 56 },
};

/* Where _Py_DebugOffsets, with which _PyRuntime starts, has an offset: in 3.13, and in 3.14. */
#define PUBLISHED(member, limit, ...)                          \
	{                                                      \
		offsetof(struct python_layout, member), limit, \
		{                                              \
			__VA_ARGS__                            \
		}                                              \
	}

static const struct published_offset {
	size_t member;
	uint32_t limit;
	uint16_t at[PYTHON_MINOR_LAST - FIRST_PUBLISHING + 1];
} published[] = {
	PUBLISHED(runtime_interpreters, OFFSET_MAX, 40, 40),
	PUBLISHED(interpreter_next, OFFSET_MAX, 64, 64),
	PUBLISHED(interpreter_threads, OFFSET_MAX, 72, 72),
	PUBLISHED(thread_next, OFFSET_MAX, 168, 192),
	PUBLISHED(thread_frame, OFFSET_MAX, 184, 208),
	PUBLISHED(thread_id, OFFSET_MAX, 192, 216),
	PUBLISHED(thread_native_id, OFFSET_MAX, 200, 224),
	PUBLISHED(frame_previous, PYTHON_FRAME_SIZE, 232, 256),
	PUBLISHED(frame_code, PYTHON_FRAME_SIZE, 240, 264),
	PUBLISHED(frame_instruction, PYTHON_FRAME_SIZE, 248, 272),
	PUBLISHED(frame_owner, PYTHON_FRAME_SIZE, 264, 288),
	PUBLISHED(code_file, PYTHON_CODE_SIZE, 280, 320),
	PUBLISHED(code_name, PYTHON_CODE_SIZE, 296, 336),
	PUBLISHED(code_lines, PYTHON_CODE_SIZE, 304, 344),
	PUBLISHED(code_first_line, PYTHON_CODE_SIZE, 312, 352),
	PUBLISHED(code_instructions, OFFSET_MAX, 344, 384),
	PUBLISHED(object_type, PYTHON_CODE_SIZE, 360, 408),
	PUBLISHED(bytes_size, OFFSET_MAX, 520, 600),
	PUBLISHED(bytes_data, OFFSET_MAX, 528, 608),
	PUBLISHED(text_state, OFFSET_MAX, 544, 624),
	PUBLISHED(text_length, OFFSET_MAX, 552, 632),
	PUBLISHED(text_ascii_data, OFFSET_MAX, 560, 640),
};

static bool read_published(uint64_t version, unsigned int minor, struct bytes runtime,
			   struct python_layout *layout)
{
	struct cursor head = cursor_over(runtime, 0, false);

	if (!bytes_equal(cursor_bytes(&head, 8), bytes_of_string("xdebugpy")) ||
	    cursor_u64(&head) != version)
		return false;

	bool is_free_threaded = cursor_u64(&head);

	*layout = (struct python_layout){ .entry = PYTHON_ENTRY_FRAME };
	for (size_t i = 0; i < ARRAY_SIZE(published); i++) {
		struct cursor cursor = cursor_over(runtime, 0, false);

		cursor_skip(&cursor, published[i].at[minor - FIRST_PUBLISHING]);

		uint64_t offset = cursor_u64(&cursor);

		if (cursor.failed || offset >= published[i].limit)
			return false;
		*(uint32_t *)((char *)layout + published[i].member) = (uint32_t)offset;
	}
	/* A string that is not ASCII also has the length and address of its UTF-8. */
	layout->text_wide_data = layout->text_ascii_data + 16;
	/* A free-threaded 3.14 gives `interned`, which comes before the width, a whole byte. */
	layout->text_width_bit = is_free_threaded && minor >= 14 ? 8 : 2;
	return true;
}

bool python_find_layout(uint64_t version, struct bytes runtime, struct python_layout *layout)
{
	unsigned int minor = (uint8_t)(version >> 16), level = version >> 4 & 0xf;

	if (version >> 24 != 3 || minor < PYTHON_MINOR_FIRST || minor > PYTHON_MINOR_LAST ||
	    level < LEVEL_CANDIDATE)
		return false;
	if (minor >= FIRST_PUBLISHING)
		return read_published(version, minor, runtime, layout);
	*layout = fixed[minor - PYTHON_MINOR_FIRST];
	return true;
}
