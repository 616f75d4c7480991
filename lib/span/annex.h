/*
 * Gives a sample more fields. An event never changes, so the sample gets another: one of the same
 * name that has those fields too. There is one such event for each set of fields.
 */
#pragma once

#include "lib/model/model.h"

#define ANNEX_TEXT_SIZE 64

/* It has no padding, so that a list of them can be a key. The texts outlive the annex. */
struct annex_field {
	const char *prefix, *name;
	uint32_t type, size, item_size, zero;
};

/* Set `model`, and zero the rest. */
struct annex {
	struct model *model;
	VECTOR(struct annex_field) fields;
	struct buffer values;
	struct strings layouts;
	VECTOR(struct event *) events; /* by layout - 1 */
	struct buffer key;
};

void annex_deinit(struct annex *annex);

/* Forgets the fields that were added. The values of the last sample last until then. */
void annex_begin(struct annex *annex);

void annex_add_number(struct annex *annex, const char *name, enum field_type type, uint64_t number);
void annex_add_flag(struct annex *annex, const char *name, bool flag);

/* The text is cut to `size`. */
void annex_add_text(struct annex *annex, const char *name, struct bytes text, uint32_t size);

/* Another sample's field, as PREFIX and NAME, if it has it. Only ANNEX_TEXT_SIZE bytes are kept. */
void annex_add_copy(struct annex *annex, const char *prefix, const char *name,
		    const struct record *record, const struct event_field *field);

/* A field that the sample has already by one of the names is replaced. */
void annex_attach(struct annex *annex, struct record *sample);
