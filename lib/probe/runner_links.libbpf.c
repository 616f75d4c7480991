/* Uprobes as BPF links, which Debian 12's headers and libbpf do not know. */
#include "lib/probe/runner_links.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/file.h"

#define THREADS_MAX 128

int uprobe_link_open(int program, const struct uprobe_link *link)
{
	/* The member `link_create` of union bpf_attr. Its padding must be zero too. */
	struct {
		uint32_t program, target, attach_type, flags;
		uint64_t path, offsets, semaphores, cookies;
		uint32_t count, is_return;
		int32_t pid, padding;
	} request = {
		.program = (uint32_t)program,
		.attach_type = UPROBE_LINK_TYPE,
		.path = (uintptr_t)link->path,
		.offsets = (uintptr_t)&link->offset,
		.semaphores = (uintptr_t)&link->semaphore,
		.cookies = (uintptr_t)&link->cookie,
		.count = 1,
		.is_return = link->is_return,
		.pid = link->pid,
	};

	return (int)syscall(SYS_bpf, BPF_LINK_CREATE, &request, sizeof(request));
}

static int refusal_of(int program, int pid)
{
	AUTO_CLOSE int fd = uprobe_link_open(program, &(struct uprobe_link){ "/", .pid = pid });

	return fd < 0 ? errno : 0;
}

/*
 * A kernel that has them gets as far as refusing a folder. The change that made them follow all
 * threads also refuses a negative process before that.
 */
bool uprobe_links_work(void)
{
	const struct bpf_insn returns_zero[] = { { BPF_ALU64 | BPF_MOV | BPF_K },
						 { BPF_JMP | BPF_EXIT } };
	LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = UPROBE_LINK_TYPE);
	AUTO_CLOSE int program = bpf_prog_load(BPF_PROG_TYPE_KPROBE, NULL, "Dual MIT/GPL",
					       returns_zero, ARRAY_SIZE(returns_zero), &options);

	return program >= 0 && refusal_of(program, 0) == EBADF && refusal_of(program, -1) == EINVAL;
}

struct closing {
	const struct number_list *fds;
	size_t next;
};

static void *close_some(void *context)
{
	struct closing *closing = context;

	for (size_t i;
	     (i = __atomic_fetch_add(&closing->next, 1, __ATOMIC_RELAXED)) < closing->fds->count;)
		close(closing->fds->items[i]);
	return NULL;
}

void uprobe_links_close(struct number_list *fds)
{
	struct closing closing = { fds };
	pthread_t threads[THREADS_MAX];
	size_t started = 0;

	while (started + 1 < min(fds->count, THREADS_MAX) &&
	       !pthread_create(&threads[started], NULL, close_some, &closing))
		started++;
	close_some(&closing);
	while (started)
		pthread_join(threads[--started], NULL);
	number_list_deinit(fds);
}
