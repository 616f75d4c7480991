trace-filter(1)

# NAME

trace-filter - keep or drop samples by expression, address range or plugin, and
trim stacks

# SYNOPSIS

*trace-filter* [*-e* _EXPR_] [_OPTION_...] [_FILE_...]

# DESCRIPTION

Writes a stream of the samples that pass every condition given: expressions,
lists, times, address filters and a plugin. It then trims their stacks. All
other records pass, lost events and warnings among them.

# EXPRESSIONS

*-e*, *--expression* _EXPR_
	Keep the samples for which _EXPR_ holds.

*-f*, *--file* _FILE_
	Read an expression from a UTF-8 file. It may span lines, and *#* starts a
	comment.

Either may be repeated, and then all must hold. An expression is made of the tests
below, with *!*, *&&*, *||* and parentheses as in C.

```
FIELD == VALUE        also != < <= > >=
FIELD in (1, 4-7)     any of these; numbers may be ranges
FIELD ~ "malloc*"     a glob on the whole text; !~ is its opposite
FIELD =~ "^str|mem"   a POSIX extended regular expression, anywhere in it
FIELD & MASK          any of these bits is set
FIELD & MASK == 2     compares only these bits
```

Text needs single or double quotes only if it has a blank or one of
*( ) = ! < > & | ~ , #*. Inside quotes, a backslash escapes the quote or another
backslash, and is otherwise kept.

Numbers are decimal or start with 0x. With a unit (ns, us, ms, s, min, h) they
count nanoseconds, as in *period > 5ms* after *trace-span*(1).

## Fields

*tracepipe-fields*(7) lists them all. These match in ways of their own:

*event*
	By its full name or a short one: *cycles* matches _cycles:u_ and
	_cpu_core/cycles/_, and *cs* matches _cs/period=1/_.

*time*
	*1657*, *1657.25* and *1657250ms* are on the recording's clock. A plain integer
	of ten digits or more is nanoseconds, as in JSON. *+250ms* counts from the
	first sample of the input, or of each recording in it.

*tod*
	A time of day, as *--time* takes it.

*dso*, *file*, *srcfile*, *srcline*
	A test matches the whole path or the file's name. *==* and *in* also match any
	ending of the path, as in *srcline == net/mod.rs:12*. What is not known is
	_[unknown]_.

*stack*
	A test holds if any function on the stack matches, inlined ones included.
	With *!=* and *!~*, it holds if none does. A sample without a stack has the
	functions at its address.

*flags*
	By the names of its bits, as in *flags & call|return*.

*fields.*_NAME_
	Without an index, any item of an array may match. It is an error if no event
	has the field, which is known only when the input ends.

No test holds for a field that a sample lacks, not even *!=*. If every sample
tested lacks it, there is a warning. *sym*, *file*, *line* and *stack* need the
names that *trace-symbolize*(1) adds, and are an error without them.

# PERF SCRIPT'S FLAGS

*--comms*, *--pid*, *--tid*, *-C*, *--cpu*, *--dsos*, *--symbols* _LIST_
	Short for *comm in (*_LIST_*)* and so on. Items are between commas, and
	*file://*_PATH_ stands for the lines of a file.

*--filter-pids* _LIST_
	Drop these processes.

*--time* _FROM_,_TO_
	Keep a stretch of time, ends included. *--time 1657.2,1660* is in seconds on the
	recording's clock. *--time +2s,+3s* counts from the first sample. Either end
	may be left out, as in *--time +2s,*. Several stretches go between blanks.

	A time of day is _14:30_ or _14:30:05.25_, perhaps after a date, as in
	_2024-05-01T14:30_ or _2024-05-01 14:30_. It is UTC unless a zone follows, as
	in _14:30+02:00_. *--time 14:30,14:35* is those five minutes of every day. One
	time alone is taken on the day that puts it nearest to each sample. If no
	sample is inside, a warning says when they were taken.

*--time* _A_%-_B_%, *--time* _A_%/_N_
	Keep a part of the recording, which lasts from its first sample to its last.
	*0%-10%* is the first tenth, and *10%/3* the third. Several go between commas.
	If the header does not say how long the recording is, the input is read twice.
	A pipe then goes to a file in *TMPDIR* first, and nothing is written until it
	ends.

# ADDRESS FILTERS

*--addr-filter* '_ACTION_ _START_ [/ _SIZE_] [@ _FILE_], ...'

The syntax is that of *perf record --filter*. _START_ is a number or a symbol.
_SIZE_ is a number, or a symbol at whose end the range ends; without it, the
range is the symbol _START_. Where symbols share a name, _NAME_ *#2* is the
second by address and _NAME_ *#g* the global one. *\** is all of _FILE_.

Numbers are offsets in _FILE_, wherever and however much of it was mapped. _FILE_
is matched by build ID, else by path or the last part of the path. It is read,
under *--symfs* if it is there, only for symbols and its build ID. Without
_FILE_, numbers are run-time addresses, and symbols are the kernel's, from
*--vmlinux*, *--kallsyms* or /proc/kallsyms.

*filter*
	Keep samples in the range, and branches with either end in it.

*start*, *stop*
	Switch a thread on or off when it reaches the address, or is seen in the
	function named. With any *start*, threads begin off. Decoded branches show
	every address that ran; samples can miss one.

*tracestop*
	Drop all of a thread's samples once it has entered the range.

# PLUGINS

*--dlfilter* _PLUGIN_, *--dlarg* _ARG_, *--dlfilter-output* _FILE_, *--list-dlfilters* [*--verbose*]
	Run a plugin written for *perf script --dlfilter*. What it prints goes to
	standard error, or to _FILE_. See *tracepipe-dlfilter*(7).

# TRIMMING STACKS

These apply in this order, and need names. _REGEX_ is matched anywhere in the
name of each function, inlined ones included; one with no name goes by
_[basename of its object]_.

*--hide-scheduler*
	Remove the kernel's frames that only say how an event came to be seen, as
	*trace-report*(1) does.

*--show-from* _REGEX_
	Remove the callers of the outermost match. A sample with no match is
	dropped. A stack that was cut above the match counts as whole.

*--prune-from* _REGEX_
	Remove all that the innermost match calls.

*--hide* _REGEX_
	Remove each match. A sample with nothing left is dropped.

*--keep-frames* _EXPR_
	Remove each function for which _EXPR_ does not hold, likewise. It may test the
	fields of frames, as in *language == python*, *mode == user* or
	*dso ~ "libssl\*"*.

*--collapse-recursion*
	Of a function that calls itself directly, keep the innermost call.

If the leaf goes, the sample's address becomes that of the new leaf.

# OTHER OPTIONS

*--invert*
	Keep what the conditions would drop, and drop what they would keep.

*--rest* _FILE_
	Write the dropped samples, untrimmed, to a second stream.

*--limit* _N_
	End the stream, whole, after keeping _N_ samples. The commands before this
	one then end by SIGPIPE, as they do before *head*(1). With *--rest*, reading
	goes on, and all later samples go there.

*tracepipe*(7) has the options and exit statuses that all commands share.

# EXAMPLES

Who allocates, after the first second:

```
trace-unwind perf.data | trace-symbolize |
	trace-filter -e 'stack ~ "malloc*" && time > +1s' --prune-from '^malloc' |
	trace-fold
```

The first ten system calls that fail:

```
perf record -e raw_syscalls:sys_exit ls
trace-filter -e 'fields.ret < 0' --limit 10 perf.data | trace-print
```

# SEE ALSO

*tracepipe*(7), *tracepipe-fields*(7), *tracepipe-dlfilter*(7), *trace-symbolize*(1), *perf-script*(1)
