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
green, Python teal, and inlined functions pale and in italics. In folded text, a name that
ends in \_[k], \_[j] or \_[i] gives the kind. A tooltip has the weight, the share,
the source file and the range of lines that were seen in it.

The line under the title says how many stacks were cut and how many events were
lost. Cut stacks stand on a box named _[truncated]_.

# IN A BROWSER

The graph fits the window. Click a box to zoom. The line under the graph
describes the box at the pointer, with its self weight and its share of the view.

A search marks the functions whose name contains a text. It says what share of all
stacks, and of those in view, has such a function. Boxes too narrow to be drawn
count too. The text is taken as it stands, so _[unknown]_ and _operator+_ find what
they say. If no name contains it, it is tried as a regular expression, provided
that it looks like one: _/^malloc/_, _read|write_ or _std::.\*sort_.

The address holds the search, the zoom and the stretch, so reloading, Back and a
link that you send all work. _flame.svg#s=malloc_ opens with a search.

*/*, *Ctrl-F*
	Search. *Enter* then goes to the widest match, and *n* and *N* to others.

Arrow keys
	Move between boxes. On the timeline, which *Tab* reaches, they move the
	stretch, and with *Shift* change its length.

*Enter*
	Zoom.

*Escape*
	Undo the zoom, the search and the stretch.

# OPTIONS

*--title* _TEXT_
	The heading.

*--width* _PIXELS_
	A fixed width, at least 600. Without it, the graph fits a browser's window,
	and is 1200 wide as a picture.

*--timeline*
	Add a strip of weight over time, in up to 1,024 slices. The six functions
	whose self weight stands out most have a colour each, so a stall shows
	whether it is a gap or a busy loop. Drag on the strip to draw the graph of
	that stretch, whose times are shown as *trace-filter --time* takes them. A
	search shows on the strip when its matches ran. This needs a recording, and
	does not go with *--diff*.

*--reverse*
	Merge stacks from the leaf, so that the bottom row is self weight and the
	callers are above it.

*--diff* _BASE_
	Colour a box red if its weight grew since _BASE_, and blue if it shrank. A
	larger change has a deeper colour, and the tooltip gives it in numbers. Widths
	are those of the new profile, so a stack that only _BASE_ has is not drawn; the
	line under the title gives the share of those. Noise has colours too:
	*trace-diff*(1) tells it from real change.

*--event* _NAME_, *--weight* _FIELD_
	As in *trace-fold*(1).

*tracepipe*(7) has the options and exit statuses that all commands share.

# LIMITS

The file holds the 12,000 widest boxes, and none under 1/50,000 of the whole; the
legend says when some were left out. To see them, narrow the input with
*trace-filter*(1). A stretch shows the same boxes, with its own weights. A name
is cut at 1,000 characters.

Shares and stretches are exact while the left-out stacks fit into a file of 3 MB.
Beyond that, the file holds a sample of them, and shares read "about".

# EXAMPLES

```
trace-unwind perf.data | trace-symbolize | trace-flame >flame.svg
trace-flame --timeline run.trace >when.svg
trace-flame --diff before.folded after.folded >change.svg
```

The source tree's _contrib/make/tracepipe.mk_ has pattern rules from
_NAME.data_ to _NAME.svg_.

# SEE ALSO

*tracepipe*(7), *trace-fold*(1), *trace-span*(1), *trace-diff*(1)
