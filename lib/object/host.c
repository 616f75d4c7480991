/* What the machine that we run on can supply. */
#include "lib/object/host.h"

#include <errno.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

#include "lib/base/file.h"

bool host_runs_kernel_of(const struct machine *machine)
{
	struct utsname host;

	return !uname(&host) && machine->release && !strcmp(machine->release, host.release) &&
	       machine->arch_name && !strcmp(machine->arch_name, host.machine);
}

const struct arch *host_arch(void)
{
	struct utsname host;

	return uname(&host) ? NULL : arch_by_name(host.machine);
}

bool host_is(const struct machine *machine)
{
	struct utsname host;

	return host_runs_kernel_of(machine) && machine->hostname && !uname(&host) &&
	       !strcmp(machine->hostname, host.nodename);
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

struct build_id host_kernel_build_id(void)
{
	AUTO_BUFFER struct buffer notes = {};

	error_free(file_read("/sys/kernel/notes", &notes));
	return elf_notes_build_id(buffer_view(&notes));
}

struct elf_file *host_vdso(void)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!header) {
		errno = ENOENT;
		return NULL;
	}

	/* The section headers come last. */
	size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;

	return elf_file_adopt("[vdso]", memcpy(xmalloc(size), header, size), size);
}
