trace-record(1)

# NAME

trace-record - record a command, running processes or the whole system

# SYNOPSIS

*trace-record* [_OPTION_...] *--* _COMMAND_ [_ARGUMENT_...]++
*trace-record* [_OPTION_...] *-p* _PIDS_ | *-G* _CGROUP_ | *-a* [*--* _COMMAND_...]

# DESCRIPTION

Writes a stream of samples, tracepoints, system calls or hardware trace, with
the threads, mappings, build IDs and host facts that later stages need. Threads
and processes that the target starts are recorded too. Times are on
CLOCK_MONOTONIC, unless there is a hardware trace, and the stream ties them to
the time of day.

Recording ends when the command does. Without a command, it ends with the last of
_PIDS_, or when _CGROUP_ is removed. *--for*, SIGINT, SIGTERM and SIGHUP end it
earlier. The stream is whole in each case. A command that is still running gets
SIGTERM, and is waited for. A third signal ends trace-record at once, with a cut
stream.

When standard output carries the stream, the command's goes to standard error.

If the reader is too slow, the kernel drops events and the stream counts them.
Memory stays within three times the size of the rings, and nothing is written to
a temporary file.

# OPTIONS

*-e*, *--event* _EVENT_[,...]
	What to record; see *EVENTS*. The default is *cycles*, or *cpu-clock*
	without a hardware PMU. *--syscalls* or *--probe* alone records no samples.

*--filter* _FILTER_
	For the *-e* before it. A tracepoint takes the kernel's expressions, such
	as _count > 100_. A hardware trace takes address filters, such as
	_filter main @ ./app_; *trace-filter*(1) has their syntax.
	Intel PT takes *filter* and *tracestop*. CoreSight takes either *filter*, or
	*start* and *stop*, which have no size.

*-F*, *--freq* _HZ_++
*-c*, *--count* _N_
	Sample so often each second (4000), or once in _N_ events. A tracepoint
	is recorded every time, unless *-c* is given.

*-g*, *--call-chains*++
*--call-graph* *fp*|*dwarf*[,_SIZE_]
	Record stacks by frame pointer, or dump the registers and _SIZE_ bytes of
	stack (8192; at most 65528) for *trace-unwind*(1).

*--call-graph* *bpf*[,_SIZE_]
	Unwind in the kernel, to 2048 frames, and add Python's functions. A sample
	that it cannot unwind gets a dump as with *dwarf*, so *trace-unwind*(1) still
	comes next. So do system calls and the hits of probes. It needs Linux 6.1,
	CAP_BPF and CAP_PERFMON; *--dry-run* says why it would not work. See
	*tracepipe-bpf*(7).

*-d*, *--data*
	Record the address that each sample accessed, where its event has one, and
	the mappings of data. Page faults and precise memory events do.

*-b*, *--branch-any*++
*-j*, *--branch-filter* _KIND_[,...]
	Record the last branches before each sample, which needs a hardware event.
	The kinds are *any*, *any_call*, *any_ret*, *call*, *ind_call*, *ind_jmp*,
	*cond*, *stack* and *abort_tx*. *u*, *k*, *hv*, *in_tx* and *no_tx* narrow
	them. *no_flags*, *no_cycles*, *save_type*, *hw_index* and *priv* say what is
	kept of each.

*--switch-events*
	Record context switches, for *trace-span*(1).

*--syscalls*[=_LIST_]
	Record system calls; see *SYSTEM CALLS*.

*--buffer-bytes* _N_
	How much of each buffer *--syscalls* copies (32; at most 4096).

*--probe* _PROBE_++
*-x*, *--exec* _FILE_++
*--inherit*
	Record a probe's hits beside the other events, on one clock and with the
	same stacks. *trace-probe*(1) describes all three. A probe is in the _FILE_
	before it, or else in the kernel.

*--filter-pids* _PIDS_
	Leave out the samples, system calls and context switches of these
	processes, such as the terminal or the sshd that shows the output. A
	hardware trace cannot be filtered so.

*-p*, *--pid* _PIDS_++
*-G*, *--cgroup* _CGROUP_++
*-a*, *--all-cpus*
	Record running processes, a cgroup with those below it, or the whole
	system. A command then only says for how long. One of _PIDS_ that has ended
	is a warning.

	_CGROUP_ is a folder, or a path as _/proc/PID/cgroup_ shows it, such as
	_system.slice/nginx.service_. It needs the rights that *-a* does, and the
	stream has the names and mappings of all processes, since any may join.

*--descendants*
	With *-p*, also record the children that run already, their children, and so
	on. Without it, a warning tells when those did most of the work.

*-C*, *--cpu* _CPUS_
	Record only what runs on these CPUs, such as _0-3,8_. With no other target
	it implies *-a*. Unlike in perf, a command stays the target.

*--per-thread*
	Give each thread a ring, in place of each CPU, which keeps its hardware
	trace in one piece. Threads and processes that start later are not
	recorded, and a warning says so.

*--for* _TIME_
	Stop after 30s, 500ms, 2m...

*--switch-output* _TIME_|_SIZE_
	Begin a new file after 30s, 1m, 1d... or at 512K, 100M, 1G... See *SERIES*.

*--label* _KEY_=_VALUE_
	Label the recording, as in *--label service=web*. It is repeated for more,
	and *trace-cat*(1) has the rules.

*-m*, *--mmap-pages* _SIZE_++
*--aux-pages* _SIZE_
	The size of each CPU's ring buffer for records, and of that for hardware trace,
	in pages or as 512K, 16M... Larger ones lose fewer events. The first is 2M by
	default; for dumps and raw data it is up to 32M, and 64M for all CPUs together.
	The second is 4M. They shrink to what you may lock in memory.

*-S*, *--snapshot*[=_SIZE_]
	Let a hardware trace overwrite its rings, and record what they hold only on
	SIGUSR2 and at the end. So it can run for hours, and keep the last moments.
	_SIZE_ sets *--aux-pages*, but here a bare number counts bytes. perf's *-Se* is
	accepted too.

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

*{*_EVENT_,...*}*[:_MODIFIERS_]
	A group, whose events count at the same times. With the modifier *S*, only
	the first one samples. Each of its samples then stands for one of every
	event that has counted since the last, with that count as its period.

The modifiers are *u*, *k* and *h* for user, kernel and hypervisor code, *G* and
*H* for guest and host, *I* for not idle, and *p* for precision. An event with
none of the first three becomes *:u* if we may not see the kernel.

The hardware traces are *intel_pt//*, *arm_spe//* and *cs_etm//*, one at a time,
for *trace-decode-aux*(1). They turn on timestamps and *--switch-events*. A CPU
that cannot have an AUX ring, such as one with no path to the sink, is skipped
with a warning.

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

# SERIES

With *--switch-output* and *-o* _app.trace_, the files are called like
_app.20260131T235900.000Z.000001.trace_. The name has the time of the file's first
record in UTC, if the recording has a wall clock, and the file's number.

Each file is a whole stream. It has the events, host facts, thread names and
mappings that its samples need, and the warnings that still hold. Each sample is
in exactly one file. A call or a wait that spans two files is paired in neither.

A file gets its name once it is complete, so a program may take it at any time.
The open one is hidden, as _.tracepipe.XXXXXX_, and is all that SIGKILL or a full
disk can cost. When nothing runs, a file ends one second after its _TIME_, and the
next one begins with the next record.

A hardware trace cannot be cut before it is decoded.

To keep a service profiled, name the samples first and let *trace-cat*(1) write
the series. In the source tree, _contrib/service_ has a script that does so and
removes old files, with a systemd unit and a cron job for it. It can also fill a
store for *trace-query*(1).

```
trace-record -F 99 --call-graph dwarf -G system.slice/nginx.service |
	trace-unwind | trace-symbolize |
	trace-cat -z --switch-output 1m -o /var/lib/profiles/nginx.trace
```

# EXIT STATUS

*1*
	The command failed by itself; or *--strict* is given, and events were lost or a
	CPU or process was missed. The stream is still whole, *-o* keeps it, and it says
	what happened.

*2*
	Recording could not start, or its output could not be written. If the kernel
	refused, the message names the setting or capability that is needed.

# ENVIRONMENT

*SYSFS_PATH*
	Where to look for PMUs, in place of _/sys_.

*TRACEPIPE_BPF_LOG*
	If set, libbpf and the verifier explain themselves on standard error.

# LIMITS

It needs Linux 5.7 or later, and is tested on x86-64 and on emulated arm64. Before
Linux 6.0, losses just before the end are not counted.

Hardware events, branch stacks and hardware traces have not run on real
hardware. Their attrs and filters are tested against a made-up sysfs, and AUX
rings and snapshots against simulated ones. A snapshot of Arm SPE may begin
inside a record.

With *-a*, *-G* or *--syscalls*, a CPU that comes online during the recording is
not traced, and the stream says so. Other recordings follow their threads there.

The kernel stops recording a process that runs a setuid, setgid or unreadable
program. A warning says so. *-a* and *-G* see such a process, and so does *-p* as
root.

On arm64, *-g* leaves out the caller of a function that calls no other, since
that keeps its return address in a register. *--call-graph dwarf* has it.

Before Linux 6.12, *:S* follows no new threads or processes without *-a* or *-G*,
and a warning says so.

With *-p*, a thread or process that starts while the events are being opened can
be missed. BPF programs that were loaded before the recording have no mapping of
their own.

There are no breakpoint events.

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
