/* The binaries that a recording needs, and whether each can be found. */
#pragma once

#include "formats/info/outline.h"
#include "lib/object/binaries.h"

struct need {
	struct build_id build_id;
	string_id path;
	enum binary_status status;
};

/* Set `binaries`, and zero the rest. */
struct needs {
	struct binaries *binaries;
	struct strings keys, paths;
	VECTOR(struct need) all; /* in the order in which they were first mapped */
};

void needs_deinit(struct needs *needs);

/* Notes the binary of a record that maps code. */
void needs_add(struct needs *needs, const struct record *record);

/* In text, a line for each: build ID, status and path. */
void needs_describe(const struct needs *needs, struct outline *outline);
