/* Frames for the readers of text, which has names and no binaries behind them. */
#pragma once

#include "lib/model/model.h"

/*
 * A frame with exactly these names, which trace-symbolize leaves alone. The object may be NULL.
 * Text can give one address many names, in different processes or where it shows no addresses.
 */
frame_id named_frame(struct model *model, const struct object *object, uint64_t address,
		     enum cpu_mode mode, struct names names);
