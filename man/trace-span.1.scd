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
	thread could have run on, and 0 if it blocked.

*Wake-ups*
	With _sched:sched_waking_ or _sched:sched_wakeup_ in the recording, a wait
	is divided into _blocked_ns_ and _runqueue_ns_, which is the delay that
	*perf sched latency* reports. A preempted thread is on the run queue all the
	time. _waker_comm_ and _waker_tid_ say who ended the block; for an interrupt
	the first is _[interrupt]_. A wait whose wake-up was not recorded lacks all
	four, and is counted in a warning: record with *-a* to see them all. A
	thread's first wait starts at its wake-up, which for a new thread is
	_sched:sched_wakeup_new_, and has no stack.

*Calls*
	An event NAME opens and NAME\_\_return closes, as *trace-probe*(1) and
	perf name them. So do _sys_enter_ and _sys_exit_ tracepoints. Calls may
	nest and recurse, and each has its whole duration, so the weights of
	nested calls overlap. The field _retval_ is the closing event's _ret_ or
	_retval_, or else its first argument; of a string, the first 64 bytes.

A return probe replaces the return address of its call, so a dumped stack inside
the call is cut there, as _bad-address_. If *trace-unwind*(1) came first, such a
stack is continued with the callers of the call's entry, marked _stitched_.

A span is written when it ends. One that began before a record which is already
written is flagged as late.

Unpaired events are counted in a warning, which stays in the stream. Whatever is
open when events are lost, or when its thread exits, counts as unpaired.

# OPTIONS

*--waits*, *--calls*
	Pair only switches, or only the others.

*--pair* _ENTRY_,_EXIT_
	Pair these two events as well. It may be repeated. Short names will do, as
	*tracepipe-fields*(7) has them.

*--key* _FIELD_[,_FIELD_]
	Pair the events of *--pair* by a value, in whichever threads they happen, and
	write no other spans. The second _FIELD_ is that of the closing event, if it
	has another name. The field _end_tid_ is the thread that closed.

	A lock is held from the moment that its function returns. So if _ENTRY_ has a
	return probe, the span opens at that return. It then has the call's _retval_,
	and its duration as _call_ns_, which for a lock is the wait. The span closes
	when _EXIT_ is called, or when that returns if its key is _retval_.

	Pairs that share an event share their keys, so
	*--pair malloc,free --pair realloc,free --pair realloc,realloc* follows a
	block that moves. A hexadecimal key that looks like a user address pairs
	only within its process, and a null pointer never counts as unpaired.

	If several spans are open with one key, the newest of the same thread is
	closed. Failing that, it is the newest of the same process, or else of all.

*--unclosed*, *--only-unclosed*
	Also keep what never closed, or keep only that: a block that leaked, a call
	that hung, a wait in a deadlock. It lasts until the recording ends, or for a
	call its thread. The field _unclosed_ is 1 for those, and 0 for the others.
	What was open when events were lost is not among them.

*--inside*[=_EVENT_]
	Write what happened inside the calls or keyed spans, and not those
	themselves: the samples and waits of the same thread. Each gets the fields of
	its span, as _span.duration_ns_, _span.retval_, _span.event_, _span.start_ and so
	on. A filter on _span.duration_ns_ then keeps what happened in the slow calls.
	Where spans nest, the outermost counts. With _EVENT_, only its spans count, and
	other calls inside them are written too.

*--wakers*
	Continue the stack of a wait with a frame _[woken by COMM]_ and the stack of
	the waker. *trace-unwind*(1) must come first, if stacks were dumped.

*tracepipe*(7) has the options and exit statuses that all commands share.

# LIMITS

The kernel takes switch samples in kernel mode, so recording them needs root or
kernel.perf_event_paranoid of 1 or less. Inside a PID namespace, wake-ups need
_sched:sched_switch_, and not _cs_.

65,536 calls may be open in a thread, and 262,144 keyed spans in all; older ones
then count as unpaired. With *--unclosed* there is no limit on keyed spans, and
each takes about 600 bytes. *--inside* holds at most 128 MiB of samples, and warns
of those that it drops.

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

How long blocks of memory live, whichever thread frees them:

```
trace-probe -x libc.so.6 'malloc%return $retval' 'free ptr=$arg1' -- ./server |
	trace-span --pair malloc__return,free --key retval,ptr |
	trace-report --histogram -s comm
```

# SEE ALSO

*tracepipe*(7), *tracepipe-recipes*(7), *trace-probe*(1), *trace-flame*(1), *trace-filter*(1)
