/* Prints an engine's answer as a table, CSV, JSON or folded text. */
#pragma once

#include "formats/table/sheet.h"
#include "lib/query/question.h"

/*
 * `answer` is what engine_run() gave. `is_blank` is set if it has no rows, or in a trend no weight.
 * Fails, and appends nothing, if it holds several events that the question does not tell apart.
 */
MUST_CHECK struct error *print_answer(struct buffer *out, const struct question *question,
				      struct bytes answer, enum sheet_format format,
				      bool *is_blank);
