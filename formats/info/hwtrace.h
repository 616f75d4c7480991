/* How a hardware trace was recorded. */
#pragma once

#include "formats/info/outline.h"
#include "lib/model/model.h"

/* `info` is the body of a machine's AUXTRACE_INFO record. */
void info_put_hwtrace(struct outline *outline, const struct model *model,
		      const struct machine *machine, struct bytes info);
