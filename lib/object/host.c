/* Whether the machine that we run on is the one that was recorded. */
#include "lib/object/host.h"

#include <sys/utsname.h>

#include "lib/base/file.h"

struct origin host_origin(const struct machine *machine)
{
	struct origin origin = { .release = machine->release,
				 .is_guest = machine->host,
				 .hypervisor = machine->pid };
	struct utsname host;

	origin.has_our_kernel = !uname(&host) && machine->release &&
				!strcmp(machine->release, host.release) && machine->arch_name &&
				!strcmp(machine->arch_name, host.machine);
	origin.is_here = origin.has_our_kernel && machine->hostname &&
			 !strcmp(machine->hostname, host.nodename);
	origin.is_elsewhere = machine->hostname && !origin.is_here;
	return origin;
}

const struct arch *host_arch(void)
{
	struct utsname host;

	return uname(&host) ? NULL : arch_by_name(host.machine);
}

int32_t host_innermost_pid(int32_t pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/status", pid);
	AUTO_BUFFER struct buffer status = {};

	error_free(file_read(path, &status));

	char *line = strstr(buffer_string(&status), "\nNSpid:\t");

	if (!line)
		return pid;
	line[1 + strcspn(line + 1, "\n")] = '\0';
	return (int32_t)strtol(strrchr(line, '\t'), NULL, 10);
}
