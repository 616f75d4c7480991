/* The table of architectures that can be probed. */
#include "arch/probing.h"

#include <string.h>

#include "lib/base/compiler.h"

static const struct arch_probing *const all[] = { &probing_x86_64, &probing_i386, &probing_arm64 };

const struct arch_probing *arch_probing(const struct arch *arch)
{
	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		if (all[i]->arch == arch)
			return all[i];
	return NULL;
}

const struct saved_register *arch_saved_register(const struct arch_probing *probing,
						 const char *name)
{
	for (const struct saved_register *row = probing->pt_regs; row->name; row++)
		if (!strcmp(row->name, name))
			return row;
	return NULL;
}

const char *arch_argument_register(const struct arch_probing *probing, uint64_t index)
{
	const char *const *name = probing->arguments;

	while (*name && index--)
		name++;
	return *name;
}
