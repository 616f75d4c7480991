trace-report(1)

# NAME

trace-report - print tables of self and total weight

# SYNOPSIS

*trace-report* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Prints a table for each event that has samples. _Self_ is the share of the
samples whose own address falls in a row; _Weight_ and _Samples_ are their summed
period and their count. _Total_ is the share of the samples that have the row
anywhere in their stack, once or more. The two are *perf report*'s Self and
Children. Percentages are of the stream that is read, so filter before it.
A table's title counts the stacks that were cut, whose outer functions lack that
weight in their totals.

A _FUNC_ is a name or a glob, and may be an inlined function. It is an error if
no stack holds it.

# OPTIONS

*-s*, *--sort* _KEY_,...
	What makes a row. The default is *comm,dso,sym*, and *sym,dso* for
	callers and callees.

*--callers* _FUNC_
	The functions that call _FUNC_. Self and total are those of _FUNC_, under
	that caller. With *--sort srcline*, the call sites.

*--callees* _FUNC_
	The functions that _FUNC_ calls, with their self and total under it. The
	row _[self]_ is _FUNC_'s own code.

*--annotate* _FUNC_
	_FUNC_ by source line and, on x86, by instruction. A line's self weight
	includes what was inlined there, and its total what was called from there.
	Instructions need the binary, and the text of a line needs the source file,
	at its recorded path or under *--symfs*. Kernel and JIT code get lines only.

*--children*
	Order rows by total weight, not by self.

*--top* _N_, *--percent-limit* _PERCENT_
	Print only the first _N_ rows of each table, or those with at least that
	share.

*--event* _NAME_
	Print only this event's table.

*--weight* *period*|*samples*
	Add up the samples' periods, which is the default, or count them.

*--csv*, *--json*
	Print CSV, or one JSON object for each row. The keys are _event_,
	_self_percent_, _total_percent_, _self_, _total_, _samples_, and the sort
	keys. With *--annotate* the last are _type_ (line or instruction), _sym_,
	_file_, _line_, _vaddr_ and _text_.

*tracepipe*(7) has the options and exit statuses that all commands share.

# KEYS

*sym*, *symoff*
	The real function, and the offset in it. Two functions of one name are
	two rows. Addresses with no name are one row for each object, where perf
	has one for each address.

*srcline*, *srcfile*, *file*, *line*
	The innermost source position: NAME:LINE, the file's name, its path, the
	line's number.

*dso*, *comm*, *cpu*, *host*
	The object's file name, the thread's name, the CPU, the machine.

*pid*, *tid*, *tgid*
	As in *perf report*, *pid* is the thread, like *tid*. *tgid* is the
	process.

_FIELD_, *fields.*_FIELD_
	A field of a tracepoint, probe or span. The long form reaches one that has
	the name of a key.

# EXAMPLES

```
trace-unwind perf.data | trace-symbolize >run.trace
trace-report --top 10 run.trace
trace-report --callers 'find_*' --sort sym,srcline run.trace
trace-report --annotate main run.trace
```

# SEE ALSO

*tracepipe*(7), *trace-filter*(1), *trace-flame*(1), *trace-diff*(1)
