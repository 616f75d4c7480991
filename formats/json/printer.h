/* JSON Lines: one object for each sample, and for each other record that is asked for. */
#pragma once

#include "formats/printer.h"

/* Whether JSON can show what -F has chosen. */
MUST_CHECK struct error *json_check_fields(const struct field_choice *choice);

struct printer *json_printer_create(struct model *model, const struct print_options *options);
