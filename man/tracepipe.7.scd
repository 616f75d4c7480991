tracepipe(7)

# NAME

tracepipe - small filters that turn perf recordings into answers

# SYNOPSIS

```
trace-unwind perf.data | trace-symbolize | trace-fold
```

# DESCRIPTION

Each command does one job, and they pass one binary stream over pipes.
*tracepipe*(1) starts the right ones for you. This page has what they all do alike.

Whatever reads a stream also reads perf.data, the text of *perf script*, and folded
stacks. Each may be compressed with zstd. After *trace-symbolize*, a stream needs no
binary to be printed, filtered by expression or reported on, so that is the form to
store.

Sources
	*trace-cat*(1), *trace-record*(1), *trace-probe*(1)

Filters
	*trace-decode-aux*(1), *trace-unwind*(1), *trace-symbolize*(1),
	*trace-filter*(1), *trace-span*(1)

Answers
	*trace-print*(1), *trace-info*(1), *trace-fold*(1), *trace-flame*(1),
	*trace-report*(1), *trace-diff*(1), *trace-export*(1),
	*trace-syscalls*(1), *trace-kvm*(1), *trace-query*(1)

The same input and options give the same bytes, whatever the locale, time zone or
number of threads.

# OPTIONS

Every command takes these.

_FILE_..., *-i*, *--input* _FILE_
	The inputs, read one after the other. No _FILE_, or *-*, is standard input.
	A _FILE_ may be the folder of *perf record --threads*. Name the files of
	*perf record --switch-output* together, oldest first.

*-o*, *--output* _FILE_
	Write _FILE_, but only if the command succeeds, so that *make* never sees
	half a result. The output goes to a temporary file, which is renamed on exit
	0. *trace-diff* also keeps its table when its gate fails. A device or FIFO is
	written in place, and a symbolic link is followed. Without *-o*, output goes
	to standard output, but binary output never goes to a terminal.

	The output is as private as the input: if others may not read _perf.data_,
	they may not read its flame graph. A pipe has no permissions to pass on, so
	set *umask* for a pipeline.

	A file that you may not write is not replaced. An input of the pipeline is
	replaced only by another recording. So *trace-cat -z a.trace -o a.trace*
	works, and *trace-flame a.trace -o a.trace* is refused.

*-q*, *--quiet*
	Print no warnings and no progress bar. Errors are still printed.

*--strict*
	Exit 1 if the result lacks anything. That is so if a binary was missing,
	damaged or of another build; if events were lost, or a CPU or process was
	not recorded; after a decode error or a salvage; if the traced command
	failed; and if only some addresses have been through *trace-symbolize*. A
	filter then leaves out its end record, so that later stages fail too.

*--stats*
	Print counts, time and memory on standard error.

*-h*, *--help*, *--version*, *--list-options*
	Print a summary, or the version. *--list-options* is for shell completions:
	it prints each option's name, letter, argument and description, between tabs.

## Finding binaries

A binary is looked for by build ID, then by its recorded path, and is used only
if it is the recorded build. Each option has an environment variable, so that a
pipeline sets it once. *trace-symbolize*(1) has the order of the search.

*--symfs* _DIR_, *TRACEPIPE\_SYMFS*
	The root under which recorded paths are found.

*--debug-dir* _DIR_, *TRACEPIPE\_DEBUG\_DIR*
	Folders of separate debug files, between colons, before _/usr/lib/debug_.

*--buildid-dir* _DIR_, *TRACEPIPE\_BUILDID\_DIR*
	A build-ID cache in perf's layout.

*--kallsyms* _FILE_, *TRACEPIPE\_KALLSYMS*
	A copy of the recorded kernel's _/proc/kallsyms_.

*--vmlinux* _FILE_, *TRACEPIPE\_VMLINUX*
	The recorded kernel's image.

*--guestkallsyms* _FILE_, *--guestvmlinux* _FILE_, *TRACEPIPE\_GUESTKALLSYMS*, *TRACEPIPE\_GUESTVMLINUX*
	The same for a guest's kernel.

*--guestmount* _DIR_, *TRACEPIPE\_GUESTMOUNT*
	A folder with each guest's root under the pid of its process.

# EXIT STATUS

*0*
	Done.

*1*
	The answer is no: *trace-diff* is past its threshold, *--strict* is unmet,
	or the traced command failed.

*2*
	Bad usage, an I/O error, no memory, or input that is not a recording.

*3*
	The input is cut or damaged, or is a pipe that stayed empty.

A failure reaches the last stage, even without the shell's *pipefail*. A stream
ends with an end record, and a stage that fails does not write one. So every later
stage exits 3, and one that sums up, such as *trace-flame*, writes nothing. To use
what a cut recording still holds, put *trace-cat --salvage* first:

```
trace-cat --salvage killed.data | trace-unwind | trace-symbolize | trace-report
```

A recording cannot be made again, so *trace-record* and *trace-probe* keep a whole
stream, with *-o* too, when they exit 1.

# MESSAGES

A clean run prints nothing on standard error. An error is one line: command, file,
byte offset, cause, and what to do about it.

Warnings come at the end, one for each cause and binary. The stage that met the
problem prints it, and also puts it in the stream. The last stage adds one line that
counts what earlier ones have met, and *trace-info* lists it all.

If more than 3% of a result's weight is in functions with no name, or in stacks that
are cut, the command that sums it up says so once, with the share, the main cause
and what to do about it. *trace-info* gives all causes, by binary.

A progress bar appears only on a terminal, after a second.

# SIGNALS

A closed pipe ends a command quietly, by SIGPIPE. A stage that reads a pipe
outlives the first SIGINT and drains it, so Ctrl-C on a live pipeline gives a
result. Any other SIGINT, SIGTERM or SIGHUP removes the unfinished *-o* file, and
so does a crash. SIGKILL leaves it behind, as _.tracepipe.XXXXXX_ in the same folder.

# ENVIRONMENT

*DEBUGINFOD\_URLS*
	Servers to ask for binaries and debug files. Nothing else touches the
	network, but an engine that *trace-query* is told to point at a URL or a cluster.

*TMPDIR*
	Holds what would not fit in memory, or cannot be used yet. That is a
	file-mode perf.data on a pipe, records beyond 80 MB that wait to be sorted by
	time, samples that wait for JIT names, the batches of a large merge, and the
	debug information of very large binaries.

*HOME*
	Holds _.debug_, perf's own build-ID cache.

*TRACEPIPE\_CACHE*, *TRACEPIPE\_CACHE\_SIZE*, *XDG\_CACHE\_HOME*
	Where symbols and lines are kept between runs, and how much of them. See
	*trace-symbolize*(1).

*PAGER*
	Shows the tables and text of *tracepipe*(1) on a terminal.

*SYSFS\_PATH*, *TRACEPIPE\_BPF\_LOG*
	See *trace-record*(1).

*TRACEPIPE\_TABLE\_CAP*
	Lowers the number of distinct stacks at which a stage resets its tables,
	and the other caps with it. That trades time for memory, and changes no
	result.

# FILES

_PREFIX/share/tracepipe_ has a copy of these folders of the source tree's _contrib_.
Each file starts by saying how it is used.

_make_
	Pattern rules from a recording to a flame graph, or to a compiler's profile.

_cron_
	A nightly profile that is compared with the last.

_service_
	A script, a systemd unit and a cron job that keep a service profiled.

_fleet_
	*trace-fleet*, which gathers the recordings of many machines, and fills a store
	for *trace-query*(1).

# LIMITS

A filter runs in flat memory, however long its input is. It remembers the stacks
and names that it has seen, and starts afresh when it has 2,097,152 stack levels,
524,288 frames, 32 MiB of names, 8,192 exited threads or 256 ended recordings.
*trace-cat* allows twice as many frames. Such a reset changes no result.
*trace-unwind* and *trace-symbolize* also close binaries that are no longer in use.

Recordings that are joined into one stream are an exception. *trace-cat*, *trace-fold*,
*trace-flame*, *trace-diff* and the Parquet export forget each one that has ended. Other
commands keep its header and its events to the end, which is 600 bytes or more for each.

A command that sums up needs memory for its result. If memory runs out, as under
*ulimit -v*, the exit status is 2.

Records
	64 KiB in perf.data, by its format, and 256 MiB in a stream. A longer one
	is exit 3. Memory is taken as the bytes come, never for a stated length.

Tables of a stream
	8,388,608 recordings joined in one, and as many events. Between two resets,
	8,388,608 definitions of one type and 256 MiB of strings. More is exit 3,
	and a command that would write more stops with exit 2.

Stack depth
	*trace-unwind* stops at 16,384 frames, or at *--max-stack*, and marks the
	stack as cut. The stacks of an input are limited only by the tables.

Expressions
	200 levels of nesting, and 64 in a rule of *trace-probe*. More is exit 2.

Text
	64 MiB in a line. A longer one is exit 3, or exit 2 if no stack came before
	it. *tracepipe-text*(7) has the other limits.

Decompressed size
	None for recordings and streams, which are decompressed piece by piece; a
	zstd window of more than 128 MiB is exit 3. A file-mode perf.data that was
	compressed as a whole needs its full size in *TMPDIR*. MiniDebugInfo of
	more than 256 MiB counts as a damaged file.

A debuginfod server that fails, or stalls for *DEBUGINFOD\_TIMEOUT* seconds (90 by
default) on each of its retries, is not asked again in that run.

# SEE ALSO

*tracepipe*(1), *tracepipe-recipes*(7), *tracepipe-runtimes*(7), *tracepipe-fields*(7),
*tracepipe-bpf*(7), *tracepipe-optimize*(7), *tracepipe-text*(7),
*tracepipe-dlfilter*(7), *tracepipe-stream*(5), *perf-record*(1)
