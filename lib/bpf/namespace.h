/* The PID namespace of the tracer, as a BPF program is told it. */
#pragma once

#include <linux/types.h>

/* Zeroes stand for the initial one, in which every process has a number. */
struct pid_namespace {
	__u64 device, inode;
};
