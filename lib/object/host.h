/* What the machine that we run on can supply, if it is the one that was recorded. */
#pragma once

#include "lib/model/machine.h"
#include "lib/object/elf_file.h"

#define HOST_KALLSYMS "/proc/kallsyms"

/* Whether a machine's kernel release and architecture are ours. */
bool host_runs_kernel_of(const struct machine *machine);

/* That of the running kernel. NULL if we do not know it. */
const struct arch *host_arch(void);

/* Whether its name is ours too, so that its processes may still be running here. */
bool host_is(const struct machine *machine);

/* The ID that a running process has in its own PID namespace; else `pid`. */
int32_t host_innermost_pid(int32_t pid);

/* Empty if the kernel does not say. */
struct build_id host_kernel_build_id(void);

/* A copy of our own vDSO, or NULL. */
struct elf_file *host_vdso(void);
