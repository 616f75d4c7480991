/* Which samples trace-filter's options select: each expression, list, time and range must hold. */
#pragma once

#include "cmd/filter/extents.h"
#include "lib/filter/address_gate.h"
#include "lib/filter/expression.h"

/* The options that stand for `FIELD in (...)`. If one is repeated, its lists add up. */
enum shorthand {
	SHORT_COMMS,
	SHORT_PID,
	SHORT_TID,
	SHORT_CPU,
	SHORT_DSOS,
	SHORT_SYMBOLS,
	SHORT_FILTER_PIDS,
	SHORT_COUNT,
};

/* Zeroed, it is ready for the option parsers. */
struct selection {
	struct string_list expressions, files;
	struct buffer lists[SHORT_COUNT]; /* the items of each, between commas or lines */
	struct windows windows;
	struct address_filters addresses;

	struct expression *expression;
	struct address_gate *gate; /* NULL without --addr-filter */
	struct extent_finder extent_finder;
	bool has_start;
	uint64_t start; /* the time of this recording's first sample */
};

option_parser option_list; /* one of `lists`; file://PATH stands for the lines of a file */
option_parser option_windows; /* struct windows */
option_parser option_addresses; /* struct address_filters */

/* `origin` is an option or a file. After a mistake, this shows where it is and exits. */
void require_expression(struct expression *expression, const char *origin, struct bytes text);

/* Compiles what the options gave, and exits if any of it is wrong. */
void selection_compile(struct selection *selection, struct stage *stage);

/* It must see every sample, in order. */
MUST_CHECK struct error *selection_test(struct selection *selection, const struct record *sample,
					bool *selected);

/* Tells of options that could not apply to the input, and frees the selection. */
void selection_finish(struct selection *selection, struct stage *stage);
