trace-span(1)

# NAME

trace-span - turn waits and calls into samples weighted by their time

# SYNOPSIS

*trace-span* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Pairs, in each thread, an event that opens a span with the one that closes it.
It writes the opening sample, with its event name, time, stack and fields, and
with the duration in nanoseconds as its period and as the field _duration_ns_.
Other samples and the switch records are dropped.

*Waits*
	A sample of _context-switches_ (_cs_) or _sched:sched_switch_ opens, and
	the thread's next switch in closes. Record with *--switch-events*; in a
	system-wide recording, _sched:sched_switch_ is enough. A switch that has
	no sample gives a span with no stack. The field _preempted_ is 1 if the
	thread could have run on, and 0 if it blocked. A wait includes the time on
	the run queue after the wake-up.

*Calls*
	An event NAME opens and NAME\_\_return closes, as *trace-probe*(1) and
	perf name them. So do _sys_enter_ and _sys_exit_ tracepoints. Calls may
	nest and recurse, and each has its whole duration, so the weights of
	nested calls overlap. The field _retval_ is the closing event's _ret_ or
	_retval_, or else its first argument; of a string, the first 64 bytes.

A span is written when it ends. One that began before a record which is already
written is flagged as late.

Unpaired events are counted in a warning, which stays in the stream. Whatever is
open when events are lost, or when its thread exits, counts as unpaired.

# OPTIONS

*--pair* _ENTRY_,_EXIT_
	Pair these two events as well. It may be repeated.

*tracepipe*(7) has the options and exit statuses that all commands share.

# LIMITS

A wait that lasts past the end of the recording has no span. The kernel takes
switch samples in kernel mode, so recording them needs root or
kernel.perf_event_paranoid of 1 or less.

An exit is paired with the latest open entry of its function. If a return probe
does not fire, as after longjmp or past the kernel's 64 nested return probes in a
thread, outer calls of the same function get the wrong entry.

# EXAMPLES

Where a program waits:

```
perf record -g -e cs -c 1 --switch-events -o switches.data ./server
trace-span switches.data | trace-symbolize | trace-flame >off-cpu.svg
```

Slow calls, with their arguments:

```
trace-probe -x ./server 'handle $params' 'handle%return $retval' -- ./server |
	trace-span | trace-filter -e 'period > 5ms' | trace-print
```

# SEE ALSO

*tracepipe*(7), *trace-probe*(1), *trace-flame*(1), *trace-filter*(1)
