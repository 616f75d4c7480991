/* JSON Lines: one object for each sample, and for each other record that is asked for. */
#pragma once

#include "formats/printer.h"

struct printer *json_printer_create(struct model *model, const struct print_options *options);
