/* The kernel that runs on this machine. */
#pragma once

#include "lib/binary/elf_file.h"

#define RUNNING_KALLSYMS "/proc/kallsyms"

/* Each is empty if the kernel does not say. */
struct build_id running_kernel_build_id(void);
struct build_id running_module_build_id(const char *name);

/* A copy of our own vDSO, or NULL. */
struct elf_file *running_vdso(void);
