/* The table of trace-kvm. */
#pragma once

#include "formats/table/sheet.h"
#include "lib/kvm/exits.h"

/* The rows are in order already. */
void kvm_put(struct buffer *out, const struct kvm_exits *exits, enum sheet_format format);
