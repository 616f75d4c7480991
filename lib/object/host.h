/* What the machine that we run on can supply, if it is the one that was recorded. */
#pragma once

#include "lib/model/machine.h"
#include "lib/object/elf_file.h"

/* Whether a machine's kernel release and architecture are ours. */
bool host_runs_kernel_of(const struct machine *machine);

/* Empty if the kernel does not say. */
struct build_id host_kernel_build_id(void);

/* A copy of our own vDSO, or NULL. */
struct elf_file *host_vdso(void);
