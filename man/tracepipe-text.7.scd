tracepipe-text(7)

# NAME

tracepipe-text - perf script output and folded stacks as input

# SYNOPSIS

```
perf script >out.txt
trace-filter -e 'comm == "java"' out.txt | trace-flame >java.svg
trace-report out.folded
```

# DESCRIPTION

Every command that reads a recording also reads these two kinds of text, plain
or compressed with zstd. Their names are final: no binary is needed, and
*trace-unwind*(1) and *trace-symbolize*(1) pass them on unchanged. CRLF, blank
lines, comments that start with _#_ and a UTF-8 byte-order mark are accepted.

# THE OUTPUT OF PERF SCRIPT

Samples may come with or without call chains, and with any choice of the fields
_comm_, _pid_, _tid_, _cpu_, _time_, _period_, _event_, _ip_, _sym_, _symoff_, _dso_
and _srcline_. Names may hold blanks and brackets, and tabs may have become spaces or
been dropped.

[[ *In the text*
:[ *Becomes*
|  _(inlined)_
:  an inlined function of the next line with the same address
|  a single ID
:  both the process and the thread
|  no period
:  a weight of 1
|  no event
:  the event _samples_
|  a tracepoint's values
:  one field, _text_
|  *--header*
:  the host's name, release and architecture
|  *--show-lost-events*
:  lost events, which are warned of
|  *--show-switch-events*
:  context switches

Other records, registers, branches and data addresses are skipped. The text does
not say whether a stack was cut, nor where files were mapped, so it is of no use
to *trace-report --annotate*, *trace-export --to llvm* or *trace-cat --to perf*.

A line that is neither a sample nor a frame, such as a message of perf's from
standard error, is exit 3 with its number. So is a last line that was cut short.
*trace-cat --salvage* keeps what came before. Text that was cut between two
samples looks whole.

# FOLDED STACKS

A line is _root;...;leaf WEIGHT_, from *trace-fold*(1) or any other collapser. The
weight is the last word, so names may hold blanks. Any other line is an error that
gives its number: exit 2 if no stack came before it, else 3.

Weights such as _0.25_ and _2.5e-01_
	They add up exactly, to 15 digits of the total. A warning says if that
	rounds a small one.

Two weights a line, as from *difffolded.pl*
	If every line of a file ends with two numbers, as in _main;f 20 30_, the
	second is the weight, and a warning says so. Otherwise the first number is a
	part of the name, as in _worker 1 30_. Write _worker 1; 30_ to leave no doubt.

A blank at the start of a name
	It is kept, with a warning if the same name also comes without. At the
	start of a line, a tab or several spaces are indentation.

Each distinct stack becomes one sample of the event _weight_, with no thread or
time, and its weight becomes the period. A period is a whole number, so weights such
as _0.25_ are multiplied by 100, and the event is then named _weight\*100_.
*trace-fold*, *trace-flame*(1) and *trace-diff*(1) divide again.

Folded text does not say what its weights are, so nothing stops you from adding
cycles to nanoseconds. Nor does it have an end mark: text that was cut after a
digit looks whole. An empty file is refused, since a failed command leaves one.

# LIMITS

A line has at most 64 MiB. The output of perf script has at most 16 MiB of comments
before its first sample, 4,096 events, and a million frames in a stack. It is read
in flat memory but for its threads; folded text needs memory for its distinct stacks.

# EXAMPLES

Compare the two weights of a differential file:

```
trace-diff <(sed -E 's/ [0-9.]+$//' diff.folded) diff.folded
```

# SEE ALSO

*tracepipe*(7), *trace-fold*(1), *perf-script*(1)
