/*
 * The names of flags, constants and errors. Those taken from this machine's headers have the same
 * value on every architecture that we know.
 */
#include "lib/syscalls/constants.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct constant {
	const char *name;
	uint32_t value;
};

/* A value is one of `choices` in the bits of `mask`, and any of `flags` in the others. */
struct constant_set {
	uint32_t mask;
	const struct constant *choices, *flags; /* each ends with a row that has no name */
	const char *none; /* the name of 0, without a mask */
};

#define C(name)                         \
	{                               \
#name, (uint32_t)(name) \
	}
#define LIST(...) ((const struct constant[]){ __VA_ARGS__, {} })
#define ONE_OF(...)                           \
	{                                     \
		UINT32_MAX, LIST(__VA_ARGS__) \
	}
#define FLAGS(...)                         \
	{                                  \
		.flags = LIST(__VA_ARGS__) \
	}

static const struct constant signals[] = {
	C(SIGHUP),  C(SIGINT),	  C(SIGQUIT), C(SIGILL),  C(SIGTRAP),	C(SIGABRT), C(SIGBUS),
	C(SIGFPE),  C(SIGKILL),	  C(SIGUSR1), C(SIGSEGV), C(SIGUSR2),	C(SIGPIPE), C(SIGALRM),
	C(SIGTERM), C(SIGSTKFLT), C(SIGCHLD), C(SIGCONT), C(SIGSTOP),	C(SIGTSTP), C(SIGTTIN),
	C(SIGTTOU), C(SIGURG),	  C(SIGXCPU), C(SIGXFSZ), C(SIGVTALRM), C(SIGPROF), C(SIGWINCH),
	C(SIGIO),   C(SIGPWR),	  C(SIGSYS),  {},
};

static const struct constant socket_flags[] = { C(SOCK_CLOEXEC), C(SOCK_NONBLOCK), {} };

static const struct constant_set sets[KIND_COUNT] = {
	[KIND_ACCESS] = { .flags = LIST(C(R_OK), C(W_OK), C(X_OK)), .none = "F_OK" },
	[KIND_ADVICE] = ONE_OF(C(MADV_NORMAL), C(MADV_RANDOM), C(MADV_SEQUENTIAL), C(MADV_WILLNEED),
			       C(MADV_DONTNEED), C(MADV_FREE), C(MADV_REMOVE), C(MADV_DONTFORK),
			       C(MADV_DOFORK), C(MADV_MERGEABLE), C(MADV_UNMERGEABLE),
			       C(MADV_HUGEPAGE), C(MADV_NOHUGEPAGE), C(MADV_DONTDUMP),
			       C(MADV_DODUMP), C(MADV_WIPEONFORK), C(MADV_COLD), C(MADV_PAGEOUT)),
	[KIND_AT] = FLAGS(C(AT_SYMLINK_NOFOLLOW), C(AT_SYMLINK_FOLLOW), C(AT_NO_AUTOMOUNT),
			  C(AT_EMPTY_PATH), C(AT_STATX_FORCE_SYNC), C(AT_STATX_DONT_SYNC),
			  C(AT_RECURSIVE)),
	[KIND_AT_ACCESS] = FLAGS(C(AT_SYMLINK_NOFOLLOW), C(AT_EACCESS), C(AT_EMPTY_PATH)),
	[KIND_AT_UNLINK] = FLAGS(C(AT_REMOVEDIR)),
	[KIND_CLOCK] = ONE_OF(C(CLOCK_REALTIME), C(CLOCK_MONOTONIC), C(CLOCK_PROCESS_CPUTIME_ID),
			      C(CLOCK_THREAD_CPUTIME_ID), C(CLOCK_MONOTONIC_RAW),
			      C(CLOCK_REALTIME_COARSE), C(CLOCK_MONOTONIC_COARSE),
			      C(CLOCK_BOOTTIME), C(CLOCK_TAI)),
	[KIND_CLONE] = { CSIGNAL, signals,
			 LIST(C(CLONE_VM), C(CLONE_FS), C(CLONE_FILES), C(CLONE_SIGHAND),
			      C(CLONE_PIDFD), C(CLONE_PTRACE), C(CLONE_VFORK), C(CLONE_PARENT),
			      C(CLONE_THREAD), C(CLONE_NEWNS), C(CLONE_SYSVSEM), C(CLONE_SETTLS),
			      C(CLONE_PARENT_SETTID), C(CLONE_CHILD_CLEARTID), C(CLONE_UNTRACED),
			      C(CLONE_CHILD_SETTID), C(CLONE_NEWCGROUP), C(CLONE_NEWUTS),
			      C(CLONE_NEWIPC), C(CLONE_NEWUSER), C(CLONE_NEWPID), C(CLONE_NEWNET),
			      C(CLONE_IO)) },
	[KIND_DESCRIPTOR] = FLAGS(C(O_NONBLOCK), C(O_CLOEXEC)),
	[KIND_EPOLL] = ONE_OF(C(EPOLL_CTL_ADD), C(EPOLL_CTL_DEL), C(EPOLL_CTL_MOD)),
	[KIND_FAMILY] = ONE_OF(C(AF_UNSPEC), C(AF_UNIX), C(AF_INET), C(AF_INET6), C(AF_NETLINK),
			       C(AF_PACKET), C(AF_BLUETOOTH), C(AF_ALG), C(AF_VSOCK), C(AF_XDP)),
	[KIND_FCNTL] = ONE_OF(C(F_DUPFD), C(F_GETFD), C(F_SETFD), C(F_GETFL), C(F_SETFL),
			      { "F_GETLK", 5 }, { "F_SETLK", 6 }, { "F_SETLKW", 7 }, C(F_SETOWN),
			      C(F_GETOWN), C(F_OFD_GETLK), C(F_OFD_SETLK), C(F_OFD_SETLKW),
			      C(F_SETLEASE), C(F_GETLEASE), C(F_NOTIFY), C(F_DUPFD_CLOEXEC),
			      C(F_SETPIPE_SZ), C(F_GETPIPE_SZ), C(F_ADD_SEALS), C(F_GET_SEALS)),
	[KIND_FUTEX] = { 0x7f,
			 LIST(C(FUTEX_WAIT), C(FUTEX_WAKE), C(FUTEX_REQUEUE), C(FUTEX_CMP_REQUEUE),
			      C(FUTEX_WAKE_OP), C(FUTEX_LOCK_PI), C(FUTEX_UNLOCK_PI),
			      C(FUTEX_TRYLOCK_PI), C(FUTEX_WAIT_BITSET), C(FUTEX_WAKE_BITSET),
			      C(FUTEX_WAIT_REQUEUE_PI), C(FUTEX_CMP_REQUEUE_PI)),
			 LIST(C(FUTEX_PRIVATE_FLAG), C(FUTEX_CLOCK_REALTIME)) },
	[KIND_IOCTL] = ONE_OF(C(TCGETS), C(TCSETS), C(TCSETSW), C(TCSETSF), C(TIOCSCTTY),
			      C(TIOCGPGRP), C(TIOCSPGRP), C(TIOCGWINSZ), C(TIOCSWINSZ), C(FIONREAD),
			      C(FIONBIO), C(FIONCLEX), C(FIOCLEX), C(FIOASYNC)),
	[KIND_LOCK] = FLAGS(C(LOCK_SH), C(LOCK_EX), C(LOCK_UN), C(LOCK_NB)),
	[KIND_MAP] = { MAP_TYPE, LIST(C(MAP_SHARED), C(MAP_PRIVATE), C(MAP_SHARED_VALIDATE)),
		       LIST(C(MAP_FIXED), C(MAP_ANONYMOUS), C(MAP_GROWSDOWN), C(MAP_DENYWRITE),
			    C(MAP_LOCKED), C(MAP_NORESERVE), C(MAP_POPULATE), C(MAP_NONBLOCK),
			    C(MAP_STACK), C(MAP_HUGETLB), C(MAP_SYNC), C(MAP_FIXED_NOREPLACE)) },
	[KIND_MASK_HOW] = ONE_OF(C(SIG_BLOCK), C(SIG_UNBLOCK), C(SIG_SETMASK)),
	[KIND_MESSAGE] = FLAGS(C(MSG_OOB), C(MSG_PEEK), C(MSG_DONTROUTE), C(MSG_TRUNC),
			       C(MSG_DONTWAIT), C(MSG_EOR), C(MSG_WAITALL), C(MSG_CONFIRM),
			       C(MSG_ERRQUEUE), C(MSG_NOSIGNAL), C(MSG_MORE), C(MSG_WAITFORONE),
			       C(MSG_ZEROCOPY), C(MSG_FASTOPEN), C(MSG_CMSG_CLOEXEC)),
	[KIND_PROT] = { .flags = LIST(C(PROT_READ), C(PROT_WRITE), C(PROT_EXEC), C(PROT_GROWSDOWN),
				      C(PROT_GROWSUP)),
			.none = "PROT_NONE" },
	[KIND_RANDOM] = FLAGS(C(GRND_NONBLOCK), C(GRND_RANDOM), C(GRND_INSECURE)),
	[KIND_REMAP] = FLAGS(C(MREMAP_MAYMOVE), C(MREMAP_FIXED), C(MREMAP_DONTUNMAP)),
	[KIND_RENAME] = FLAGS(C(RENAME_NOREPLACE), C(RENAME_EXCHANGE), C(RENAME_WHITEOUT)),
	[KIND_RESOURCE] = ONE_OF(C(RLIMIT_CPU), C(RLIMIT_FSIZE), C(RLIMIT_DATA), C(RLIMIT_STACK),
				 C(RLIMIT_CORE), C(RLIMIT_RSS), C(RLIMIT_NPROC), C(RLIMIT_NOFILE),
				 C(RLIMIT_MEMLOCK), C(RLIMIT_AS), C(RLIMIT_LOCKS),
				 C(RLIMIT_SIGPENDING), C(RLIMIT_MSGQUEUE), C(RLIMIT_NICE),
				 C(RLIMIT_RTPRIO), C(RLIMIT_RTTIME)),
	[KIND_SHUTDOWN] = ONE_OF(C(SHUT_RD), C(SHUT_WR), C(SHUT_RDWR)),
	[KIND_SIGNAL] = { UINT32_MAX, signals },
	[KIND_SOCKET] = { 0xf, LIST(C(SOCK_STREAM), C(SOCK_DGRAM), C(SOCK_RAW), C(SOCK_SEQPACKET)),
			  socket_flags },
	[KIND_SOCKET_FLAGS] = { .flags = socket_flags },
	[KIND_WAIT] = FLAGS(C(WNOHANG), C(WSTOPPED), C(WEXITED), C(WCONTINUED), C(WNOWAIT),
			    C(__WNOTHREAD), C(__WALL), C(__WCLONE)),
	[KIND_WHENCE] = ONE_OF(C(SEEK_SET), C(SEEK_CUR), C(SEEK_END), C(SEEK_DATA), C(SEEK_HOLE)),
};

static void put_number(struct buffer *out, uint32_t value)
{
	if (value < 256) {
		buffer_put_decimal(out, value, 0);
	} else {
		buffer_put_string(out, "0x");
		buffer_put_hex(out, value, 0);
	}
}

static void put_set(struct buffer *out, const struct constant_set *set, uint32_t value)
{
	const struct constant *choice = set->choices;
	uint32_t chosen = value & set->mask, rest = value & ~set->mask;
	size_t start = out->size;

	while (choice && choice->name && choice->value != chosen)
		choice++;
	if (choice && choice->name)
		buffer_put_string(out, choice->name);
	else if (chosen)
		put_number(out, chosen);
	for (const struct constant *flag = set->flags; rest && flag && flag->name; flag++) {
		if ((rest & flag->value) != flag->value)
			continue;
		buffer_fill(out, '|', out->size > start);
		buffer_put_string(out, flag->name);
		rest &= ~flag->value;
	}
	if (rest)
		buffer_printf(out, "%s0x%x", out->size > start ? "|" : "", rest);
	if (out->size == start)
		buffer_put_string(out, set->none ?: "0");
}

static void put_open_flags(struct buffer *out, uint32_t value, const struct arch_syscalls *abi)
{
	const uint32_t temporary = 020000000;
	/* A flag of two bits comes before the flag that is one of them. */
	const struct constant_set set = {
		O_ACCMODE,
		LIST(C(O_RDONLY), C(O_WRONLY), C(O_RDWR)),
		LIST(C(O_CREAT), C(O_EXCL), C(O_NOCTTY), C(O_TRUNC), C(O_APPEND), C(O_NONBLOCK),
		     C(O_SYNC), C(O_DSYNC), { "O_DIRECT", abi->o_direct },
		     { "O_LARGEFILE", abi->o_largefile }, { "O_NOFOLLOW", abi->o_nofollow },
		     C(O_NOATIME), C(O_CLOEXEC), C(O_PATH),
		     { "O_TMPFILE", temporary | abi->o_directory },
		     { "O_DIRECTORY", abi->o_directory }, C(O_ASYNC)),
	};

	put_set(out, &set, value);
}

void constants_put(struct buffer *out, enum syscall_kind kind, uint32_t value,
		   const struct arch *arch)
{
	if (kind == KIND_OPEN)
		put_open_flags(out, value, arch->syscalls);
	else
		put_set(out, &sets[kind], value);
}

void constants_put_errno(struct buffer *out, int code)
{
	/* The kernel's own, which programs are not meant to see. */
	static const struct constant internal[] = {
		{ "ERESTARTSYS", 512 }, { "ERESTARTNOINTR", 513 },	  { "ERESTARTNOHAND", 514 },
		{ "ENOIOCTLCMD", 515 }, { "ERESTART_RESTARTBLOCK", 516 }, { "ENOTSUPP", 524 },
	};
	const char *name = strerrorname_np(code);

	for (size_t i = 0; !name && i < ARRAY_SIZE(internal); i++)
		name = internal[i].value == (uint32_t)code ? internal[i].name : NULL;
	if (name)
		buffer_put_string(out, name);
	else
		buffer_printf(out, "E%d", code);
}
