/* The jitdump format, as Linux's tools/perf/Documentation/jitdump-specification.txt has it. */
#include "lib/jit/jitdump.h"

#include "lib/base/cursor.h"

#define MAGIC 0x4a695444
#define HEADER_SIZE 40
#define RECORD_HEADER_SIZE 16
#define FLAG_ARCH_TIMESTAMP 1

/* V8 signs the header's padding, and adds the size of an ELF header to its line addresses. */
#define V8_PADDING 0xdeadbeef
#define V8_LINE_BIAS 0x40

enum { CODE_LOAD, CODE_MOVE, CODE_DEBUG_INFO, CODE_CLOSE, CODE_UNWINDING_INFO };

void jitdump_deinit(struct jitdump *dump)
{
	jit_codes_deinit(&dump->codes);
	table_deinit(&dump->loads);
}

struct error *jitdump_parse_header(struct jitdump *dump, struct bytes rest)
{
	if (rest.size < HEADER_SIZE)
		return NULL;
	dump->big_endian = load_le32(rest.data) != MAGIC;

	struct cursor cursor = cursor_over(rest, 0, dump->big_endian);
	uint32_t magic = cursor_u32(&cursor), version = cursor_u32(&cursor);
	uint32_t size = cursor_u32(&cursor);

	if (magic != MAGIC || size < HEADER_SIZE)
		return error_new("not a jitdump file");
	if (version > 2)
		return error_new("jitdump version %u is not known", version);
	cursor_skip(&cursor, 4); /* ELF machine */
	dump->line_bias = cursor_u32(&cursor) == V8_PADDING ? V8_LINE_BIAS : 0;
	cursor_skip(&cursor, 4); /* pid, in the runtime's own namespace */
	dump->start_time = cursor_u64(&cursor);
	dump->counts_cycles = cursor_u64(&cursor) & FLAG_ARCH_TIMESTAMP;
	dump->offset = size;
	return NULL;
}

static void add_code(struct jitdump *dump, struct jit_code code, uint64_t index, uint64_t time)
{
	uint32_t row = table_intern(&dump->loads, &index);

	code.from = time;
	code.until = JIT_FOR_EVER;
	code.generation = (uint32_t)dump->codes.entries.count + 1;
	dump->loads.rows[row].code = jit_codes_add(&dump->codes, &code);
}

static void parse_load(struct jitdump *dump, struct cursor *body, uint64_t time)
{
	struct jit_code code = dump->coming;

	cursor_skip(body, 16); /* pid, tid, and an address that repeats the next */
	code.start = cursor_u64(body);
	code.size = cursor_u64(body);

	uint64_t index = cursor_u64(body);

	code.name = cursor_string(body);
	code.big_endian = dump->big_endian;
	if (code.size <= cursor_left(body))
		code.instructions = cursor_bytes(body, code.size);
	if (code.lines_base != code.start + dump->line_bias)
		code.lines = (struct bytes){};
	dump->coming = (struct jit_code){};
	if (!body->failed)
		add_code(dump, code, index, time);
}

static void parse_move(struct jitdump *dump, struct cursor *body, uint64_t time)
{
	cursor_skip(body, 24); /* pid, tid, the new address once more, and the old */

	uint64_t start = cursor_u64(body);

	cursor_skip(body, 8); /* the size, which cannot change */

	uint64_t index = cursor_u64(body);
	uint32_t row = table_find(&dump->loads, &index);

	if (!row || body->failed)
		return;

	struct jit_code *old = dump->loads.rows[row].code, moved = *old;

	old->until = time;
	moved.start = start;
	add_code(dump, moved, index, time);
}

static void parse_debug_info(struct jitdump *dump, struct cursor *body)
{
	dump->coming.lines_base = cursor_u64(body) + dump->line_bias;
	dump->coming.lines = cursor_rest(body);
}

static void parse_unwinding_info(struct jitdump *dump, struct cursor *body)
{
	uint64_t size = cursor_u64(body), header_size = cursor_u64(body);

	cursor_skip(body, 8); /* how much of it is in the process's memory */
	dump->coming.eh_frame = cursor_bytes(body, size - header_size);
	dump->coming.eh_frame_hdr = cursor_bytes(body, header_size);
}

struct error *jitdump_parse_records(struct jitdump *dump, struct bytes rest)
{
	struct cursor file = cursor_over(rest, 0, dump->big_endian);

	while (cursor_left(&file) >= RECORD_HEADER_SIZE) {
		uint32_t kind = cursor_u32(&file), size = cursor_u32(&file);
		uint64_t time = cursor_u64(&file);

		if (size < RECORD_HEADER_SIZE)
			return error_damaged(dump->offset, "malformed jitdump record");

		struct cursor body = cursor_over(cursor_bytes(&file, size - RECORD_HEADER_SIZE),
						 dump->offset, dump->big_endian);

		if (file.failed)
			break;
		if (dump->convert)
			time = dump->convert(dump->context, time);
		dump->last_time = max(dump->last_time, time);
		switch (kind) {
		case CODE_LOAD: parse_load(dump, &body, time); break;
		case CODE_MOVE: parse_move(dump, &body, time); break;
		case CODE_DEBUG_INFO: parse_debug_info(dump, &body); break;
		case CODE_UNWINDING_INFO: parse_unwinding_info(dump, &body); break;
		default: break;
		}
		TRY(cursor_check(&body, "jitdump record"));
		dump->offset += size;
	}
	return NULL;
}

bool jitdump_find_line(const struct jit_code *code, uint64_t address, struct bytes *file,
		       uint32_t *line)
{
	struct cursor cursor = cursor_over(code->lines, 0, code->big_endian);
	struct bytes name = {};
	uint64_t best = 0;
	bool found = false;

	for (uint64_t left = cursor_u64(&cursor); left; left--) {
		uint64_t offset = cursor_u64(&cursor) - code->lines_base;
		uint32_t number = cursor_u32(&cursor);

		cursor_skip(&cursor, 4); /* column */

		struct bytes own_name = cursor_string(&cursor);

		if (cursor.failed)
			break;
		if (!bytes_equal(own_name, bytes_of("\xff", 1))) /* that repeats the one before */
			name = own_name;
		if (offset <= address - code->start && offset >= best) {
			best = offset;
			*file = name;
			*line = number;
			found = true;
		}
	}
	return found;
}
