/*
 * Unwinding by libdwfl. Each binary is a session of its own, loaded where it was linked, with one
 * thread that is stopped in the frame at hand.
 */
#include <elfutils/libdwfl.h>

#include "lib/base/file.h"
#include "lib/unwind/backend.h"

#define ONLY_THREAD 1

struct module {
	Dwfl *dwfl;
	Dwfl_Module *module;
	struct binary *binary;

	/* The step at hand. */
	const struct unwind_state *state;
	uint64_t vaddr;
	struct registers *caller;
	uint64_t *pc;
	unsigned int frames_seen;
	bool read_past_dump;
};

static int find_elf(Dwfl_Module *unused, void **context, const char *name, Dwarf_Addr base,
		    char **path, Elf **elf)
{
	struct module *module = *context;

	/* This takes another reference. */
	*elf = elf_begin(-1, ELF_C_READ_MMAP, module->binary->file->elf);
	return -1;
}

static int find_debuginfo(Dwfl_Module *unused, void **context, const char *name, Dwarf_Addr base,
			  const char *file, const char *link, GElf_Word crc, char **path)
{
	struct module *module = *context;
	const struct elf_file *debug_file = binary_debug_file(module->binary);

	/* Once the DWARF is open, libdwfl asks for dwz's shared file, which has no frames. */
	Dwarf_Addr bias;

	dwfl_module_info(module->module, NULL, NULL, NULL, &bias, NULL, NULL, NULL);
	return debug_file && bias == (Dwarf_Addr)-1 ? file_open_regular(debug_file->path) : -1;
}

static pid_t next_thread(Dwfl *dwfl, void *module, void **thread)
{
	if (*thread)
		return 0;
	*thread = module;
	return ONLY_THREAD;
}

static bool memory_read(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *context)
{
	struct module *module = context;

	if (unwind_read(module->state, address, word))
		return true;
	module->read_past_dump |= address >= module->state->dump_start;
	return false;
}

static bool set_initial_registers(Dwfl_Thread *thread, void *context)
{
	const struct module *module = context;
	const struct unwind_state *state = module->state;

	/* It refuses registers that it does not track. */
	for (unsigned int i = 0; i < state->arch->register_count; i++)
		if (unwind_knows(state, i))
			dwfl_thread_state_registers(thread, (int)i, 1, &state->registers.values[i]);
	dwfl_thread_state_register_pc(thread, module->vaddr);
	return true;
}

static int take_frame(Dwfl_Frame *frame, void *context)
{
	struct module *module = context;

	if (!module->frames_seen++)
		return DWARF_CB_OK;
	for (unsigned int i = 0; i < module->state->arch->register_count; i++)
		if (!dwfl_frame_reg(frame, i, &module->caller->values[i]))
			module->caller->known |= BIT(i);
	dwfl_frame_pc(frame, module->pc, NULL);
	return DWARF_CB_ABORT;
}

static void close_module(void *context)
{
	dwfl_end(((struct module *)context)->dwfl);
	free(context);
}

static bool attach(struct module *module)
{
	static const Dwfl_Thread_Callbacks callbacks = {
		.next_thread = next_thread,
		.memory_read = memory_read,
		.set_initial_registers = set_initial_registers,
	};
	const struct binary *binary = module->binary;
	GElf_Phdr header = {};
	void **context;

	for (int i = 0; header.p_type != PT_LOAD; i++)
		if (!gelf_getphdr(binary->file->elf, i, &header))
			return false;
	module->module = dwfl_report_module(module->dwfl, binary->name,
					    header.p_vaddr & -header.p_align, INT64_MAX);
	if (!module->module || dwfl_report_end(module->dwfl, NULL, NULL))
		return false;
	dwfl_module_info(module->module, &context, NULL, NULL, NULL, NULL, NULL, NULL);
	*context = module;
	return dwfl_attach_state(module->dwfl, binary->file->elf, ONLY_THREAD, &callbacks, module);
}

static void *open_module(struct binary *binary)
{
	static const Dwfl_Callbacks callbacks = { .find_elf = find_elf,
						  .find_debuginfo = find_debuginfo };
	struct module *module = xnew(struct module);

	*module = (struct module){ dwfl_begin(&callbacks), NULL, binary };
	if (module->dwfl && attach(module))
		return module;
	close_module(module);
	return NULL;
}

/* Without a row, libdwfl would follow the frame pointer and not say so. */
static bool has_row(Dwfl_Module *module, Dwarf_CFI *(*table)(Dwfl_Module *, Dwarf_Addr *),
		    uint64_t vaddr)
{
	AUTO_FREE Dwarf_Frame *row = NULL;
	Dwarf_Addr bias = 0;
	Dwarf_CFI *cfi = table(module, &bias);

	return !dwarf_cfi_addrframe(cfi, vaddr - bias, &row);
}

static enum stack_end step(void *context, uint64_t vaddr, const struct unwind_state *state,
			   struct registers *caller, uint64_t *pc)
{
	struct module *module = context;

	if (!has_row(module->module, dwfl_module_eh_cfi, vaddr) &&
	    !has_row(module->module, dwfl_module_dwarf_cfi, vaddr))
		return STACK_END_NO_CFI;
	module->state = state;
	module->vaddr = vaddr;
	module->caller = caller;
	module->pc = pc;
	module->frames_seen = 0;
	module->read_past_dump = false;

	int result = dwfl_getthread_frames(module->dwfl, ONLY_THREAD, take_frame, module);

	if (module->frames_seen > 1)
		return STEP_TAKEN;
	if (module->read_past_dump)
		return STACK_END_DUMP_TOO_SHORT;
	return result ? STACK_END_BAD_CFI : STACK_END_ROOT;
}

const struct backend backend_libdw = {
	.name = "libdw",
	.open = open_module,
	.close = close_module,
	.step = step,
};
