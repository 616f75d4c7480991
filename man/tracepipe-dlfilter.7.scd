tracepipe-dlfilter(7)

# NAME

tracepipe-dlfilter - plugins for trace-filter and trace-print

# SYNOPSIS

*trace-filter* *--dlfilter* _PLUGIN_ [*--dlarg* _ARG_]... [_OPTION_...] [_FILE_...]

*trace-print* *--dlfilter* _PLUGIN_ [*--dlarg* _ARG_]... [_OPTION_...] [_FILE_...]

*trace-filter* *--list-dlfilters* [*--verbose*]

# DESCRIPTION

A plugin is a shared object that sees each sample and says whether to keep it.
The binary interface is that of *perf script --dlfilter*, so one file runs under
both. It runs inside the command, with all of its rights.

A _PLUGIN_ without a slash is looked for in the current folder, in
_PREFIX_/lib/tracepipe/dlfilters, and in perf's own folder. *--list-dlfilters*
describes the plugins in those.

Under *trace-filter*(1), whose standard output is the stream, what a plugin prints
goes to standard error. Under *trace-print*(1), it comes in front of the sample's
line, provided that it goes through stdio. *--dlfilter-output* sends it to a file
instead, which appears only if the run succeeds.

# WRITING ONE

_PREFIX_/include/tracepipe/perf_dlfilter.h documents each structure and function.
_perf\_dlfilter\_fns_ is filled in when the plugin is loaded, so a plugin that
defines it as const is refused. This keeps the samples in one function:

```
#include <string.h>
#include <tracepipe/perf_dlfilter.h>

struct perf_dlfilter_fns perf_dlfilter_fns;

int filter_event(void *data, const struct perf_dlfilter_sample *s, void *ctx)
{
	const struct perf_dlfilter_al *al = perf_dlfilter_fns.resolve_ip(ctx);

	return !al->sym || strcmp(al->sym, "main") != 0;
}
```

```
cc -O2 -shared -fPIC in-main.c -o in-main.so
trace-filter --dlfilter in-main.so perf.data | trace-symbolize | trace-print
```

*filter_event_early*() sees every sample, with _filtered_ set if the command's own
conditions drop it. *filter_event*() sees those that are left. Both return 0 to
keep a sample and 1 to drop it. A negative result from them, *start*() or *stop*()
ends the run with exit status 2.

Names are looked up when a plugin asks, whether or not the input has them, and
are not added to the output. Their strings last until *stop*() returns.

# PLUGINS THAT SHIP

*dlfilter-one-in.so* [_N_]
	Keeps the first sample and each _N_-th after it. _N_ is 10 by default.

*dlfilter-window.so* _FUNCTION_ [_AFTER_ [_BEFORE_]]
	Keeps each sample in _FUNCTION_, and the _AFTER_ samples that follow it. The
	_BEFORE_ samples that led up to it have been dropped by then, so it prints the
	thread, time, address and function of each. Both are 10 by default.

*dlfilter-function-cycles.so* [*drop*]
	Prints cycles, samples, event, function and object between tabs, a line for
	each function. Cycles are a hardware trace's counts, or without any, the
	summed periods. With *drop*, no sample is kept.

Each argument takes a *--dlarg* of its own:

```
trace-filter --dlfilter dlfilter-window.so --dlarg malloc --dlarg 100 perf.data >near.trace
```

# WHEN TO REBUILD

A plugin built with any release of perf's header, or with ours, needs no
rebuilding: structures grow only at their ends, and carry their size. Rebuild it
when it moves to another architecture, or when a library that it links to
changes incompatibly. The loader's message then says which file or symbol is
missing. A plugin that calls perf's internal functions cannot load here.

# LIMITS

- *insn*() works only for x86, and only in a build with Zydis, unless a hardware
  trace supplied the instruction.
- *insn*() and *object_code*() read programs and libraries, not kernel or
  JIT-compiled code.
- Where no line is known, *srcline*() gives NULL; perf may give "??" or "".
- _raw_callchain_ is the kernel's chain, without the frames that *trace-unwind*(1)
  adds. _raw_data_ is in the recorded machine's byte order.
- On a big-endian host, *attr*() and the flags of _brstack_ have the
  little-endian layout.

# SEE ALSO

*trace-filter*(1), *trace-print*(1), *perf-dlfilter*(1)
