/* Tells of the places where a trace could not be decoded. */
#include "lib/hwtrace/decoder.h"
#include "lib/hwtrace/synth.h"

/* The codes are those of perf's Intel PT decoder. */
enum {
	CODE_BAD_PACKET = 3,
	CODE_NO_CODE = 5,
	CODE_MISMATCH,
	CODE_OVERFLOW,
	CODE_LOST,
	CODE_LOOP = 10
};

static const struct {
	uint8_t code;
	const char *subject, *detail;
} troubles[TROUBLE_COUNT] = {
	[TROUBLE_BAD_PACKET] = { CODE_BAD_PACKET, "bad packet", "the trace is damaged" },
	[TROUBLE_PEBS] = { CODE_BAD_PACKET, "unknown packet",
			   "PEBS packets cannot be decoded; record without aux-output" },
	[TROUBLE_NO_CODE] = { CODE_NO_CODE, "no code",
			      "the trace runs through code that was not found" },
	[TROUBLE_MISMATCH] = { CODE_MISMATCH, "mismatch",
			       "the trace does not fit the code, which may have changed since" },
	[TROUBLE_ENDLESS_LOOP] = { CODE_LOOP, "endless loop",
				   "the code never reaches the next packet" },
	[TROUBLE_OVERFLOW] = { CODE_OVERFLOW, "overflow",
			       "the processor could not write its trace fast enough" },
	[TROUBLE_GAP] = { CODE_LOST, "gap", "the recording lacks part of the trace" },
	[TROUBLE_TRUNCATED] = { CODE_LOST, "lost trace",
				"the AUX buffer was full; use a larger one (-m ,SIZE)" },
	[TROUBLE_PARTIAL] = { CODE_LOST, "partial trace",
			      "the kernel says that the trace has holes" },
	[TROUBLE_COLLISION] = { CODE_LOST, "collision",
				"samples overlapped and were dropped; use a longer period" },
	[TROUBLE_NO_SYNC] = { CODE_LOST, "no synchronization",
			      "trace was skipped for lack of a point to start from" },
	[TROUBLE_UNKNOWN_SOURCE] = { CODE_LOST, "unknown source",
				     "the recording does not describe the tracer that wrote part "
				     "of the trace" },
};

/* Says which file is lacking, in the words of the other commands where they have some. */
static void name_missing_code(struct synth *synth, const struct position *position,
			      struct notice *notice)
{
	const struct object *object = frames_object(&synth->frames, &position->context,
						    notice->address);
	enum cpu_mode mode = context_mode(&position->context, notice->address);

	if (object)
		notice->subject = bytes_of_string(object->name);
	if (mode == MODE_KERNEL)
		notices_raise(
			&synth->destination->to.model->notices, NOTICE_MISSING_BINARY,
			"the kernel's code",
			"not found; record with perf record --kcore, or give --kcore or --vmlinux");
	else if (object && object->identity.kind == OBJECT_JIT)
		notices_raise(&synth->destination->to.model->notices, NOTICE_MISSING_BINARY,
			      "compiled code", "not found; have the runtime write a jitdump");
	else if (object)
		binaries_get(&synth->destination->binaries, object);
}

/* A trace may enter a missing library thousands of times, and that is one error. */
static bool repeats_missing_code(struct synth *synth, struct position *position, uint64_t address)
{
	const struct mapping *mapping = view_find(context_view(&position->context, address),
						  address);
	bool was_lost = position->is_lost;
	uint32_t known = synth->missing_objects.count;

	position->is_lost = true;
	return mapping ? table_intern(&synth->missing_objects, &mapping->object->id) <= known :
			 was_lost;
}

void synth_take_trouble(struct synth *synth, struct position *position, const struct step *step)
{
	const struct itrace *itrace = &synth->trace->itrace;
	struct record record = { .type = RECORD_NOTICE, .machine = synth->record.machine };

	record.notice = (struct notice){
		.kind = NOTICE_DECODE_ERROR,
		.count = 1,
		.subject = bytes_of_string(troubles[step->detail].subject),
		.detail = bytes_of_string(troubles[step->detail].detail),
		.address = step->from,
		.code = troubles[step->detail].code,
	};
	calls_restart(synth_calls(synth, position));
	if (step->detail == TROUBLE_NO_CODE && repeats_missing_code(synth, position, step->from))
		return;
	if ((itrace->no_overflow_errors && record.notice.code == CODE_OVERFLOW) ||
	    (itrace->no_loss_errors && record.notice.code == CODE_LOST))
		return;
	notices_count(&synth->destination->to.model->notices, &record.notice, true);
	if (step->detail == TROUBLE_NO_CODE)
		name_missing_code(synth, position, &record.notice);
	if (itrace->errors)
		synth_write(synth, position, &record);
	else
		synth->untold++;
}

void synth_finish(struct synth *synth)
{
	struct record record = { .type = RECORD_NOTICE };

	record.notice = (struct notice){
		.kind = NOTICE_DECODE_ERROR,
		.count = synth->untold,
		.subject = bytes_of_string(synth->trace->decoder->name),
		.detail = bytes_of_string(
			"parts of the trace were not decoded; add e to --itrace to see where"),
	};
	if (synth->untold)
		synth->destination->to.write(synth->destination->to.context, &record);
}

const char *synth_trouble_name(enum trouble trouble)
{
	return troubles[trouble].subject;
}
