/* The paths of a process's descriptors. */
#include "lib/syscalls/descriptors.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/close_range.h>

#define DESCRIPTORS_MAX 65536

struct descriptors *descriptors_create(const struct descriptors *from)
{
	struct descriptors *descriptors = xnew(struct descriptors);

	descriptors->holders = 1;
	for (size_t fd = 0; from && fd < from->all.count; fd++) {
		struct descriptor copy = from->all.items[fd];

		copy.path = copy.path ? xstrdup(copy.path) : NULL;
		vector_push(&descriptors->all, copy);
	}
	return descriptors;
}

void descriptors_forget(struct descriptors *descriptors)
{
	vector_for_each(each, &descriptors->all)
		free(each->path);
	vector_deinit(&descriptors->all);
}

void descriptors_release(struct descriptors *descriptors)
{
	if (--descriptors->holders)
		return;
	descriptors_forget(descriptors);
	free(descriptors);
}

/* Takes over the path, which may be NULL. */
static void set(struct descriptors *descriptors, uint64_t fd, char *path, bool closes_on_exec)
{
	while (path && fd < DESCRIPTORS_MAX && fd >= descriptors->all.count)
		vector_push(&descriptors->all, (struct descriptor){});
	if (fd >= descriptors->all.count) {
		free(path);
		return;
	}
	free(descriptors->all.items[fd].path);
	descriptors->all.items[fd] = (struct descriptor){ path, closes_on_exec };
}

static void duplicate(struct descriptors *descriptors, uint64_t from, uint64_t to,
		      bool closes_on_exec)
{
	const char *path = descriptors_path(descriptors, from);

	set(descriptors, to, path ? xstrdup(path) : NULL, closes_on_exec);
}

static bool asks_close_on_exec(const struct syscall_call *call)
{
	const struct syscall_signature *signature = call->syscall->signature;
	int flags = max(syscall_find_kind(signature, KIND_OPEN),
			syscall_find_kind(signature, KIND_DESCRIPTOR));

	return flags >= 0 && call->values[flags] & SYSCALL_O_CLOEXEC;
}

static char *opened_path(const struct descriptors *descriptors, const struct syscall_call *call)
{
	const struct syscall_signature *signature = call->syscall->signature;
	int index = syscall_find_kind(signature, KIND_PATH);
	struct syscall_copy copy;

	if (index < 0 || !syscall_first_copy(call, (size_t)index, &copy) || copy.is_cut)
		return NULL;
	if (bytes_start_with(copy.bytes, "/") || signature->parameters[0].kind != KIND_DIRECTORY ||
	    (int64_t)call->values[0] == SYSCALL_AT_FDCWD)
		return bytes_to_string(copy.bytes);

	const char *folder = descriptors_path(descriptors, call->values[0]);

	if (!folder || strlen(folder) >= PATH_MAX)
		return NULL;
	return xasprintf("%s%s%.*s", folder,
			 bytes_end_with(bytes_of_string(folder), "/") ? "" : "/",
			 BYTES_ARG(copy.bytes));
}

static void apply_fcntl(struct descriptors *descriptors, const struct syscall_call *call)
{
	uint64_t fd = call->values[0], command = call->values[1];

	if (command == F_DUPFD || command == F_DUPFD_CLOEXEC)
		duplicate(descriptors, fd, (uint64_t)call->result, command == F_DUPFD_CLOEXEC);
	else if (command == F_SETFD && fd < descriptors->all.count)
		descriptors->all.items[fd].closes_on_exec = call->values[2] & FD_CLOEXEC;
}

static void close_some(struct descriptors *descriptors, const struct syscall_call *call)
{
	for (uint64_t fd = 0; fd < descriptors->all.count; fd++) {
		struct descriptor *each = &descriptors->all.items[fd];
		bool is_exec = call->syscall->effect == EFFECT_EXEC;

		if (is_exec ? !each->closes_on_exec : fd < call->values[0] || fd > call->values[1])
			continue;
		if (!is_exec && call->values[2] & CLOSE_RANGE_CLOEXEC)
			each->closes_on_exec = true;
		else
			free(TAKE(each->path));
	}
}

static void apply_new(struct descriptors *descriptors, const struct syscall_call *call)
{
	const struct syscall_signature *signature = call->syscall->signature;
	int index = syscall_find_kind(signature, KIND_PAIR);
	int32_t pair[2];

	if (signature->result == KIND_FD)
		set(descriptors, (uint64_t)call->result, opened_path(descriptors, call),
		    asks_close_on_exec(call));
	else if (index >= 0 && syscall_pair(call, (size_t)index, pair))
		for (size_t i = 0; i < 2; i++)
			set(descriptors, (uint64_t)pair[i], NULL, false);
}

void descriptors_apply(struct descriptors *descriptors, const struct syscall_call *call)
{
	enum syscall_effect effect = call->syscall->effect;

	/* Even a close() that fails has let go of the descriptor. */
	if (!call->has_entry || (syscall_errno(call) && effect != EFFECT_CLOSE))
		return;
	switch (effect) {
	case EFFECT_CLOSE: set(descriptors, call->values[0], NULL, false); break;
	case EFFECT_CLOSE_RANGE:
	case EFFECT_EXEC: close_some(descriptors, call); break;
	case EFFECT_DUP:
		duplicate(descriptors, call->values[0], (uint64_t)call->result,
			  asks_close_on_exec(call));
		break;
	case EFFECT_FCNTL: apply_fcntl(descriptors, call); break;
	case EFFECT_NONE: apply_new(descriptors, call); break;
	}
}
