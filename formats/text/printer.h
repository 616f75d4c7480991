/* Text as perf script prints it. */
#pragma once

#include "formats/printer.h"

struct printer *text_printer_create(struct model *model, const struct print_options *options);
