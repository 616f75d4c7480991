/* The table of architectures. */
#include "arch/arch.h"

#include "lib/base/bytes.h"

/* A name is tried in this order, so "arm64" must come before "arm". */
static const struct arch *const arches[] = {
	&arch_x86_64, &arch_i386, &arch_arm64, &arch_arm, &arch_s390x,
};

const struct arch *arch_by_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(arches); i++)
		for (const char *const *prefix = arches[i]->uname_prefixes; *prefix; prefix++)
			if (bytes_start_with(bytes_of_string(name), *prefix))
				return arches[i];
	return NULL;
}

const struct arch *arch_by_elf(uint16_t machine)
{
	for (size_t i = 0; i < ARRAY_SIZE(arches); i++)
		if (arches[i]->elf_machine == machine)
			return arches[i];
	return NULL;
}
