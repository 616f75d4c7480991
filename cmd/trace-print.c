/* trace-print: records as text, JSON Lines or CSV. */
#include "cmd/common/dlfilter.h"
#include "cmd/print/call_depths.h"
#include "cmd/print/functions.h"
#include "cmd/print/listing.h"
#include "formats/csv/printer.h"
#include "formats/json/printer.h"
#include "formats/text/header.h"
#include "formats/text/printer.h"
#include "lib/disasm/disasm.h"

#define INSTRUCTION_FIELDS (BIT(PRINT_INSN) | BIT(PRINT_INSNLEN) | BIT(PRINT_DISASM))
#define BLOCK_FIELDS (BIT(PRINT_BRSTACKINSN) | BIT(PRINT_BRSTACKINSNLEN))
#define LISTING_FIELDS (BLOCK_FIELDS | BIT(PRINT_SRCCODE))

#define SHOW(name, group)                                                           \
	{                                                                           \
		"show-" name "-events", 0, NULL, option_flag, &options.shown[group] \
	}

static struct print_options options;
static struct dlfilter dlfilter;
static bool header, header_only, show_info;
static bool json, csv, reltime, deltatime;
static uint64_t traced_flags; /* if not 0, only branches with one of them are printed */

static struct error *option_call_trace(const char *argument, void *flags)
{
	traced_flags = *(const uint64_t *)flags;
	options.nanoseconds = true;
	return field_choice_parse("-ip,-sym,-symoff,-dso,-addr,-event,-period,+callindent",
				  &options.fields);
}

static const struct command command = {
	.name = "trace-print",
	.summary = "Print samples as perf script does, or as JSON Lines or CSV.",
	.options =
		(const struct option_row[]){
			{ "fields", 'F', "LIST", field_choice_parse, &options.fields,
			  "comm,tid,time,ip,sym... or +srcline,-period" },
			{ "json", 0, NULL, option_flag, &json, "an object for each sample" },
			{ "csv", 0, NULL, option_flag, &csv, "a row for each sample" },
			{ "ns", 0, NULL, option_flag, &options.nanoseconds,
			  "times to the nanosecond" },
			{ "reltime", 0, NULL, option_flag, &reltime, "times from the first line" },
			{ "deltatime", 0, NULL, option_flag, &deltatime,
			  "times from the line before" },
			{ "hide-call-graph", 'G', NULL, option_flag, &options.hides_stacks,
			  "the sample's address, and not its stack" },
			{ "max-stack", 0, "N", option_count, &options.max_stack,
			  "at most N frames" },
			{ "call-trace", 0, NULL, option_call_trace, &(uint64_t){ SAMPLE_FLAG_CALL },
			  "the calls of a hardware trace, indented" },
			{ "call-ret-trace", 0, NULL, option_call_trace,
			  &(uint64_t){ SAMPLE_FLAG_CALL | SAMPLE_FLAG_RETURN } },
			{ "header", 0, NULL, option_flag, &header,
			  "start with the machine and its events" },
			{ "header-only", 0, NULL, option_flag, &header_only },
			{ "show-info", 'I', NULL, option_flag, &show_info },
			{ "full-source-path", 0, NULL, option_flag, &options.full_paths },
			DLFILTER_OPTIONS(dlfilter),
			SHOW("task", GROUP_TASK),
			SHOW("mmap", GROUP_MMAP),
			SHOW("switch", GROUP_SWITCH),
			SHOW("namespace", GROUP_NAMESPACE),
			SHOW("cgroup", GROUP_CGROUP),
			SHOW("lost", GROUP_LOST),
			SHOW("throttle", GROUP_THROTTLE),
			SHOW("bpf", GROUP_BPF),
			SHOW("text-poke", GROUP_TEXT_POKE),
			{},
		},
	.notes = "--show-KIND-events adds records of a KIND: task, mmap, switch, namespace,\n"
		 "cgroup, lost, throttle, bpf or text-poke.\n",
	.example = "trace-unwind perf.data | trace-symbolize | trace-print -F +srcline",
	.output = WRITES_TEXT,
};

static struct error *check_options(void)
{
	if (json && csv)
		return error_new("choose one of --json and --csv");
	if ((json || csv) && traced_flags)
		return error_new("--call-trace prints text, so it takes no --json or --csv");
	if (field_choice_named(&options.fields) & (INSTRUCTION_FIELDS | BLOCK_FIELDS))
		TRY(disasm_check());
	if ((json || csv) && (field_choice_named(&options.fields) & LISTING_FIELDS))
		return error_new("brstackinsn and srccode are lines of text, so they take no "
				 "--json or --csv");
	if (reltime && deltatime)
		return error_new("choose one of --reltime and --deltatime");
	if ((json || csv) && (header || header_only || show_info))
		return error_new("only text has a header; trace-info --json gives the same facts");
	if (json)
		TRY(json_check_fields(&options.fields));
	if (csv && memchr(options.shown, true, sizeof(options.shown)))
		return error_new("--csv has rows only for samples; --json shows other records too");
	return csv ? csv_check_fields(&options.fields) : NULL;
}

/* Whether the user will see what a sample lacks without trace-unwind and trace-symbolize. */
static bool shows_names(const struct record *record)
{
	enum event_class class = event_class_of(record->event);
	bool by_default = class != CLASS_TRACEPOINT || sample_has(&record->sample, SAMPLE_STACK);

	return field_choice_apply(&options.fields, class, by_default ? BIT(PRINT_SYM) : 0) &
	       (BIT(PRINT_SYM) | BIT(PRINT_SRCLINE) | BIT(PRINT_STACK) | BIT(PRINT_BRSTACKSYM) |
		BIT(PRINT_CALLINDENT));
}

/* The header is whole once something comes that it describes. */
static void print_header_before(struct stage *stage, const struct record *record)
{
	if (record->type != RECORD_END &&
	    (record->type < RECORD_SAMPLE || record->type > RECORD_AUX_DATA))
		return;
	text_put_header_of(&stage->model, stage->line.operands.items[0], show_info,
			   stage_text(stage));
	header = false;
}

/* What the chosen fields need that a sample does not carry. */
struct extras {
	print_fields fields;
	struct instructions instructions;
	struct listing listing;
	struct call_depths depths;
};

/* False if the record is not to be printed. */
static bool add_extras(struct extras *extras, const struct model *model, struct record *record)
{
	if (extras->fields & BIT(PRINT_CALLINDENT))
		options.call_depth = call_depths_follow(&extras->depths, model, record);
	if (record->type != RECORD_SAMPLE)
		return true;
	if (extras->fields & INSTRUCTION_FIELDS) {
		struct instruction instruction = instructions_at(&extras->instructions, record,
								 record->sample.ip);

		options.disassembly = instruction.text;
		if (instruction.bytes.size)
			sample_set_bytes(&record->sample, SAMPLE_INSN, instruction.bytes);
	}
	return !traced_flags || (record->sample.flags & traced_flags);
}

/* A source line is shown only where it changes, so this waits until the sample is known to stay. */
static void add_listings(struct listing *listing, const struct record *record)
{
	if (listing->fields & BLOCK_FIELDS)
		options.blocks = listing_blocks(listing, record);
	options.source_line = listing_source_line(listing, record);
}

static void print_all(struct stage *stage, struct printer *printer, struct extras *extras)
{
	struct record record;
	bool started = false;

	while (stage_read(stage, &record)) {
		if (unlikely(header))
			print_header_before(stage, &record);
		if (unlikely(header_only && !header))
			return;
		if (unlikely(extras->fields) && !add_extras(extras, &stage->model, &record))
			continue;

		bool is_sample = record.type == RECORD_SAMPLE;
		bool sets_origin = (reltime || deltatime) && record.has_time &&
				   (is_sample || options.shown[record_group_of(&record)]);

		if (is_sample && !dlfilter_keeps(&dlfilter, stage, &record, true))
			continue;
		if (unlikely(record.type == RECORD_AUX_DATA))
			notices_raise(&stage->model.notices, NOTICE_WARNING, "hardware trace",
				      "is not decoded; put trace-decode-aux before this command");
		if (unlikely(extras->fields & LISTING_FIELDS) && is_sample)
			add_listings(&extras->listing, &record);
		if (is_sample && shows_names(&record))
			stage_expect_names(stage, &record.sample);
		if (sets_origin && !started)
			options.time_origin = record.time;
		printer->print(printer, &record, stage_text(stage));
		if (sets_origin && deltatime)
			options.time_origin = record.time;
		started |= sets_origin;
	}
	record = (struct record){ .type = RECORD_END };
	if (stage_is_well(stage) && header)
		print_header_before(stage, &record);
	if (stage_is_well(stage))
		printer->print(printer, &record, stage_text(stage));
}

int main(int argc, char **argv)
{
	struct stage stage;
	struct kernel_functions functions = { .stage = &stage };

	stage_parse(&stage, &command, argc, argv);
	if (!stage_check(&stage, check_options()))
		die(stage.error);
	dlfilter_check_options(&dlfilter);
	stage_open(&stage, command.output);
	dlfilter_start(&dlfilter, &stage);
	header |= header_only || show_info;
	options.kernel.find_function = kernel_functions_find;
	options.kernel.context = &functions;
	options.several_inputs = stage.line.operands.count > 1;

	struct printer *printer = json ? json_printer_create(&stage.model, &options) :
				  csv  ? csv_printer_create(&stage.model, &options) :
					 text_printer_create(&stage.model, &options);

	struct extras extras = { field_choice_named(&options.fields) &
				 (INSTRUCTION_FIELDS | LISTING_FIELDS | BIT(PRINT_CALLINDENT)) };

	instructions_init(&extras.instructions, &stage.model, &stage.line.search);
	extras.listing = (struct listing){ extras.fields, &extras.instructions };
	print_all(&stage, printer, &extras);
	listing_deinit(&extras.listing);
	instructions_deinit(&extras.instructions);
	call_depths_deinit(&extras.depths);
	printer->destroy(printer);
	field_choice_deinit(&options.fields);
	kernel_functions_deinit(&functions);
	dlfilter_stop(&dlfilter, &stage);
	return stage_finish(&stage);
}
