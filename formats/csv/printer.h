/* CSV as RFC 4180 has it, but with LF: a line of column names, then a line for each sample. */
#pragma once

#include "formats/printer.h"

/* Fails if -F names a field that has no column. */
MUST_CHECK struct error *csv_check_fields(const struct field_choice *choice);

struct printer *csv_printer_create(struct model *model, const struct print_options *options);
