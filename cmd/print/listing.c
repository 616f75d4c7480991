/* Lists code as perf script's brstackinsn and srccode do. */
#include "cmd/print/listing.h"

#include "formats/describe.h"
#include "lib/base/text.h"
#include "lib/model/stack.h"

#define BLOCK_SIZE_MAX KIB(16)
#define INSTRUCTION_WIDTH 30

/* The listing of one sample. */
struct pass {
	struct listing *listing;
	struct model *model;
	const struct record *record;
	struct buffer *out;
	function_id function; /* that the last label named */
	unsigned int instructions; /* in the block so far */
	unsigned int cycles; /* in all the blocks so far */
};

void listing_deinit(struct listing *listing)
{
	if (listing->symbolizer)
		symbolizer_destroy(listing->symbolizer);
	sources_deinit(&listing->sources);
	buffer_deinit(&listing->blocks);
	buffer_deinit(&listing->source_line);
}

static const struct location *named_location(struct listing *listing, frame_id frame)
{
	struct binaries *binaries = &listing->instructions->binaries;
	bool needs_lines = listing->fields & BIT(PRINT_SRCCODE);

	if (!listing->symbolizer)
		listing->symbolizer = symbolizer_create(binaries,
							needs_lines ? NAMES_FULL : NAMES_SYMBOLS);
	symbolize_location(listing->symbolizer, model_frame(binaries->model, frame)->location);
	return model_frame_location(binaries->model, frame);
}

static void put_source_line(struct listing *listing, const struct record *record, frame_id frame,
			    struct buffer *out)
{
	struct model *model = listing->instructions->binaries.model;

	if (listing->fields & BIT(PRINT_SRCCODE))
		sources_put_new_line(&listing->sources, model, record->thread,
				     location_innermost(model, named_location(listing, frame)),
				     out);
}

struct bytes listing_source_line(struct listing *listing, const struct record *record)
{
	listing->source_line.size = 0;
	put_source_line(listing, record, record->sample.ip, &listing->source_line);
	return buffer_view(&listing->source_line);
}

static uint64_t address_of(const struct pass *pass, frame_id frame)
{
	return model_frame(pass->model, frame)->address;
}

static frame_id frame_after(struct model *model, frame_id id, size_t size)
{
	struct frame frame = *model_frame(model, id);
	struct location_key key = model_frame_location(model, id)->key;

	frame.address += size;
	frame.location = model_intern_location(model, (struct location_key){ key.offset + size,
									     key.object });
	return model_intern_frame(model, frame);
}

static void put_label(struct pass *pass, frame_id frame)
{
	const struct location *location = named_location(pass->listing, frame);
	uint64_t offset = frame_symbol_offset(pass->model, frame);

	if (!location->names.function || location->names.function == pass->function)
		return;
	pass->function = location->names.function;
	buffer_put_byte(pass->out, '\t');
	text_escape(pass->out, model_string(pass->model, location_symbol(pass->model, location)),
		    NULL);
	buffer_printf(pass->out, offset ? "+%u:\n" : ":\n", (unsigned int)offset);
}

static void put_branch_facts(struct pass *pass, const struct branch *branch)
{
	struct branch_facts facts = describe_branch(branch);

	buffer_printf(pass->out, "\t#%s%s%s%s", facts.predicted ? " PRED" : "",
		      facts.mispredicted ? " MISPRED" : "", facts.in_transaction ? " INTX" : "",
		      facts.aborted ? " ABORT" : "");
	pass->cycles += facts.cycles;
	if (facts.cycles)
		buffer_printf(pass->out, " %u cycles [%u]", facts.cycles, pass->cycles);
	if (facts.cycles && pass->instructions)
		buffer_printf(pass->out, " %.2f IPC", (double)pass->instructions / facts.cycles);
}

/* `branch` is NULL unless the instruction is that branch. */
static struct instruction put_instruction(struct pass *pass, frame_id frame,
					  const struct branch *branch)
{
	struct instruction instruction = instructions_at(pass->listing->instructions, pass->record,
							 frame);
	struct buffer *out = pass->out;

	if (!instruction.bytes.size)
		return instruction;
	put_label(pass, frame);
	buffer_printf(out, "\t%016llx\t", (unsigned long long)address_of(pass, frame));

	size_t end = out->size + INSTRUCTION_WIDTH;

	if (pass->listing->fields & BIT(PRINT_DISASM)) {
		buffer_put_bytes(out, instruction.text);
	} else {
		buffer_put_string(out, "insn: ");
		for (size_t i = 0; i < instruction.bytes.size; i++) {
			buffer_put_hex_bytes(out, bytes_of(instruction.bytes.data + i, 1));
			buffer_put_byte(out, ' ');
		}
	}
	if (branch)
		buffer_fill(out, ' ', end - min(end, out->size));
	if (pass->listing->fields & BIT(PRINT_BRSTACKINSNLEN))
		buffer_printf(out, "\tilen: %zu", instruction.bytes.size);
	if (branch)
		put_branch_facts(pass, branch);
	buffer_put_byte(out, '\n');
	put_source_line(pass->listing, pass->record, frame, out);
	return instruction;
}

/* Lists a line of code with both its ends. False if it does not lead from the one to the other. */
static bool put_block(struct pass *pass, frame_id frame, frame_id last, const struct branch *branch)
{
	uint64_t end = address_of(pass, last);

	if (end - address_of(pass, frame) > BLOCK_SIZE_MAX)
		return false;
	for (pass->instructions = 1; address_of(pass, frame) < end; pass->instructions++) {
		struct instruction instruction = put_instruction(pass, frame, NULL);

		/* Missing code has a warning of its own. */
		if (!instruction.bytes.size)
			return true;
		/* After the newest branch, nothing says that another was not taken. */
		if (instruction.is_branch && !branch)
			return false;
		frame = frame_after(pass->model, frame, instruction.bytes.size);
	}
	if (address_of(pass, frame) == end)
		put_instruction(pass, last, branch);
	return address_of(pass, frame) == end;
}

struct bytes listing_blocks(struct listing *listing, const struct record *record)
{
	const struct sample *sample = &record->sample;
	const struct branch *newest = sample->branches;
	struct pass pass = { listing, listing->instructions->binaries.model, record,
			     &listing->blocks };

	listing->blocks.size = 0;
	if (!sample->branch_count)
		return buffer_view(pass.out);

	const struct branch *branch = newest + sample->branch_count - 1;

	put_instruction(&pass, branch->from, branch);
	for (; branch > newest; branch--)
		if (address_of(&pass, branch->to) && address_of(&pass, branch[-1].from) &&
		    !put_block(&pass, branch->to, branch[-1].from, &branch[-1]))
			buffer_put_string(pass.out, "\tmismatch of LBR data and executable\n");
	if (address_of(&pass, newest->from) != address_of(&pass, sample->ip) &&
	    address_of(&pass, newest->to) && !describe_branch(newest).aborted &&
	    !put_block(&pass, newest->to, sample->ip, NULL))
		buffer_put_string(pass.out, "\t... not reaching sample ...\n");
	return buffer_view(pass.out);
}
