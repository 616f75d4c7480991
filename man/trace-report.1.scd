trace-report(1)

# NAME

trace-report - print tables of self and total weight

# SYNOPSIS

*trace-report* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Prints a table for each event that has samples:

```
  Self   Total   Weight  Samples  Command    Object     Symbol
40.11%  60.45%   180 ms      359  wordcount  wordcount  find_word
```

Here 40% of the time was spent in _find_word_ itself, which is 180 ms or 359
samples. 60% was spent in it and in what it calls. _Self_ and _Total_ are the Self
and Children of *perf report*. Percentages are of the stream that is read, so
filter before it. The title says how many stacks were cut, since their outer
functions lack that weight in their totals.

A _FILE_ may be folded text, whose rows are functions with no count of samples.

A _FUNC_ is a name or a glob, and may be an inlined function. A short name will do
if no function is called exactly that: _f_ and _K::f_ match _ns::K<int>::f_, and
_Run_ matches _main.(\*Server).Run_. It is an error if no stack holds it.

# OPTIONS

## Rows

*-s*, *--sort* _FIELD_,...
	What makes a row: any of *tracepipe-fields*(7). The default is
	*comm,dso,sym*; *sym,dso* for callers and callees; and *sym* for a tree and
	for folded text. As in *perf report*, *pid* is the thread here, and *tgid*
	the process.

*--time-quantum* _TIME_
	The length of the slices that *time* and *tod* make as keys (100ms). Rows
	are then in the order of time. If that is the only key, each row has a bar,
	and a slice with no samples has a row too, up to 1,000 in one gap.

*--event* _NAME_
	Print only this event's table. *tracepipe-fields*(7) has its short names.

*--weight* _FIELD_
	What to add up: *period*, which is the default, *samples*, or any other
	number. Samples that lack it are left out.

*--hide-scheduler*
	Take off the kernel's frames that only say how an event came to be seen:
	_schedule_ and its kin under a wait, and the tracer under a tracepoint or a
	system call. The function that waited then has the self weight. Samples of
	clocks and counters stay as they are.

*--children*
	Order rows by total weight, not by self.

*--top* _N_, *--percent-limit* _PERCENT_
	Print only the first _N_ rows of each table, slice of time or branch of a
	tree; or those with at least that share. If time is the only key, *--top*
	gives the heaviest slices.

## Views

*--callers* _FUNC_
	The functions that call _FUNC_. Self and total are those of _FUNC_, under
	that caller. With *--sort srcline*, the call sites.

*--callees* _FUNC_
	The functions that _FUNC_ calls, with their self and total under it. The
	row _[self]_ is _FUNC_'s own code.

*--tree*[=*root*|*leaves*]
	A call tree from the root down, or from each leaf up through its callers.
	Inlined functions are in it, and a cut stack has the root _[truncated]_.
	With *--callees* or *--callers*, it starts at _FUNC_. Rows under 0.5% are
	left out, unless *--percent-limit* says otherwise.

*--annotate* _FUNC_
	_FUNC_ by source line and, on x86, by instruction, with the names of the
	functions that it calls directly. A line's self weight includes what was
	inlined there, and its total what was called from there.
	Instructions need the binary, and the text of a line needs the source file,
	at its recorded path or under *--symfs*. Kernel and JIT code get lines only.

*--latency*
	For each row, the count of its samples and the median, 90th and 99th
	percentile and maximum of their weights. After *trace-span*(1) those are
	durations. Percentiles are within 1%, and the rest is exact. A row takes at
	most 30 KB, however many samples it has. With *--children*, a sample counts
	for every function on its stack.

*--histogram*
	For each row, how many weights lie between each power of two and the next.
	The counts are exact.

*--interval* _TIME_
	Print the tables of each _TIME_ of the recording by themselves, as soon as a
	later record comes. On a terminal, each takes the place of the last, and has
	as many rows as fit.

## Output

*--width* _N_
	Cut names so that a line has at most _N_ columns, if its numbers leave room.
	On a terminal, the default is its width.

*--header*, *-I*, *--show-info*
	Start with comment lines on the machine and its events, as *trace-print*(1)
	does. *-I* adds the topology and the other features.

*--csv*, *--json*
	Print CSV, or one JSON object for each row, with these keys and those of
	*--sort*. A field whose name is taken already gets _fields._ before it.

[[ *View*
:[ *Keys*
|  any
:  _event_; with *--interval*, its number from 0 as _interval_
|  all but *--histogram*
:  _self_percent_, _total_percent_, _self_, _total_, _samples_
|  *--tree*
:  _level_, from 0; a row's parent is the last one a level up
|  *--latency*
:  _count_, _p50_, _p90_, _p99_, _max_
|  *--histogram*
:  _from_, _to_ (both inside), _count_
|  *--annotate*
:  _type_ (line or instruction), _sym_, _file_, _line_, _vaddr_, _text_

*tracepipe*(7) has the options and exit statuses that all commands share.

# EXAMPLES

```
trace-unwind perf.data | trace-symbolize >run.trace
trace-report --top 10 run.trace
trace-report --callers 'find_*' --sort sym,srcline run.trace
trace-report --annotate main run.trace
trace-report --tree run.trace
trace-report -s time,sym --time-quantum 200ms --top 1 run.trace
```

# SEE ALSO

*tracepipe*(7), *tracepipe-fields*(7), *trace-filter*(1), *trace-flame*(1), *trace-diff*(1)
