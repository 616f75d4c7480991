/* Prints the name and the number of entries of each BPF hash map that a process has open. */
#include <bpf/bpf.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/record/sysfs.h"

static void print_map(int fd)
{
	struct bpf_map_info info = {};
	uint32_t size = sizeof(info);
	char target[64] = "";
	AUTO_FREE char *link = xasprintf("/proc/self/fd/%d", fd);

	if (readlink(link, target, sizeof(target) - 1) < 0 || !strstr(target, "bpf-map") ||
	    bpf_obj_get_info_by_fd(fd, &info, &size) || info.type != BPF_MAP_TYPE_HASH)
		return;

	AUTO_FREE void *key = xmalloc(info.key_size);
	size_t count = 0;

	while (!bpf_map_get_next_key(fd, count ? key : NULL, key))
		count++;
	printf("%s %zu\n", info.name, count);
}

int main(int argc, char **argv)
{
	int pid = argc == 2 ? (int)strtol(argv[1], NULL, 10) : 0;
	int process = (int)syscall(SYS_pidfd_open, pid, 0);

	if (process < 0) {
		fputs("usage: count-map-entries PID\n", stderr);
		return EXIT_FAILURE;
	}

	AUTO_NUMBERS struct number_list fds = folder_numbers("/proc/%d/fd", pid);

	vector_for_each(theirs, &fds) {
		int fd = (int)syscall(SYS_pidfd_getfd, process, *theirs, 0);

		if (fd >= 0) {
			print_map(fd);
			close(fd);
		}
	}
	return EXIT_SUCCESS;
}
