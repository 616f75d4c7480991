trace-diff(1)

# NAME

trace-diff - show which functions grew or shrank by more than noise

# SYNOPSIS

*trace-diff* [_OPTION_...] _BASE_ _NEW_

*trace-diff* [_OPTION_...] *--base* _FILE_... *--new* _FILE_...

# DESCRIPTION

Compares the self weight of each function, and the total. Each file is one run:
a recording with names, or folded text. The table lists what grew, then what
shrank, then the row _[total]_. With several runs on a side, weights are their
mean. Percentages are of the base's total.

Functions are matched by the name of the innermost frame, so an inlined function
keeps its weight wherever it is inlined. What compilers add anew in each build is
ignored: _.isra.0_, _.constprop.0_, _.part.0_, _.cold_, _.llvm.N_, Rust's hash.

# THE BOUND

Two runs of one program never give quite the same profile. So each row has a bound,
which is how large a change noise alone could make. A change within it has the
verdict _same_. If the bound is wider than *--fail-over*, a change that matters
could hide in it. The verdict is then _unsure_, and a warning says about how many
runs on each side would settle it.

With one run on each side, the bound covers only the error of sampling. That is 3
standard errors of a Poisson count for the total. For a function it is between 3
and 4.5, since among a thousand functions some will stand out by chance. But real
runs also differ through caches, clock speed and other load, so expect false alarms.
The table's first line says so.

With more runs, the bound also covers how much they differ from each other, at 99%
confidence by Student's t. Give three or more on each side: with fewer, the bound
is very wide.

Folded text does not say how many samples it holds, so that is guessed. Weights that
add up to ten million or less are taken for counts. Otherwise one sample is taken
to weigh their greatest common divisor or, if the period varied, their lower
quartile. The first line of the table shows the guess, and *--period* overrides it.

# OPTIONS

*--base* _FILE_, *--new* _FILE_
	A run of that side. Further files belong to the option before them, as in
	*--base a1 a2 --new b1 b2*, so each takes a shell pattern. Files with no option
	of their own are the other side, as in *a1 a2 --new b1 b2* or *--base a1 b1*.

*--children*
	Compare total weights: a function weighs as much as the stacks that hold it.
	That shows growth which is spread over many small callees.

*--share*
	Compare each function's share of its run. That suits runs of different
	length, and hides a program that got slower all over.

*--fail-over* _PERCENT_
	Exit 1 if the total or a function grew beyond its bound, and by more than
	_PERCENT_ of the base's total. *-o* writes the table all the same.

*--strict*
	With *--fail-over*, also exit 1 if a verdict is _unsure_.

*--all*
	List the functions within their bound too.

*--period* _N_
	What one sample weighs in folded text.

*--event* _NAME_, *--weight* _FIELD_
	As in *trace-fold*(1).

*--csv*, *--json*
	Print CSV, or one JSON object for each row. The keys are _base_, _new_,
	_change_, _change_percent_, _bound_percent_, _verdict_ (grew, shrank,
	unsure or same) and _sym_. With *--share*, the first two are percentages, and there
	is no _change_.

*tracepipe*(7) has the options that all commands share.

# EXIT STATUS

*0*
	Nothing grew past *--fail-over*, or that was not given.

*1*
	Something did, or *--strict* is unmet.

*2*
	A run has no samples, or the runs' events have different names.

	With *--fail-over*, it also means that there are too few samples to tell.
	Each side needs 100 for any verdict. To pass, the total's standard error must
	be within _PERCENT_, which takes 800 samples a side at 5%, and 20,000 at 1%.

*3*
	An input is cut or damaged.

# EXAMPLES

```
trace-diff before.folded after.folded
trace-diff --fail-over 5 --base a?.trace --new b?.trace
```

The source tree's _contrib/cron/trace-nightly_ records a command each night and
compares it with the night before.

# SEE ALSO

*tracepipe*(7), *trace-flame*(1), *trace-fold*(1)
