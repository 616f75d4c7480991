trace-flame(1)

# NAME

trace-flame - draw a flame graph

# SYNOPSIS

*trace-flame* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Writes one SVG file that needs no other. A _FILE_ is a recording or folded text,
as *trace-fold*(1) describes it, and all add up.

A box is a function, as wide as its weight, above its caller. Boxes are in the
order of their names, not of time. User code is orange, the kernel blue, JIT code
green, and inlined functions pale and in italics. In folded text, a name that
ends in \_[k], \_[j] or \_[i] gives the kind. A tooltip has the weight, the share,
the source file and the range of lines that were seen in it.

The line under the title says how many stacks were cut and how many events were
lost. Cut stacks stand on a box named _[truncated]_.

In a browser, click a box to zoom. Type in the search box to mark the functions
that contain a text or match a regular expression, and to see the share of the
stacks that hold one. Escape undoes both. A URL that ends in _?s=TEXT_ opens with
a search.

# OPTIONS

*--title* _TEXT_
	The heading.

*--width* _PIXELS_
	At least 600; 1200 by default.

*--reverse*
	Merge stacks from the leaf, so that the bottom row is self weight and the
	callers are above it.

*--diff* _BASE_
	Colour a box red if its weight grew since _BASE_ and blue if it shrank,
	the deeper the larger the change. Widths are those of the new profile,
	so stacks that only _BASE_ has are not drawn; the line under the title
	gives their share. Colours show noise too: *trace-diff*(1) tells it from
	change.

*--event* _NAME_, *--weight* *period*|*samples*
	As in *trace-fold*(1).

*tracepipe*(7) has the options and exit statuses that all commands share.

# LIMITS

The file holds the 12,000 widest boxes, and none under 1/50,000 of the whole; the
legend says when some were left out. To see them, narrow the input with
*trace-filter*(1). The matched share of one name includes the boxes that were
left out, for the 2,000 heaviest such names. With several names it then reads "at
least". A name is cut at 1,000 characters.

# EXAMPLES

```
trace-unwind perf.data | trace-symbolize | trace-flame >flame.svg
trace-flame --diff before.folded after.folded >change.svg
```

The source tree's _contrib/make/tracepipe.mk_ has pattern rules from
_NAME.data_ to _NAME.svg_.

# SEE ALSO

*tracepipe*(7), *trace-fold*(1), *trace-span*(1), *trace-diff*(1)
