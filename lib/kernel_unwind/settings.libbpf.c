/* Looks up the kernel's structures in its own description of them, BTF. */
#include "lib/kernel_unwind/settings.h"

#include <bpf/btf.h>
#include <unistd.h>

#include "lib/model/sample.h"

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"

/* Each of `paths` is members with dots between them. Releases differ, so there may be several. */
struct wanted_member {
	size_t setting;
	const char *type, *paths[3];
};

#define WANT(setting, type, ...)                                \
	{                                                       \
		offsetof(struct kernel_offsets, setting), type, \
		{                                               \
			__VA_ARGS__                             \
		}                                               \
	}

static const struct wanted_member wanted[] = {
	WANT(task_flags, "task_struct", "flags"),
	WANT(task_mm, "task_struct", "mm"),
	WANT(task_thread_pointer, "task_struct", "thread.fsbase", "thread.uw.tp_value"),
	WANT(task_events, "task_struct", "perf_event_ctxp"),
	WANT(mm_tree, "mm_struct", "mm_mt.ma_root"),
	WANT(mm_vdso, "mm_struct", "context.vdso"),
	WANT(mm_start_code, "mm_struct", "start_code"),
	WANT(node_slots, "maple_range_64", "slot"),
	WANT(gap_node_slots, "maple_arange_64", "slot"),
	WANT(area_start, "vm_area_struct", "vm_start"),
	WANT(area_end, "vm_area_struct", "vm_end"),
	WANT(area_mm, "vm_area_struct", "vm_mm"),
	WANT(area_flags, "vm_area_struct", "vm_flags", "flags"),
	WANT(area_file, "vm_area_struct", "vm_file"),
	WANT(area_page, "vm_area_struct", "vm_pgoff"),
	WANT(file_inode, "file", "f_inode"),
	WANT(inode_number, "inode", "i_ino"),
	WANT(inode_size, "inode", "i_size"),
	WANT(inode_seconds, "inode", "i_ctime_sec", "__i_ctime.tv_sec", "i_ctime.tv_sec"),
	WANT(inode_nanoseconds, "inode", "i_ctime_nsec", "__i_ctime.tv_nsec", "i_ctime.tv_nsec"),
	WANT(inode_filesystem, "inode", "i_sb"),
	WANT(filesystem_device, "super_block", "s_dev"),
	WANT(context_events, "perf_event_context", "event_list"),
	WANT(event_link, "perf_event", "event_entry"),
	WANT(event_parent, "perf_event", "parent"),
	WANT(event_id, "perf_event", "id"),
};

/* Where the kernel leaves the user's registers: the words of pt_regs. */
static const struct {
	const struct arch *arch;
	struct register_words words;
} entry_registers[] = {
	{ &arch_x86_64, { .pc = 16, .sp = 19, .tracked = { 4, 5, 16 } } },
	{ &arch_arm64, { .pc = 32, .sp = 31, .tracked = { 29, 19, 30 } } },
};

/* The type of a member, or NULL. It adds the member's offset, and looks into unnamed ones. */
static const struct btf_type *find_member(const struct btf *btf, const struct btf_type *outer,
					  const char *name, uint32_t *offset)
{
	for (uint16_t i = 0; btf_is_composite(outer) && i < btf_vlen(outer); i++) {
		const struct btf_member *member = &btf_members(outer)[i];
		const char *its_name = btf__name_by_offset(btf, member->name_off);
		const struct btf_type *type =
			btf__type_by_id(btf, (uint32_t)btf__resolve_type(btf, member->type));

		if (type && !*its_name)
			type = find_member(btf, type, name, offset);
		else if (strcmp(its_name, name) != 0)
			continue;
		if (type) {
			*offset += btf_member_bit_offset(outer, i) / 8;
			return type;
		}
	}
	return NULL;
}

static const struct btf_type *follow_path(const struct btf *btf, const struct btf_type *type,
					  const char *path, uint32_t *offset)
{
	AUTO_FREE char *copy = xstrdup(path);

	*offset = 0;
	for (char *rest = copy; type && rest;)
		type = find_member(btf, type, strsep(&rest, "."), offset);
	return type;
}

static struct error *find_offsets(const struct btf *btf, struct kernel_offsets *offsets)
{
	const struct btf_type *outer = NULL;

	for (const struct wanted_member *row = wanted; row < wanted + ARRAY_SIZE(wanted); row++) {
		uint32_t *offset = (uint32_t *)((char *)offsets + row->setting);
		const struct btf_type *found = NULL;

		if (row == wanted || strcmp(row->type, row[-1].type) != 0)
			outer = btf__type_by_id(btf,
						(uint32_t)btf__find_by_name_kind(btf, row->type,
										 BTF_KIND_STRUCT));
		for (size_t i = 0; !found && i < ARRAY_SIZE(row->paths) && row->paths[i]; i++)
			found = follow_path(btf, outer, row->paths[i], offset);
		if (!found)
			return error_new(
				"it needs Linux 6.1 or later, and this kernel has no %s.%s",
				row->type, row->paths[0]);
		/* Linux 6.1 has a context for hardware events, and then one for the others. */
		if (offset == &offsets->task_events && btf_is_array(found))
			*offset += sizeof(uint64_t);
	}
	return NULL;
}

static struct error *read_kernel_types(struct kernel_offsets *offsets)
{
	struct btf *btf = btf__parse_raw(KERNEL_BTF);

	if (!btf)
		return error_errno("it needs a kernel with CONFIG_DEBUG_INFO_BTF: " KERNEL_BTF);

	struct error *error = find_offsets(btf, offsets);

	btf__free(btf);
	return error;
}

static uint32_t signal_frame_word(const struct signal_frame *signal, unsigned int number)
{
	const uint8_t *place = memchr(signal->order.data, (int)number, signal->order.size);

	assert(place);
	return signal->offset / sizeof(uint64_t) + (uint32_t)(place - signal->order.data);
}

static void describe_arch(struct walk_settings *settings, const struct arch *arch)
{
	const struct arch_frames *frames = arch->frames;
	const struct signal_frame *signal = &frames->signal;
	struct register_words *words = &settings->in_signal_frame;

	words->pc = signal_frame_word(signal, signal->order.data[signal->order.size - 1]);
	words->sp = signal_frame_word(signal, arch->sp);
	for (enum tracked tracked = 0; tracked < TRACKED_COUNT; tracked++)
		words->tracked[tracked] = signal_frame_word(signal, tracked_number(arch, tracked));
	settings->compat_word = arch->compat->syscalls->mark.word;
	settings->compat_mask = arch->compat->syscalls->mark.mask;
	settings->compat_value = arch->compat->syscalls->mark.value;
	settings->call_pushes = frames->call_pushes;
	settings->record_is_anywhere = frames->record == FRAME_RECORD_ANYWHERE;
	settings->trampoline_is_in_vdso = signal->is_in_vdso;
	/* Every process has its first stack at the top of what it can map. */
	settings->code_mask = UINT64_MAX;
	if (frames->signs_returns)
		settings->code_mask >>= __builtin_clzll((uintptr_t)__builtin_frame_address(0));
}

struct error *walk_settings_init(struct walk_settings *settings, const struct arch *arch)
{
	*settings = (struct walk_settings){
		.page_bits = (uint32_t)__builtin_ctz((unsigned int)getpagesize()),
		.values = { .root = STACK_END_ROOT,
			    .too_short = STACK_END_DUMP_TOO_SHORT,
			    .no_cfi = STACK_END_NO_CFI,
			    .bad_address = STACK_END_BAD_ADDRESS,
			    .too_deep = STACK_END_MAX_STACK,
			    .by_registers = FRAME_REGISTERS,
			    .by_rule = FRAME_IN_KERNEL,
			    .by_frame_pointer = FRAME_POINTER },
	};
	for (size_t i = 0; i < ARRAY_SIZE(entry_registers); i++) {
		if (entry_registers[i].arch == arch) {
			settings->at_entry = entry_registers[i].words;
			describe_arch(settings, arch);
			return read_kernel_types(&settings->kernel);
		}
	}
	return error_new("it needs an x86-64 or arm64 kernel");
}
