/* For BPF programs: process IDs as the tracer sees them. */
#pragma once

#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "lib/bpf/namespace.h"

/* Unless the tracer is in the initial namespace, this is 0 for a process in any but its own. */
static __always_inline __u32 current_pid(const volatile struct pid_namespace *tracer)
{
	struct bpf_pidns_info ids = {};

	if (!tracer->inode)
		return bpf_get_current_pid_tgid() >> 32;
	bpf_get_ns_current_pid_tgid(tracer->device, tracer->inode, &ids, sizeof(ids));
	return ids.tgid;
}
