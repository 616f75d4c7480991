/* trace-symbolize: addresses get function, file, line and inlined callers. */
#include "cmd/symbolize/guest_code.h"
#include "cmd/symbolize/patience.h"
#include "lib/symbol/symbolizer.h"
#include "lib/symbol/variables.h"
#include "lib/unwind/chain_check.h"

static bool names_only, by_address, guest_code;
static uint64_t threads;
static struct patience patience = { .limit = UINT64_MAX };
static struct variable_namer variables;

static struct error *option_variables(const char *argument, void *field)
{
	field_deinit(field);
	return field_parse_loosely(field, bytes_of_string(argument ? argument : "addr"));
}

static void preview(void *input, const struct object *object, struct symbolizer *symbolizer)
{
	input_preview(input, object, symbolizer_expect, symbolizer);
}

static const struct command command = {
	.name = "trace-symbolize",
	.summary = "Give addresses their function, file, line and inlined callers.",
	.options =
		(const struct option_row[]){
			{ "names-only", 0, NULL, option_flag, &names_only,
			  "read symbol tables and no DWARF: functions only" },
			{ "by-address", 0, NULL, option_flag, &by_address,
			  "name a stripped function by its start: [prog+0x1a20]" },
			{ "jobs", 'j', "N", option_count, &threads, "read DWARF on N threads",
			  .unrecorded = true },
			{ "variables", 0, "[FIELD]", option_variables, &variables.address,
			  "name the variable at each sample's addr, or FIELD" },
			{ "guest-code", 0, NULL, option_flag, &guest_code,
			  "find a guest's code in its hypervisor process" },
			{ "jit-wait", 0, "TIME", option_duration, &patience.limit,
			  "in a live pipeline, wait at most TIME for JIT names" },
			{},
		},
	.example = "trace-unwind perf.data | trace-symbolize | trace-fold",
	.output = WRITES_STREAM,
};

int main(int argc, char **argv)
{
	struct stage stage;
	struct binaries binaries;
	struct chain_check chains = { &binaries };
	struct record record;

	stage_init(&stage, &command, argc, argv);
	binaries_init(&binaries, &stage.model, &stage.line.search);
	pool_init(&binaries.finder.pool, threads);

	struct symbolizer *symbolizer = symbolizer_create(&binaries,
							  names_only ? NAMES_SYMBOLS : NAMES_FULL);

	variables.binaries = &binaries;
	patience.stage = &stage;
	jit_set_waiter(binaries.jit, patience_waiter(&patience));
	if (by_address)
		symbolizer_name_by_address(symbolizer);
	symbolizer_set_previewer(symbolizer, (struct previewer){ preview, &stage.input });
	symbolizer_prefetch(symbolizer);
	symbolizer_look_again(symbolizer);
	while (stage_read(&stage, &record)) {
		if (record.type == RECORD_SAMPLE) {
			if (guest_code)
				guest_code_place(&stage.model, &record);
			chain_check_see(&chains, &record.sample);
			if (variables.address.kind)
				variable_namer_apply(&variables, &record);
			symbolize_sample(symbolizer, &record);
		} else if (record.type == RECORD_EVENT) {
			symbolizer_see_event(symbolizer, record.event);
		} else if (record.type == RECORD_MMAP) {
			jit_see_mapping(binaries.jit, &record.mmap);
		}
		if (record.type != RECORD_NOTICE ||
		    !notices_hold(&stage.model.notices, &record.notice))
			stage_write(&stage, &record);
		if (unlikely(binaries_are_many(&binaries)))
			symbolizer_let_go(symbolizer);
	}
	stage_check(&stage, error_wrap(variable_namer_finish(&variables), "--variables"));
	variable_namer_deinit(&variables);
	jit_tell_unnamed(binaries.jit, stage.samples_read);
	chain_check_tell(&chains);
	chain_check_deinit(&chains);

	enum exit_status status = stage_finish(&stage);

	symbolizer_destroy(symbolizer);
	binaries_deinit(&binaries);
	return status;
}
