/* Kernel modules are not linked, so we place their code as the kernel does, and relocate. */
#pragma once

#include <gelf.h>
#include <stdbool.h>

/*
 * Where the first section goes. It is far from 0, so that the others' addresses fall short of it.
 */
#define MODULE_BASE 0x40000000

/* Where the others go: data, code that is freed after loading, and code that we cannot place. */
#define MODULE_REST 0x60000000

static inline bool module_is_placed_as_loaded(uint64_t address)
{
	return address >= MODULE_BASE && address < MODULE_REST;
}

/* Gives an address to each section that is loaded, and 0 to all others. */
void module_lay_out(Elf *elf);

/* Applies the absolute relocations of a debug section to a copy of its contents. */
void module_relocate(Elf *elf, Elf_Scn *section, uint8_t *contents, size_t size);
