tracepipe(1)

# NAME

tracepipe - from a recording, or a running program, to an answer

# SYNOPSIS

*tracepipe* _GOAL_ [_OPTION_...] [_FILE_... | *-p* _PID_ | *--* _COMMAND_]

# DESCRIPTION

Starts the filters that the input needs, and last the one for the goal. It does no
analysis of its own. With *-n* it prints the pipeline instead, which is the way to
learn the filters:

```
$ tracepipe flame -n perf.data
trace-unwind perf.data | trace-symbolize | trace-flame
```

The input is the _FILE_s, a process that is running, or a command to run. With
none of them it is _perf.data_, or _perf.trace_ if there is no _perf.data_.

Each file is looked into, so a stream that has its names already goes straight to
the last filter. Standard input, which is *-*, is always unwound and named.

To record, it takes stacks with *--call-graph bpf* if your rights and kernel allow
that, and otherwise with *--call-graph dwarf,16384*. Give *-g* or *--call-graph*
to choose for yourself.

# GOALS

*report*
	A table of the hottest functions, from *trace-report*(1) with
	*--hide-scheduler*.

*flame*
	A flame graph, from *trace-flame*(1). On a terminal, and with no *-o*, it
	goes to _flame.svg_.

*fold*, *print*, *export*
	As *trace-fold*(1), *trace-print*(1) and *trace-export*(1).

*record*
	A named, compressed stream, in _perf.trace_ unless *-o* names another file.
	It needs no binaries later, and only you may read it.

*top*
	The hottest functions of a running program, afresh each second.

On a terminal, *report* and *print* go through *PAGER*, which is *less* by
default, and a table fits the width.

# OPTIONS

*-n*, *--dry-run*
	Print the pipeline, ready to paste, and run nothing.

Any other option goes to the first filter that has it, and that filter joins the
pipeline. The goal's own filter is asked first. Then come *trace-record*(1) when
recording, *trace-decode-aux*(1), *trace-unwind*(1), *trace-symbolize*(1),
*trace-span*(1) and *trace-filter*(1). For example, *--comms* brings in the last:

```
$ tracepipe fold -n --comms nginx perf.data
trace-unwind perf.data | trace-symbolize | trace-filter --comms nginx | trace-fold
```

So *-e* is an event when recording, and an expression when reading a file;
*--expression* is always the filter's. With *print*, *-F* lists fields, so give the
frequency as *--freq*. Long options must be spelled out.

*-q*, *--stats* and the options that say where binaries are go to every filter.

# EXIT STATUS AND SIGNALS

The status is that of the last filter that failed, as with the shell's *pipefail*.
*tracepipe*(7) lists them. A recorded command that fails gives 1, and the answer is
still written.

Ctrl-C, or a SIGINT to *tracepipe* alone, ends the recording and gives the answer
so far. SIGTERM and SIGHUP end every filter, and leave no unfinished file.

# EXAMPLES

```
tracepipe report -- ./server --requests 1000
tracepipe flame -p 1234 --for 30s -o flame.svg
tracepipe record -o monday.trace -- ./server
tracepipe report -e 'stack ~ "malloc*"' monday.trace
tracepipe top -p 1234
```

# SEE ALSO

*tracepipe-recipes*(7), *tracepipe-runtimes*(7), *tracepipe*(7)
