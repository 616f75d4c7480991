/* What a machine's header features say, under the names that perf report --header gives them. */
#pragma once

#include "formats/info/outline.h"
#include "lib/model/machine.h"

/* With `all`, also topology, PMUs, caches and the rest. */
void info_put_features(struct outline *outline, const struct machine *machine, bool all);
