/* Stands in for the tracer of system calls. None can be created, so nothing else is reached. */
#include "lib/syscalls/tracer.h"

struct error *syscall_tracer_create(struct syscall_tracer **tracer, const struct arch *arch,
				    const struct syscall_selection *selection,
				    const struct target *target, size_t buffer_size)
{
	return error_new("--syscalls needs libbpf and clang, and this build lacked them; "
			 "-e 'raw_syscalls:*' gives calls without their strings");
}

void syscall_tracer_destroy(struct syscall_tracer *tracer)
{
}

struct error *syscall_tracer_hide(struct syscall_tracer *tracer, const struct number_list *pids)
{
	abort();
}

struct counter_request syscall_tracer_request(enum syscall_side side)
{
	abort();
}

struct error *syscall_tracer_connect(struct syscall_tracer *tracer, enum syscall_side side,
				     struct event *event, const struct counter *counter)
{
	abort();
}

struct error *syscall_tracer_attach(struct syscall_tracer *tracer, const struct target *target)
{
	abort();
}

uint64_t syscall_tracer_detach(struct syscall_tracer *tracer)
{
	abort();
}
