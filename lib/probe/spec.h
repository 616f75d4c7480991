/* Probes and line ranges as users write them, in the syntax of perf probe. */
#pragma once

#include "arch/probing.h"
#include "lib/probe/fetch.h"

enum point_kind {
	POINT_FUNCTION, /* `function`, perhaps in `file` */
	POINT_FILE, /* a line or a pattern in `file` */
	POINT_ADDRESS,
	POINT_MARKER, /* `function` is its name, and `provider` may be NULL */
};

struct point {
	enum point_kind kind;
	const char *function, *provider; /* globs */
	const char *file, *pattern;
	uint64_t address, offset;
	uint32_t line, last_line; /* in a function, counted from its declaration */
	bool has_line, is_return;
};

/* From a value to a part of it, or to what it points at. */
struct step {
	enum { STEP_DOT, STEP_ARROW, STEP_INDEX } kind;
	const char *member;
	int64_t index;
};

struct argument {
	enum { ARGUMENT_VARIABLE, ARGUMENT_PARAMS, ARGUMENT_VARS, ARGUMENT_FETCH } kind;
	const char *text; /* as typed */
	const char *name; /* NULL unless the user chose one */
	const char *variable; /* or "$retval", if steps follow that */
	VECTOR(struct step) steps;
	struct fetch fetch;
	struct value_type cast;
};

struct spec {
	const char *group, *event; /* NULL unless the user chose them */
	struct point point;
	VECTOR(struct argument) arguments;
	struct strings arena;
};

/* [[GROUP:]EVENT=]POINT [ARGUMENT...]. Call spec_deinit() after a failure too. */
MUST_CHECK struct error *spec_parse(struct spec *spec, const char *text);

/* FUNC[@FILE] or FILE, then perhaps :LINE and then +COUNT or -LINE. */
MUST_CHECK struct error *spec_parse_lines(struct spec *spec, const char *text);

/* Whether a word can only be a value to fetch, and so belongs to the probe before it. */
bool spec_is_value(const char *word, const struct arch_probing *probing);

void spec_deinit(struct spec *spec);
#define AUTO_SPEC CLEANUP(spec_deinit)
