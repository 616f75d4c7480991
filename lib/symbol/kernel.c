/* Names for addresses in kernels and their modules. */
#include "lib/symbol/kernel.h"

#include "lib/object/host.h"

#define HOST_KALLSYMS "/proc/kallsyms"

void kernel_names_deinit(struct kernel_names *names)
{
	kallsyms_deinit(&names->kallsyms);
	memo_deinit(&names->by_machine);
}

static const struct object *kernel_of(const struct machine *machine)
{
	space_for_each(mapping, &machine->kernel)
		if (mapping->object->identity.kind == OBJECT_KERNEL)
			return mapping->object;
	return NULL;
}

static bool is_running_here(const struct object *kernel)
{
	struct build_id running = host_kernel_build_id();

	if (kernel->identity.build_id.size && running.size)
		return build_id_matches(&kernel->identity.build_id, &running);
	return host_runs_kernel_of(kernel->identity.machine);
}

static bool load_kallsyms(struct kernel_names *names, const struct object *kernel)
{
	const char *path = names->paths->kallsyms ? names->paths->kallsyms : HOST_KALLSYMS;
	struct error *error = names->kallsyms_tried ? NULL : kallsyms_read(&names->kallsyms, path);

	names->kallsyms_tried = true;
	if (error)
		notices_raise(&names->model->notices, NOTICE_MISSING_BINARY, kernel->name, "%s",
			      error->message);
	else if (!names->kallsyms.table.symbols.count)
		notices_raise(&names->model->notices, NOTICE_MISSING_BINARY, kernel->name,
			      "%s shows no addresses; see kernel.kptr_restrict, or give a copy "
			      "with --kallsyms",
			      path);
	error_free(error);
	return names->kallsyms.table.symbols.count;
}

static struct kernel_match match_kernel(struct kernel_names *names, const struct object *kernel)
{
	struct kernel_match match = { .checked = true };
	uint64_t anchor;

	if (kernel->identity.machine->host ||
	    (!names->paths->kallsyms && !is_running_here(kernel))) {
		notices_raise(&names->model->notices, NOTICE_MISSING_BINARY, kernel->name,
			      "the recorded kernel is not the one running here; give its symbols "
			      "with --kallsyms");
		return match;
	}
	match.usable = load_kallsyms(names, kernel);
	/* Each boot puts the kernel somewhere else. */
	if (kernel->identity.base &&
	    kallsyms_address_of(&names->kallsyms, object_kernel_anchor(kernel), &anchor))
		match.slide = anchor - kernel->identity.base;
	return match;
}

bool kernel_names_find(struct kernel_names *names, const struct object *object, uint64_t offset,
		       struct symbol *symbol)
{
	const struct machine *machine = object->identity.machine;
	struct kernel_match *match = memo_at(&names->by_machine, 0, machine->id);
	bool is_module = object->identity.kind == OBJECT_MODULE;

	if (!match->checked) {
		const struct object *kernel = is_module ? kernel_of(machine) : object;

		*match = match_kernel(names, kernel ? kernel : object);
	}

	uint64_t base = object->identity.base + match->slide;

	/* Modules move on their own, so another boot's addresses say nothing of them. */
	if (!match->usable || (is_module && match->slide) ||
	    !symtab_find(&names->kallsyms.table, base + offset, symbol) ||
	    (is_module && symbol->start < base))
		return false;
	symbol->start -= base;
	return true;
}
