trace-export(1)

# NAME

trace-export - write a profile or a timeline for a viewer or a compiler

# SYNOPSIS

*trace-export* *--to* _FORMAT_ [_OPTION_...] [_FILE_...]

# DESCRIPTION

Writes a file that needs no binaries to be viewed. In each format, inlined
functions are frames, and a stack that was cut has the root _[truncated]_. If the
input is cut or damaged, nothing is written.

*pprof*
	A gzipped profile.proto with mappings, build IDs, files and lines. Each
	event has two sample types, its count and its weight; the default is the
	weight of the first. The labels are _comm_, _pid_, _tid_ and those of
	*--label*. Lost events and missing binaries are comments.

*perfetto*
	A trace in Perfetto's protobuf format. A thread's track has its samples
	with their stacks, and its tracepoint and probe hits with their fields.
	Under it are tracks of slices: _system calls_, _spans_ from
	*trace-span*(1), and _calls_, nested, from the calls and returns of
	*trace-decode-aux*(1). Lost events and decode errors are marked.

*speedscope*
	JSON with a profile for each thread and event, whose samples are in time
	order. The heaviest opens first.

*firefox*
	The Firefox Profiler's processed format, for https://profiler.firefox.com,
	which reads the file in the browser. Each thread has a track, and the
	categories are user, kernel, JIT and Python. Spans, system calls,
	tracepoints, probes and losses are markers, with their fields and stacks.

	A thread's track has the first event that is sampled. Any other event with
	stacks gets tracks of its own, such as _app (page-faults)_. If all samples of
	an event weigh the same, the profiler counts them. Otherwise it adds up their
	weights, which it shows as milliseconds if they are times, and else calls
	"samples". An inlined function has its own self weight here, unlike in
	*trace-report*(1).

*llvm*
	LLVM's text sample profile of one binary, for clang and rustc.
	*tracepipe-optimize*(7) describes it, and has recipes for Go and BOLT too.

*parquet*
	A table of samples by time, host, labels, build and stack, for *trace-query*(1),
	DuckDB, Spark and the like; *tracepipe-parquet*(5) has its columns. It is written
	as the input comes, in under 256 MB. From cut input it gets no footer, so no
	reader takes it.

# OPTIONS

*--to* _FORMAT_
	One of those above. It is required.

*--event* _NAME_
	Export only this event.

*--weight* *period*|*samples*|_FIELD_
	What a sample weighs: its period, which is the default, 1, or a number of
	*tracepipe-fields*(7). Samples that lack the field are left out.

*--binary* _FILE_
	For *llvm*, the program or library. It may also be given as it was
	recorded, by its path, its last part or its build ID. The default is the
	program that has the most samples.

*--interval* _DURATION_
	For parquet: a row adds up the samples of this long, _1m_ by default. With _0_,
	each sample is a row.

*--start* _TIME_
	For parquet: the time of the first sample of a recording that has no wall
	clock, such as _2024-05-01T12:00_ in UTC. Without it, such rows have no time.
	*trace-record*(1) and *perf record -k mono* record a wall clock.

*tracepipe*(7) has the options and exit statuses that all commands share.

# LIMITS

Memory grows with the distinct stacks, and for speedscope and firefox with the samples. A
Perfetto trace waits in a file under $TMPDIR until the input has ended.

Perfetto adds all stack samples together, so only the first sampled event has
stacks there, and the samples of others are marks. Threads of different machines
that have the same IDs show as one. Records without a time are a nanosecond apart.

The pprof and speedscope files have been opened in those programs, and the Firefox
file in its makers' profiler-cli. It has no addresses, so no assembly view. The Perfetto
trace has been checked against its published schema, but not in Perfetto itself.

# EXAMPLES

```
trace-unwind perf.data | trace-symbolize | trace-export --to pprof -o cpu.pb.gz
go tool pprof -top cpu.pb.gz
```

# SEE ALSO

*tracepipe*(7), *tracepipe-optimize*(7), *tracepipe-parquet*(5),
*trace-flame*(1), *trace-span*(1)
