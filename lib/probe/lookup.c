/* Which file a bare name stands for. */
#include "lib/probe/lookup.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/file.h"
#include "lib/binary/elf_file.h"

static char *find_program(const char *name)
{
	AUTO_FREE char *folders = xstrdup(getenv("PATH") ?: "");
	char *found = strchr(name, '/') ? realpath(name, NULL) : NULL;

	for (char *rest = folders, *folder;
	     !found && !strchr(name, '/') && (folder = strsep(&rest, ":"));) {
		AUTO_FREE char *path = xasprintf("%s/%s", *folder ? folder : ".", name);

		found = realpath(path, NULL);
	}
	return found;
}

/* The file of "libz.so.1" is mapped under its real name, such as libz.so.1.2.13. */
static char *find_loaded(const char *name, int pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/maps", pid);
	AUTO_BUFFER struct buffer maps = {};
	size_t size = strlen(name);

	error_free(file_read(path, &maps));
	for (char *rest = buffer_string(&maps), *line; (line = strsep(&rest, "\n"));) {
		const char *file = strchr(line, '/'), *base = file ? basename(file) : "";

		if (file && !strncmp(base, name, size) && (!base[size] || base[size] == '.'))
			return xstrdup(file);
	}
	return NULL;
}

static void read_output(char *const arguments[], struct buffer *output)
{
	posix_spawn_file_actions_t actions;
	int ends[2];
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);

	bool failed = posix_spawn(&child, arguments[0], &actions, NULL, arguments, environ);

	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	error_free(file_read_fd(ends[0], output));
	close(ends[0]);
	if (!failed)
		waitpid(child, NULL, 0);
}

/*
 * Only the program's dynamic linker knows all of its rules: run paths, its cache, and folders for
 * the processor. With --list it runs none of the program, and writes "\tNAME => PATH (ADDRESS)".
 */
static char *ask_linker(const char *name, const char *command)
{
	AUTO_FREE char *program = find_program(command), *mark = xasprintf("\t%s => /", name);
	struct elf_file *file = program ? elf_file_open(program) : NULL;
	AUTO_BUFFER struct buffer list = {};
	GElf_Phdr segment;

	if (file && elf_file_segment(file, PT_INTERP, &segment)) {
		AUTO_FREE char *linker =
			bytes_to_string(bytes_until_nul(elf_file_loaded_at(file, segment.p_vaddr)));

		read_output((char *[]){ linker, "--list", program, NULL }, &list);
		if (!strstr(buffer_string(&list), mark))
			read_output((char *[]){ linker, "--list", "--preload", (char *)name,
						program, NULL },
				    &list);
	}
	elf_file_close(file);

	char *path = strstr(buffer_string(&list), mark), *end = path ? strstr(path, " (0x") : NULL;

	if (!end)
		return NULL;
	*end = '\0';
	return realpath(path + strlen(mark) - 1, NULL);
}

char *lookup_file(const char *name, const struct library_user *user)
{
	/* The links under /proc/PID lead into other mount namespaces, and realpath() would not. */
	char *found = strncmp(name, "/proc/", 6) ? realpath(name, NULL) : xstrdup(name);

	if (found || strchr(name, '/'))
		return found;
	found = find_program(name);
	if (!found && user->pid)
		found = find_loaded(name, user->pid);
	if (!found && user->command)
		found = ask_linker(name, user->command);
	found = found ?: ask_linker(name, "/proc/self/exe");
	errno = ENOENT;
	return found;
}
