/* JSON Lines: one object for each sample. */
#pragma once

#include "formats/printer.h"

struct printer *json_printer_create(const struct model *model);
