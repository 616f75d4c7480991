/*
 * Makes known system calls. Link it statically, so that there are few others.
 *
 * usage: calls [files | sockets | cold | signal | threads | unknown | many COUNT | forever]
 */
#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGES __attribute__((aligned(1 << 16)))

static int files(void)
{
	char text[64];
	int failed = mkdir("folder", 0750), folder = open("folder", O_RDONLY | O_DIRECTORY);
	int fd = openat(folder, "a \"b\"\n", O_RDWR | O_CREAT | O_CLOEXEC, 0640), ends[2];

	failed |= write(fd, "0123456789012345678901234567890123456789", 40) != 40;
	failed |= pread(dup2(fd, 9), text, 4, 0x100000001) != 0;
	failed |= pread(9, text, 4, 3) != 4;
	failed |= renameat(folder, "a \"b\"\n", AT_FDCWD, "moved");
	failed |= symlink("moved", "link") || readlink("link", text, sizeof(text)) != 5;
	failed |= close(fd) || close(folder) || pipe(ends) || write(ends[1], "x", 1) != 1;
	failed |= open("missing", O_RDONLY) >= 0;
	return failed || unlink("moved") || unlink("link") || rmdir("folder");
}

/* It talks only to itself. */
static int sockets(void)
{
	struct sockaddr_un local = { AF_UNIX, "socket" };
	struct sockaddr_in loopback = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	socklen_t size = sizeof(loopback);
	int server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	int udp = socket(AF_INET, SOCK_DGRAM, 0);

	return bind(server, (void *)&local, sizeof(local)) || listen(server, 1) ||
	       connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&local, sizeof(local)) ||
	       bind(udp, (void *)&loopback, size) || getsockname(udp, (void *)&loopback, &size);
}

/* Each string is on a page that nothing has touched before the call. */
static int cold(void)
{
	static const char path[1 << 16] PAGES = "/cold/path";
	static const char program[1 << 16] PAGES = "./calls";
	static const char word[1 << 16] PAGES = "nothing";
	int status = access(path, F_OK);

	if (!fork()) {
		execv(program, (char *[]){ "calls", (char *)word, NULL });
		_exit(1);
	}
	return wait(&status) < 0 || status;
}

static void on_alarm(int number)
{
}

static int interrupted(void)
{
	int ends[2];
	char byte;

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 50000 }, { 0, 50000 } }, NULL);
	return pipe(ends) || read(ends[0], &byte, 1) >= 0;
}

static void *exec_again(void *unused)
{
	execl("./calls", "calls", "nothing", NULL);
	abort();
}

static int threads(void)
{
	pthread_t thread;

	return pthread_create(&thread, NULL, exec_again, NULL) || pause();
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "files";

	if (!strcmp(mode, "many"))
		for (long left = strtol(argv[2], NULL, 0); left > 0; left--)
			syscall(SYS_getppid);
	while (!strcmp(mode, "forever"))
		usleep(getppid() ? 2000 : 1000);
	if (!strcmp(mode, "unknown"))
		return syscall(999, 1, 2, 3, 4, 5, 6) != -1;
	return !strcmp(mode, "files")	? files() :
	       !strcmp(mode, "sockets") ? sockets() :
	       !strcmp(mode, "cold")	? cold() :
	       !strcmp(mode, "signal")	? interrupted() :
	       !strcmp(mode, "threads") ? threads() :
					  0;
}
