trace-cat(1)

# NAME

trace-cat - merge, compress and salvage recordings, and write perf.data back

# SYNOPSIS

*trace-cat* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Reads perf.data files and streams, and writes one stream with their records in
time order. Each input keeps its own processes and kernel.

Each machine has its own clock. If every input also has the time of day, all times
are moved onto the clock of the input that started first. *trace-record*(1) always
records that, and so does *perf record -k mono*. Otherwise times stay as they were,
with a warning if the hosts differ.

Streams that are too many or too large to be held in memory at once are merged in
batches first, which takes about their size in *TMPDIR*. That needs every input to
be a stream in a file.

# OPTIONS

*-z*, *--compress*
	Compress with zstd, with checksums. Every command reads the result.

*--label* _KEY_=_VALUE_
	Label every recording in the input, as in *--label service=web*. Repeat it
	for more labels, up to 256. A key has letters, digits and underscores. It
	replaces an earlier label of that key. Labels stay with their recording
	when it is merged with others.

*--salvage*
	Keep what is whole of a cut or damaged input, and exit 0. The stream
	records the damage, so *--strict* fails on it later.

*--switch-output* _TIME_|_SIZE_
	Write a series of files that each stand alone, as *trace-record*(1)
	describes. Put it after *trace-symbolize*(1), and no file needs a binary.
	Files that were finished before a failure stay.

*--to* *stream*|*perf*
	Write a stream, which is the default, or a perf.data.

*tracepipe*(7) has the options and exit statuses that all commands share.

# READING PERF.DATA

Every command reads what perf 3 to 6 and simpleperf write: either byte order and
word size, file and pipe mode, *-z* and *--overwrite*.

*--threads*, *--kcore*
	Name the folder.

*--switch-output*
	Name the files together, oldest first. They are read as one session, so
	a later file has the mappings of the earlier ones.

Group reads
	A sample of _{a,b}:S_ becomes one for each counter that moved, whose
	period is by how much.

*--call-graph lbr*
	The hardware's call stack becomes the user part of the stack.

Deferred call chains
	A sample gets its user chain if that comes within the next 64 MiB. From
	a live pipe, later samples wait for it.

*--off-cpu*
	A sample has the thread, period and stack of the task that slept.

*perf inject --guest-data*
	Each guest has its own processes, and its samples have _machine_pid_
	and _vcpu_.

A file that is cut short, or whose recorder was killed, gives every whole sample
and then exit status 3 with the offset. It lacks its header features, so it has
no build IDs or tracepoint formats. Records of unknown type, and a file with no
samples such as one of *perf stat record*, get a warning.

LBR call stacks, branch counters, deferred chains, off-CPU payloads and injected
guests are tested on assembled files only.

# WRITING PERF.DATA

*--to perf* writes file mode into a regular file, and pipe mode anywhere else;
perf reads that with *-i -*. Unwound stacks become plain call chains, so a
filtered or unwound recording opens in any tool. The result is for perf 6.1 even
if the input was newer, unless an event uses a later feature. If the input is
cut, so is the output.

The format has no place for the following, and a warning says so:

- Several hosts. Their records are mixed under the first one's header.
- The names of JIT code. The reader needs the runtime's perf map.
- Fields and branch flags that *trace-span*(1) or *trace-decode-aux*(1) added.

Other names are looked up again by the reader. Why a stack ended, the stream's
history and warnings, and the running totals of group reads are dropped.

# LIMITS

Times that a merge has moved no longer match jitdump files or hardware traces:
symbolize and decode first. simpleperf's embedded symbols are not used.

# EXAMPLES

```
trace-unwind perf.data | trace-symbolize | trace-cat -z -o today.trace
trace-unwind perf.data | trace-cat --to perf -o unwound.data
```

# SEE ALSO

*tracepipe*(7), *tracepipe-stream*(5), *trace-print*(1), *perf-record*(1)
