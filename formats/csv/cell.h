/* Quoting for CSV. */
#pragma once

#include "lib/base/buffer.h"

/* Appends text that has been through text_escape(), so that it stays one cell, and text. */
void csv_put_cell(struct buffer *out, const char *text);
