/* A field of lib/field, as trace-print shows it. */
#pragma once

#include "formats/printer.h"

/* False if the sample lacks it, or has only a placeholder. Times count from the chosen origin. */
static inline bool print_read_field(const struct print_options *options, struct field *field,
				    const struct model *model, const struct record *record,
				    struct value *value)
{
	if (!field_read(field, model, record, value) || value->is_unknown)
		return false;
	if (value->form == FORM_TIME)
		value->number.bits = print_time(options, record);
	return true;
}
