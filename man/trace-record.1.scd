trace-record(1)

# NAME

trace-record - record a command, running processes or the whole system

# SYNOPSIS

*trace-record* [_OPTION_...] *--* _COMMAND_ [_ARGUMENT_...]++
*trace-record* [_OPTION_...] *-p* _PIDS_ | *-a* [*--* _COMMAND_...]

# DESCRIPTION

Writes a stream of samples, tracepoints, system calls or hardware trace, with
the threads, mappings, build IDs and host facts that later stages need. Threads
and processes that the target starts are recorded too. Times are on
CLOCK_MONOTONIC, unless there is a hardware trace.

Recording ends when the command does, or else the last of _PIDS_; after *--for*;
or on SIGINT, SIGTERM or SIGHUP. Each gives a whole stream. A command that is
still running then gets SIGTERM, and is waited for. A third signal ends
trace-record at once, with a cut stream.

When standard output carries the stream, the command's goes to standard error.

If the reader is too slow, the kernel drops events and the stream counts them.
Memory stays within three times the size of the rings, and nothing is written to
a temporary file.

# OPTIONS

*-e*, *--event* _EVENT_[,...]
	What to record; see *EVENTS*. The default is *cycles*, or *cpu-clock*
	without a hardware PMU. *--syscalls* alone records no samples.

*--filter* _FILTER_
	For the *-e* before it. A tracepoint takes the kernel's expressions, such
	as _count > 100_. A hardware trace takes address filters, such as
	_filter main @ ./app_; *trace-filter*(1) has their syntax.

*-F*, *--freq* _HZ_++
*-c*, *--count* _N_
	Sample so often each second (4000), or once in _N_ events. A tracepoint
	is recorded every time, unless *-c* is given.

*-g*, *--call-chains*++
*--call-graph* *fp*|*dwarf*[,_SIZE_]
	Record stacks by frame pointer, or dump the registers and _SIZE_ bytes of
	stack (8192; at most 65528) for *trace-unwind*(1).

*--switch-events*
	Record context switches, for *trace-span*(1).

*--syscalls*[=_LIST_]
	Record system calls; see *SYSTEM CALLS*.

*--buffer-bytes* _N_
	How much of each buffer *--syscalls* copies (32; at most 4096).

*--filter-pids* _PIDS_
	Leave out the system calls of these processes, such as the terminal or
	the sshd that shows the output.

*-p*, *--pid* _PIDS_++
*-a*, *--all-cpus*
	Record running processes, or the whole system. A command then only says
	for how long.

*--for* _TIME_
	Stop after 30s, 500ms, 2m...

*-m*, *--mmap-pages* _SIZE_++
*--aux-pages* _SIZE_
	Each CPU's ring for records and for hardware trace, in pages or as 512K,
	16M... The first is 2M, or for dumps and raw data up to 32M within 64M for
	all CPUs; the second is 4M. They shrink to what may be locked in memory.

*--list*
	Print the events, PMUs, terms, sinks and tracepoints of this machine.

*--dry-run*
	Print each event's perf_event_attr and resolved filter, and run nothing.

*tracepipe*(7) has the options that all commands share.

# EVENTS

_NAME_[:_MODIFIERS_]
	A software, hardware or cache event, one that a PMU names in sysfs, or
	*r* and a hexadecimal code. Where cores differ, a hardware event becomes
	one event for each kind.

_SYSTEM_:_NAME_
	Tracepoints; both parts may be globs. tracefs must be mounted.

_PMU_/_TERMS_/[_MODIFIERS_]
	Terms are _TERM_[=_N_] from the PMU's _format_ folder, a name from its
	_events_ folder, *@*_SINK_ from its _sinks_ folder, *config*, *config1*,
	*config2*, *period*, *freq* and *name*.

The modifiers are *u*, *k* and *h* for user, kernel and hypervisor code, *G* and
*H* for guest and host, *I* for not idle, and *p* for precision. An event with
none of the first three becomes *:u* if we may not see the kernel.

The hardware traces are *intel_pt//*, *arm_spe//* and *cs_etm//*, one at a time,
for *trace-decode-aux*(1). They turn on timestamps and *--switch-events*.

# SYSTEM CALLS

A BPF program writes the events *raw_syscalls:sys_enter* and *sys_exit*, for
*trace-syscalls*(1), which also describes _LIST_. With *-g* or *--call-graph*,
entries have stacks. It copies paths, up to 128 strings or 16 KiB of argv, socket
addresses and the start of buffers. What was not in memory at the entry is copied
at the exit.

Calls and processes are chosen in the kernel. trace-record leaves out itself and
every process downstream of its pipe. Inside a PID namespace it traces that
namespace's processes, by their numbers there.

It needs CAP_BPF and CAP_PERFMON, and a build with libbpf and clang.

# EXIT STATUS

1 if the command failed by itself, or if *--strict* is given and events were
lost or a CPU was missed. Unlike with other commands, the stream is then still
whole and *-o* keeps it; the stream says what happened. 2 if recording could not
start or its output could not be written. A refusal by the kernel names the
setting or capability that it takes.

# ENVIRONMENT

*SYSFS_PATH*
	Where to look for PMUs, in place of _/sys_.

*TRACEPIPE_BPF_LOG*
	If set, libbpf and the verifier explain themselves on standard error.

# LIMITS

It needs Linux 5.7 or later, and is tested on x86-64. Before Linux 6.0, losses
just before the end are not counted.

Hardware events and traces have not run on real hardware. Their attrs and filters
are tested against a made-up sysfs, and the AUX ring against a simulated one.

With *-a* or *--syscalls*, a CPU that comes online during the recording is not
traced, and the stream says so. Other recordings follow their threads there.

With *-p*, a thread that starts while the events are being opened can be missed.
BPF programs that were loaded before the recording have no mapping of their own.

There are no event groups, branch stacks, breakpoints or snapshots.

# EXAMPLES

A profile, with no stack dump on disk:

```
trace-record --call-graph dwarf -- ls -R /usr/share | trace-unwind |
	trace-symbolize | trace-cat -z -o ls.trace
```

The files that a command opens, as root:

```
trace-record --syscalls=openat -- date | trace-syscalls
```

# SEE ALSO

*tracepipe*(7), *trace-syscalls*(1), *trace-probe*(1), *trace-info*(1),
*perf_event_open*(2)
