trace-fold(1)

# NAME

trace-fold - sum up stacks as folded text

# SYNOPSIS

*trace-fold* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Prints one line for each distinct path of names, sorted bytewise:

	comm;root;...;leaf WEIGHT

Inlined functions are frames like any other. A frame with no name is
_[basename of its object]_, or _[unknown]_. A stack that was cut has the root
frame _[truncated]_. A sample with no stack counts for the function at its
address. In a name, a semicolon, a control character or invalid UTF-8 is written
as _\\xNN_, _\\n_, _\\t_ or _\\r_.

If the input is cut or damaged, nothing is printed, since half a profile looks
whole.

A _FILE_ may be folded text or the output of *perf script*, and all inputs add up:
see *tracepipe-text*(7). Weights that are not whole are printed with their
decimals.

# OPTIONS

*--event* _NAME_
	The event to show. Events are never added together, so this is required
	when several have samples; the message lists them.

*--weight* _FIELD_
	What to add up. The default is *period*, and *samples* counts them. Any other
	number of *tracepipe-fields*(7) will do, such as the _size_ that a probe of
	malloc has recorded.

*tracepipe*(7) has the options and exit statuses that all commands share.

# EXAMPLES

```
trace-unwind perf.data | trace-symbolize | trace-fold >out.folded
trace-fold monday.folded tuesday.folded >both.folded
```

The source tree's _contrib/fleet/trace-fleet_ folds recordings on the machines
that hold them, and adds up the results.

# SEE ALSO

*tracepipe*(7), *tracepipe-text*(7), *trace-unwind*(1), *trace-symbolize*(1), *trace-flame*(1)
