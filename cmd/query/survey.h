/* Looks at the files of a local store before an engine does. */
#pragma once

#include "lib/model/notice.h"
#include "lib/query/question.h"

/*
 * Fails if there are none, or one that the question reads is cut: Spark would pass over an empty
 * file in silence. Raises a notice if some tell of losses or missing binaries.
 */
MUST_CHECK struct error *survey_store(const struct question *question, struct notices *notices);
