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
	Write to a temporary file, and rename it to _FILE_ only on exit 0, or when
	*trace-diff*'s gate fails. A device
	or FIFO is written in place, and a symbolic link is followed. If group or
	others may not read an input file, they may not read the output; a pipe
	has no permissions to pass on, so set *umask* for a pipeline. Without *-o*,
	output goes to standard output, but binary output never to a terminal.

	A file that you may not write is not replaced. Nor is an input, of this
	stage or an earlier one, unless the output is a recording too: so
	*trace-cat -z a.trace -o a.trace* works, and *trace-flame* refuses that.

*-q*, *--quiet*
	Print no warnings and no progress bar. Errors are still printed.

*--strict*
	Exit 1 if the stream tells of a missing, wrong or damaged binary, lost
	events, a missed CPU or process, decode errors, salvage or a failed traced
	command, or if only some of its addresses have been through
	*trace-symbolize*. A filter then leaves out its end record, so that later
	stages fail.

*--stats*
	Print counts, time and memory on standard error.

*-h*, *--help*, *--version*, *--list-options*
	Print a summary, the version, or for shell completions the options' names,
	letters, arguments and descriptions between tabs.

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

Failure reaches the last stage without *pipefail*. A stage that fails passes on
what was whole and writes no end record, so every later stage exits 3. A command
that sums up then writes nothing. *trace-cat --salvage* turns such input into a
whole stream that records the damage.

A recording cannot be made again, so *trace-record* and *trace-probe* keep a whole
stream, with *-o* too, when they exit 1.

# MESSAGES

A clean run prints nothing on standard error. An error is one line: command, file,
byte offset, cause, and what to do about it.

Warnings come at the end, one for each cause and binary, from the stage that met
the problem or read it from a file. They also travel in the stream. The last stage
adds one line that counts them, and *trace-info* lists them.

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
	Where input waits that cannot be used as it comes: a file-mode perf.data
	on a pipe, more than 80 MB of records that are not in time order yet,
	samples that wait for JIT names, or the batches of a large merge.

*HOME*
	Holds _.debug_, perf's own build-ID cache.

*TRACEPIPE\_CACHE*, *TRACEPIPE\_CACHE\_SIZE*, *XDG\_CACHE\_HOME*
	Where symbols and lines are kept between runs, and how much of them. See
	*trace-symbolize*(1).

*PAGER*
	Shows the tables and text of *tracepipe*(1) on a terminal.

*SYSFS\_PATH*, *TRACEPIPE\_BPF\_LOG*
	Another sysfs to read PMUs from; and whether to print libbpf's messages.

*TRACEPIPE\_TABLE\_CAP*
	Lowers the number of distinct stacks at which a stage resets its tables,
	and the other caps with it. That trades time for memory, and changes no
	result.

# LIMITS

A stage resets its tables at 2,097,152 distinct stack levels, 524,288 frames,
32 MiB of names, 8,192 exited threads or 256 ended recordings, so a streaming stage
runs in flat memory. *trace-cat* allows twice as many frames. A stage keeps only
what is still mapped, and the symbols and debug information of the binaries that
it uses; *trace-unwind* and *trace-symbolize* let idle ones go. A command that sums up needs memory for
its result. Memory that runs out, as under *ulimit -v*, is exit 2.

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
