/* Sets up tracer.bpf.c. */
#include "lib/syscalls/tracer.h"

#include <bpf/bpf.h>

#include "lib/bpf/loader.h"
#include "lib/syscalls/payload.h"

static const uint8_t image[] = {
#include "lib/syscalls/tracer.bpf.inc"
};

static const uint8_t methods[KIND_COUNT] = {
	[KIND_PATH] = METHOD_STRING,	 [KIND_STRING] = METHOD_STRING,
	[KIND_ARGV] = METHOD_STRINGS,	 [KIND_SENT] = METHOD_SENT,
	[KIND_ADDRESS] = METHOD_ADDRESS, [KIND_RECEIVED] = METHOD_RECEIVED,
	[KIND_TEXT] = METHOD_TEXT,	 [KIND_PEER] = METHOD_PEER,
	[KIND_PAIR] = METHOD_PAIR,
};

struct syscall_tracer {
	struct loader loader;
};

static void describe_arch(struct tracer_settings *settings, const struct arch *arch, bool is_compat,
			  const struct syscall_selection *selection)
{
	AUTO_FREE struct syscall_table *table = syscall_table_create(arch);
	const struct arch_syscalls *abi = arch->syscalls;

	settings->sp[is_compat] = abi->sp;
	settings->compat_word = abi->mark.word;
	settings->compat_mask = abi->mark.mask;
	settings->compat_value = abi->mark.value;
	settings->register_count = max(settings->register_count, abi->mark.word + 1U);
	for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++) {
		settings->arguments[is_compat][i] = abi->arguments[i];
		settings->register_count = max(settings->register_count, abi->arguments[i] + 1U);
	}
	for (uint32_t number = 0; number < TRACER_NUMBERS; number++) {
		const struct syscall *call = syscall_by_number(table, number);
		struct tracer_rule *rule = &settings->rules[is_compat * TRACER_NUMBERS + number];

		rule->is_traced = syscall_selection_has(selection, call);
		rule->is_exec = call->effect == EFFECT_EXEC;
		for (size_t i = 0; i < call->signature->count; i++)
			rule->methods[call->registers[i]] =
				methods[call->signature->parameters[i].kind];
		if (call->effect == EFFECT_CLOSE && !rule->is_traced)
			settings->flags |= PAYLOAD_MISSES_CLOSE;
	}
}

/* A process that is hidden stays so. */
static struct error *set_roles(struct syscall_tracer *tracer, const struct number_list *pids,
			       uint32_t role)
{
	int map = bpf_object__find_map_fd_by_name(tracer->loader.object, "roles");

	vector_for_each(pid, pids)
		if (role == ROLE_HIDDEN || bpf_map_lookup_elem(map, pid, &(uint32_t){ 0 }))
			TRY(loader_set(&tracer->loader, "roles", (uint32_t)*pid, &role));
	return NULL;
}

struct error *syscall_tracer_create(struct syscall_tracer **result, const struct arch *arch,
				    const struct syscall_selection *selection,
				    const struct target *target, size_t buffer_size)
{
	struct syscall_tracer *tracer = *result = xnew(struct syscall_tracer);
	AUTO_FREE struct tracer_settings *settings = xnew(struct tracer_settings);

	if (!arch || arch->word_size != 8)
		return error_new("--syscalls needs an x86-64, arm64 or s390x kernel");
	if (buffer_size > TRACER_COPY_MAX)
		return error_new("at most %d bytes of a buffer can be copied", TRACER_COPY_MAX);
	TRY(loader_find_namespace(&settings->namespace));
	settings->traces_all = target->is_system_wide;
	settings->buffer_size = (uint32_t)buffer_size;
	describe_arch(settings, arch, false, selection);
	if (arch->compat)
		describe_arch(settings, arch->compat, true, selection);
	TRY(loader_open(&tracer->loader, bytes_of(image, sizeof(image)),
			bytes_of(settings, sizeof(*settings))));
	return loader_load(&tracer->loader);
}

void syscall_tracer_destroy(struct syscall_tracer *tracer)
{
	if (tracer)
		loader_deinit(&tracer->loader);
	free(tracer);
}

struct error *syscall_tracer_hide(struct syscall_tracer *tracer, const struct number_list *pids)
{
	return set_roles(tracer, pids, ROLE_HIDDEN);
}

struct counter_request syscall_tracer_request(enum syscall_side side)
{
	return loader_output_event(side == SYSCALL_ENTRY ? "raw_syscalls:sys_enter" :
							   "raw_syscalls:sys_exit");
}

#define ADD_FIELD(event, payload, member, ...)                                        \
	event_add_field(event, bytes_of_string(#member),                              \
			(struct event_field){ .offset = offsetof(payload, member),    \
					      .size = sizeof(((payload *)0)->member), \
					      __VA_ARGS__ })

struct error *syscall_tracer_connect(struct syscall_tracer *tracer, enum syscall_side side,
				     struct event *event, const struct counter *counter)
{
	ADD_FIELD(event, struct payload_entry, id, .type = FIELD_SIGNED);
	if (side == SYSCALL_ENTRY) {
		ADD_FIELD(event, struct payload_entry, args, .type = FIELD_HEX, .item_size = 8);
		ADD_FIELD(event, struct payload_entry, flags, .type = FIELD_HEX);
	} else {
		ADD_FIELD(event, struct payload_exit, ret, .type = FIELD_SIGNED);
		ADD_FIELD(event, struct payload_exit, flags, .type = FIELD_HEX);
	}
	ADD_FIELD(event, struct payload_entry, copies, .type = FIELD_BYTES,
		  .place = FIELD_DATA_LOC);
	return loader_set_output(&tracer->loader, side == SYSCALL_ENTRY ? "entries" : "exits",
				 counter);
}

struct error *syscall_tracer_attach(struct syscall_tracer *tracer, const struct target *target)
{
	TRY(loader_attach_all(&tracer->loader));

	AUTO_NUMBERS struct number_list pids = target_processes(target);

	return set_roles(tracer, &pids,
			 target->starts_at_exec ? ROLE_TRACED_FROM_EXEC : ROLE_TRACED);
}

uint64_t syscall_tracer_detach(struct syscall_tracer *tracer)
{
	uint64_t untracked = 0;

	loader_detach(&tracer->loader);
	bpf_map_lookup_elem(bpf_object__find_map_fd_by_name(tracer->loader.object, "untracked"),
			    &(uint32_t){ 0 }, &untracked);
	return untracked + loader_misses(&tracer->loader);
}
