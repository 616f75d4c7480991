/* The shorter names that an event also goes by. */
#pragma once

#include "lib/model/model.h"

/* Less its modifiers: "cycles" of "cycles:u", and "cpu/cycles/" of "cpu/cycles/pp". */
struct bytes event_name_unmodified(const char *name);

/* Less its terms and its PMU too: "cs" of "cs/period=1/", and "cycles" of "cpu_core/cycles/u". */
struct bytes event_name_bare(const char *name);

/* The other name of a generic event, as "cs" is of "context-switches". NULL if it has none. */
const char *event_name_synonym(struct bytes bare);

/* Less the kind of core: "cycles/u" of "cpu_core/cycles/u" and of "cpu_atom/cycles/u". */
const char *event_name_on_any_core(const char *name);

/* Whether `wanted` is one of its names, and fits no other event of the model better. */
bool event_goes_by(const struct model *model, const struct event *event, const char *wanted);
