/*
 * Uprobes as BPF links of their own. The kernel takes about 70 ms to remove one that is a perf
 * event, and does so one at a time. These can all be removed in that time together.
 */
#pragma once

#include "lib/record/sysfs.h"

#define UPROBE_LINK_TYPE 48 /* BPF_TRACE_UPROBE_MULTI, which a program must be loaded for */

struct uprobe_link {
	const char *path;
	uint64_t offset, semaphore, cookie;
	bool is_return;
	int pid; /* 0 for every process */
};

/* Whether the kernel has them, and follows all threads of a process: Linux 6.10 does. */
bool uprobe_links_work(void);

/* A descriptor, or -1 and errno. */
int uprobe_link_open(int program, const struct uprobe_link *link);

/* Closes the descriptors side by side, and empties the list. */
void uprobe_links_close(struct number_list *fds);
