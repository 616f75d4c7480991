trace-syscalls(1)

# NAME

trace-syscalls - print or sum up system calls

# SYNOPSIS

*trace-syscalls* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Reads what *trace-record --syscalls* writes, or a recording of the
*raw_syscalls* or *syscalls* tracepoints. It prints each call when it ends, with
the time of its entry, its duration, the thread, the arguments and the result:

```
4674.669684 (   0.008 ms) cat/43 openat(dfd: AT_FDCWD, filename: "a", flags: O_RDONLY) = 3
4674.669701 (   0.003 ms) cat/43 read(fd: 3<a>, buf: "hi\\n", count: 4096) = 3
```

Arguments have the names that the kernel's tracepoints give them. A string that
was not recorded is an address, and one that was cut has _..._ after it. A
descriptor shows the path that it was opened with, if the recording has that
call and *close*(2).

_= -1 ENOENT (...)_
	The call failed.

_= ? ERESTARTSYS (interrupted)_
	A signal interrupted it. It is then restarted or fails with EINTR.

_= ? (unfinished)_
	Its thread or the recording ended first, or events were lost meanwhile.

_NAME(...)_
	Its entry is not in the recording.

*syscall_*_N_
	The table has no name for that number.

The recording's architecture picks the table: x86-64, i386, arm64, 32-bit Arm or
s390x. The tables reach to call 472, *fchroot*.

# OPTIONS

*-e*, *--event* _LIST_
	Only these calls: names, globs and classes, with commas. A *!* excludes
	all that follow it. The classes are *%file*, *%desc*, *%network*,
	*%process*, *%signal*, *%memory*, *%ipc*, *%clock*, *%creds* and *%stat*.

*--duration* _TIME_
	Only calls that took at least this long. A bare number is milliseconds.

*--failure*
	Only calls that failed or were interrupted.

*-s*, *--summary*
	A row for each name, longest total first: *count*, *errors*, and the
	*total*, *min*, *mean*, *p50*, *p90*, *p99* and *max* of the durations.
	Percentiles are within 1%. A cut input gives no summary.

*--json*
	JSON Lines, with times in nanoseconds. A call has *name*, *pid*, *tid*,
	*comm*, *time*, *duration*, *args* and *ret*, less what is unknown. A
	failure's *ret* is negative, and *errno* names it. *args* is an object in
	which counts and descriptors are numbers, and flags and addresses are
	strings. *paths* has the paths of descriptors, and *cut* lists the
	arguments that are not whole. Bytes that are not UTF-8 become U+FFFD.

*tracepipe*(7) has the options and exit statuses that all commands share.

# LIMITS

Structures such as _stat_, _iovec_, _msghdr_ and _open_how_ are shown as
addresses.

In perf's recordings, a process counts as 32-bit if all its mappings lie below
4 GiB. The x32 ABI, and _int 0x80_ in a 64-bit program, are not recognized.

Paths are not followed between processes that share descriptors through
CLONE_FILES, or through io_uring.

# EXAMPLES

As root:

```
trace-record --syscalls -- ls / | trace-syscalls -e %file --failure
trace-record --syscalls -- ls / | trace-syscalls -s
```

# SEE ALSO

*tracepipe*(7), *trace-record*(1), *strace*(1), *syscalls*(2)
