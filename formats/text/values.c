/* The fields of a sample that are not places. */
#include <ctype.h>
#include <inttypes.h>

#include "formats/text/parts.h"
#include "lib/base/text.h"

#define DUMP_ROW_SIZE 8

void text_put_flags(const struct text_line *line, struct buffer *out)
{
	buffer_put_string(out, "  ");
	describe_sample_flags(line->record->sample.flags, true, out);
	buffer_put_byte(out, ' ');
}

void text_put_payload(const struct text_line *line, struct buffer *out)
{
	payload_texts_put(&line->printer->payloads, line->printer->options, line->record, out);
}

void text_put_data_source(const struct text_line *line, struct buffer *out)
{
	size_t start = out->size, *width = &line->printer->data_source_width;

	buffer_put_hex(out, line->record->sample.data_src, 16);
	buffer_put_byte(out, ' ');
	describe_data_source(line->record->sample.data_src, out);
	*width = max(*width, out->size - start);
	buffer_fill(out, ' ', *width - (out->size - start));
}

void text_put_weights(const struct text_line *line, struct buffer *out)
{
	struct weights weights = record_weights(line->record);

	if (line_shows(line, PRINT_WEIGHT))
		buffer_put_decimal(out, weights.weight, 16);
	if (line_shows(line, PRINT_INS_LAT))
		buffer_put_decimal(out, weights.instruction_latency, 16);
	if (line_shows(line, PRINT_RETIRE_LAT))
		buffer_put_decimal(out, weights.retire_latency, 16);
}

void text_put_cgroup(const struct text_line *line, struct buffer *out)
{
	struct bytes path = cgroup_names_find(&line->printer->cgroups, line->record);

	buffer_put_byte(out, ' ');
	text_escape(out, path.size ? path : bytes_of_string("unknown"), NULL);
}

static void put_register_set(const struct machine *machine, uint64_t abi, uint64_t mask,
			     struct bytes words, struct buffer *out)
{
	if (!abi)
		return;
	buffer_printf(out, " ABI:%" PRIu64 " ", abi);
	for (size_t at = 0; mask && at + 8 <= words.size; mask &= mask - 1, at += 8) {
		const char *name = describe_register(machine, (unsigned int)__builtin_ctzll(mask));

		buffer_printf(out, "%5s:0x%" PRIx64 " ", name ? name : "unknown",
			      load_le64(words.data + at));
	}
}

void text_put_registers(const struct text_line *line, struct buffer *out)
{
	const struct record *record = line->record;
	const struct sample *sample = &record->sample;

	if (line_shows(line, PRINT_IREGS))
		put_register_set(record->machine, sample->intr_abi, record->event->attr.intr_regs,
				 sample->intr_regs, out);
	if (line_shows(line, PRINT_UREGS))
		put_register_set(record->machine, sample->user_abi, record->event->attr.user_regs,
				 sample->user_regs, out);
}

static void put_spaced_bytes(struct bytes bytes, struct buffer *out)
{
	for (size_t i = 0; i < bytes.size; i++) {
		buffer_put_byte(out, ' ');
		buffer_put_hex_bytes(out, bytes_of(bytes.data + i, 1));
	}
}

void text_put_bpf_output(const struct text_line *line, struct buffer *out)
{
	struct bytes raw = line->record->sample.raw, string = bytes_until_nul(raw);
	bool is_string = string.size < raw.size;

	buffer_put_byte(out, '\n');
	for (size_t at = 0; at < raw.size; at += DUMP_ROW_SIZE) {
		struct bytes row = bytes_of(raw.data + at, min(DUMP_ROW_SIZE, raw.size - at));

		buffer_printf(out, "%17s %04zx:", at ? "" : "BPF output:", at);
		put_spaced_bytes(row, out);
		buffer_fill(out, ' ', 3 * (DUMP_ROW_SIZE - row.size) + 2);
		for (size_t i = 0; i < row.size; i++) {
			is_string &= at + i < string.size ? isprint(row.data[i]) != 0 :
							    !row.data[i];
			buffer_put_byte(out, isprint(row.data[i]) ? row.data[i] : '.');
		}
		buffer_fill(out, ' ', DUMP_ROW_SIZE - row.size);
		buffer_put_byte(out, '\n');
	}
	if (is_string)
		buffer_printf(out, "%17s \"%.*s\"\n", "BPF string:", BYTES_ARG(string));
}

void text_put_instruction(const struct text_line *line, struct buffer *out)
{
	struct bytes instruction = line->record->sample.insn;

	if (line_shows(line, PRINT_INSNLEN)) {
		buffer_put_string(out, " ilen: ");
		buffer_put_decimal(out, instruction.size, 0);
	}
	if (line_shows(line, PRINT_INSN) && instruction.size) {
		buffer_put_string(out, " insn:");
		put_spaced_bytes(instruction, out);
	}
	if (line_shows(line, PRINT_DISASM) && line->printer->options->disassembly.size) {
		buffer_put_byte(out, '\t');
		buffer_put_bytes(out, line->printer->options->disassembly);
	}
}

static void put_page_size(uint64_t size, struct buffer *out)
{
	const char *unit = "BKMG";

	for (; size >= 1024 && unit[1]; unit++)
		size /= 1024;
	if (size)
		buffer_printf(out, " %" PRIu64 "%c", size, *unit);
	else
		buffer_put_string(out, " N/A");
}

void text_put_pages(const struct text_line *line, struct buffer *out)
{
	const struct sample *sample = &line->record->sample;

	if (line_shows(line, PRINT_PHYS_ADDR))
		buffer_put_hex(out, sample->phys_addr, 16);
	if (line_shows(line, PRINT_DATA_PAGE_SIZE))
		put_page_size(sample->data_page_size, out);
	if (line_shows(line, PRINT_CODE_PAGE_SIZE))
		put_page_size(sample->code_page_size, out);
}

void text_put_ipc(const struct text_line *line, struct buffer *out)
{
	const struct sample *sample = &line->record->sample;

	if (!sample->insn_count || !sample->cycle_count)
		return;

	uint64_t hundredths = sample->insn_count * 100 / sample->cycle_count;

	buffer_printf(out, " \t IPC: %" PRIu64 ".%02" PRIu64 " (%" PRIu64 "/%" PRIu64 ") ",
		      hundredths / 100, hundredths % 100, sample->insn_count, sample->cycle_count);
}
