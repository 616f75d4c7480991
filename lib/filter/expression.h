/* Holds samples against expressions. A test of a stack, place or thread is worked out once. */
#pragma once

#include "lib/filter/syntax.h"

struct expression;

/* It holds for every sample until conditions are added. */
struct expression *expression_create(struct model *model);
void expression_destroy(struct expression *expression);

/* Adds a condition that must hold too, and takes it over. */
void expression_require(struct expression *expression, struct node *condition);

/* `start` is where relative times count from. It fails if it needs names that are not there. */
MUST_CHECK struct error *expression_test(struct expression *expression, const struct record *sample,
					 uint64_t start, bool *holds);

/* Fails unless all its fields are a frame's. Only then can it be held against one function. */
MUST_CHECK struct error *expression_check_of_frames(const struct expression *expression);
MUST_CHECK struct error *expression_test_function(struct expression *expression,
						  const struct frame_function *function,
						  bool *holds);

/* Whether any test looks at whole stacks. */
bool expression_reads_stacks(const struct expression *expression);

/* After the last sample: fails if no event has a fields.NAME, and warns of unrecorded fields. */
MUST_CHECK struct error *expression_finish(struct expression *expression);

/* The error for asking `what` of a location that has not been named up to `level`; else NULL. */
MUST_CHECK struct error *names_required(const struct model *model, location_id id,
					enum name_level level, const char *what);
