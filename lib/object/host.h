/* Whether the machine that we run on is the one that was recorded. */
#pragma once

#include "lib/binary/find/identity.h"
#include "lib/binary/running.h"
#include "lib/model/machine.h"

/* What a search for files needs to know of a machine, which keeps the texts. */
struct origin host_origin(const struct machine *machine);

/* That of the running kernel. NULL if we do not know it. */
const struct arch *host_arch(void);

/* The ID that a running process has in its own PID namespace; else `pid`. */
int32_t host_innermost_pid(int32_t pid);
