/*
 * Decodes the hardware traces of a recording, in two passes. The first surveys it, since AUX data
 * can reach back to its start. The second goes through the other records again, with a new model,
 * and puts samples among them.
 */
#pragma once

#include "lib/base/sink.h"
#include "lib/hwtrace/code.h"
#include "lib/hwtrace/output.h"

struct hwtrace;

struct hwtrace_options {
	const char *letters; /* that itrace_parse() accepts, or NULL for each decoder's default */
	uint64_t threads; /* 0 for one on each CPU that we may use, up to a limit */
	bool guest_code; /* a guest's code is mapped in its hypervisor, at the same addresses */
	struct code_options code;
};

struct hwtrace *hwtrace_create(const struct hwtrace_options *options);

/* Call it before the first pass's model goes. */
void hwtrace_destroy(struct hwtrace *hwtrace);

/* The first pass. */

/* Takes a record that the model has seen. False if the second pass has no use for it. */
bool hwtrace_survey(struct hwtrace *hwtrace, const struct record *record);

/* Takes a RECORD_AUX_DATA whose bytes lie in a file, which the caller keeps open. */
void hwtrace_survey_data(struct hwtrace *hwtrace, const struct record *record, int fd,
			 uint64_t offset);

/* Ends the pass. Its model must not change after this. */
MUST_CHECK struct error *hwtrace_plan(struct hwtrace *hwtrace, struct model *model);

/* The second pass. */

void hwtrace_start(struct hwtrace *hwtrace, struct hwtrace_output output);

/*
 * Writes what comes before a record that has been read but not yet applied. False if it has stopped
 * for a full model: reset that, keeping the record, and call it again.
 */
MUST_CHECK bool hwtrace_decode_until(struct hwtrace *hwtrace, struct record *record);

/* In place of the second pass: lists the packets. */
void hwtrace_dump(struct hwtrace *hwtrace, struct sink *sink);
