/* From an argument as it was typed to the fetch that reads it at a site. */
#pragma once

#include "lib/probe/variables.h"

/* A variable, and then the steps and the cast of `argument`. With no variable, the return value. */
MUST_CHECK struct error *value_of_variable(const struct site *site, const struct variable *variable,
					   const struct argument *argument, struct fetch *fetch);

/* Completes a fetch in tracefs's own syntax for the site's architecture, and casts it. */
MUST_CHECK struct error *value_of_fetch(const struct site *site, const struct value_type *cast,
					struct fetch *fetch);
