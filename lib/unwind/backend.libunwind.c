/*
 * Unwinding by libunwind. Each binary is a remote address space of its own, which holds the
 * binary, the stack dump, and an index of .eh_frame at its very top.
 */
#include <libunwind.h>
#include <sys/utsname.h>

#include "lib/unwind/backend.h"

/* libunwind exports its table search for remote unwinders, but does not declare it. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int search_unwind_table(unw_addr_space_t space, unw_word_t ip, unw_dyn_info_t *table,
			unw_proc_info_t *info, int need_unwind_info, void *context);

/* As in .eh_frame_hdr, which a static program lacks. Both count from the start of .eh_frame. */
struct index_entry {
	int32_t code, fde;
};

struct module {
	unw_addr_space_t space;
	const struct binary *binary;
	uint64_t eh_frame_vaddr;
	VECTOR(struct index_entry) index;
	uint64_t bias; /* for which the space has cached its rows */

	/* The step at hand. */
	const struct unwind_state *state;
	bool lacks_row, read_past_dump;
};

static size_t index_size(const struct module *module)
{
	return module->index.count * sizeof(struct index_entry);
}

static unw_word_t index_address(const struct module *module)
{
	return (unw_word_t) - (index_size(module) + KIB(4));
}

static int find_proc_info(unw_addr_space_t space, unw_word_t ip, unw_proc_info_t *info,
			  int need_unwind_info, void *context)
{
	struct module *module = context;
	unw_dyn_info_t table = {
		.start_ip = ip,
		.end_ip = ip + 1,
		.format = UNW_INFO_FORMAT_REMOTE_TABLE,
		.u.rti = { .segbase = module->bias + module->eh_frame_vaddr,
			   .table_len = index_size(module) / sizeof(unw_word_t),
			   .table_data = index_address(module) },
	};
	int result = search_unwind_table(space, ip, &table, info, need_unwind_info, module);

	module->lacks_row |= result < 0;
	return result;
}

static void put_unwind_info(unw_addr_space_t space, unw_proc_info_t *info, void *context)
{
}

static int get_dyn_info_list_addr(unw_addr_space_t space, unw_word_t *address, void *context)
{
	return -UNW_ENOINFO;
}

static int access_mem(unw_addr_space_t space, unw_word_t address, unw_word_t *word, int write,
		      void *context)
{
	struct module *module = context;
	uint64_t value, offset = address - index_address(module);
	struct bytes bytes = {};

	if (unwind_read(module->state, address, &value)) {
		*word = value;
		return 0;
	}
	if (offset < index_size(module))
		bytes = bytes_of((uint8_t *)module->index.items + offset,
				 index_size(module) - offset);
	else if (binary_offset(module->binary, address - module->bias, &offset))
		bytes = binary_bytes(module->binary, offset);
	else
		module->read_past_dump |= address >= module->state->dump_start;

	/* It reads the address of a personality routine, which may not be in the file. */
	*word = 0;
	if (!bytes.size)
		return -UNW_EINVAL;
	memcpy(word, bytes.data, min(bytes.size, sizeof(*word)));
	return 0;
}

static int access_reg(unw_addr_space_t space, unw_regnum_t number, unw_word_t *word, int write,
		      void *context)
{
	const struct unwind_state *state = ((struct module *)context)->state;
	const struct arch *arch = state->arch;

	if (number < arch->register_count && arch->registers[number].perf == arch->perf_ip)
		*word = state->pc - state->pc_is_return;
	else if (unwind_knows(state, (uint64_t)number))
		*word = state->registers.values[number];
	else
		return -UNW_EBADREG;
	return 0;
}

static int access_fpreg(unw_addr_space_t space, unw_regnum_t number, unw_fpreg_t *value, int write,
			void *context)
{
	return -UNW_EBADREG;
}

static int compare_entries(const void *a, const void *b)
{
	return compare(((const struct index_entry *)a)->code,
		       ((const struct index_entry *)b)->code);
}

/* Takes each start to be 32 bits from itself. libunwind checks the entry that it is led to. */
static void build_index(struct module *module, Elf_Data *data)
{
	const unsigned char *ident = module->binary->file->header.e_ident;
	Dwarf_CFI_Entry entry;

	for (Dwarf_Off at = 0, next; !dwarf_next_cfi(ident, data, true, at, &next, &entry);
	     at = next) {
		if (dwarf_cfi_cie_p(&entry) || entry.fde.end - entry.fde.start < 4)
			continue;

		uint32_t code = (uint32_t)(entry.fde.start - (const uint8_t *)data->d_buf) +
				load_u32(entry.fde.start, ident[EI_DATA] == ELFDATA2MSB);

		vector_push(&module->index, (struct index_entry){ (int32_t)code, (int32_t)at });
	}
	vector_sort(&module->index, compare_entries);
}

static void *open_module(struct binary *binary)
{
	unw_accessors_t accessors = {
		.find_proc_info = find_proc_info,
		.put_unwind_info = put_unwind_info,
		.get_dyn_info_list_addr = get_dyn_info_list_addr,
		.access_mem = access_mem,
		.access_reg = access_reg,
		.access_fpreg = access_fpreg,
	};
	Elf_Scn *section = elf_file_section(binary->file, ".eh_frame");
	Elf_Data *data = elf_rawdata(section, NULL);
	GElf_Shdr header;

	if (!data || !gelf_getshdr(section, &header))
		return NULL;

	struct module *module = xnew(struct module);

	*module = (struct module){ unw_create_addr_space(&accessors, 0), binary, header.sh_addr };
	if (!module->space)
		memory_exhausted();
	unw_set_caching_policy(module->space, UNW_CACHE_GLOBAL);
	build_index(module, data);
	return module;
}

static void close_module(void *context)
{
	struct module *module = context;

	unw_destroy_addr_space(module->space);
	vector_deinit(&module->index);
	free(module);
}

static enum stack_end step(void *context, uint64_t vaddr, const struct unwind_state *state,
			   struct registers *caller, uint64_t *pc)
{
	struct module *module = context;
	uint64_t bias = state->pc - state->pc_is_return - vaddr;
	unw_cursor_t cursor;
	unw_word_t word = 0;

	if (bias != module->bias)
		unw_flush_cache(module->space, 0, 0);
	module->bias = bias;
	module->state = state;
	module->lacks_row = module->read_past_dump = false;

	int result = unw_init_remote(&cursor, module->space, module) ?: unw_step(&cursor);

	/* Without a row, it has followed the frame pointer and not said so. */
	if (module->lacks_row)
		return STACK_END_NO_CFI;
	if (result < 0)
		return module->read_past_dump ? STACK_END_DUMP_TOO_SHORT : STACK_END_BAD_CFI;
	if (!result)
		return STACK_END_ROOT;
	for (unw_regnum_t i = 0; i < state->arch->register_count; i++) {
		if (!unw_get_reg(&cursor, i, &word)) {
			caller->values[i] = word;
			caller->known |= BIT(i);
		}
	}
	unw_get_reg(&cursor, UNW_REG_IP, &word);
	*pc = word;
	return STEP_TAKEN;
}

static struct error *check(const struct arch *arch)
{
	struct utsname host = {};

	uname(&host);
	if (arch != arch_by_name(host.machine))
		return error_new("libunwind unwinds only this host's architecture, %s, and not %s; "
				 "use --unwinder=cached or libdw",
				 host.machine, arch->name);
	if (arch->word_size != sizeof(unw_word_t) || arch->sp != UNW_REG_SP)
		return error_new("libunwind numbers the registers of %s in its own way; "
				 "use --unwinder=cached or libdw",
				 arch->name);
	return NULL;
}

const struct backend backend_libunwind = {
	.name = "libunwind",
	.check = check,
	.open = open_module,
	.close = close_module,
	.step = step,
};
