tracepipe-recipes(7)

# NAME

tracepipe-recipes - from a question to its answer, in one line

# DESCRIPTION

Each recipe runs a program, _./app_, and prints the answer. Put *-p* _PID_
*--for 30s* in place of *-- ./app* for one that is running, *flame* in place of
*report* for a picture, and add *-n* to see the filters that do the work.

To ask several questions of one run, record it with *tracepipe record* and the
options that say what to record. Then give the other options with _perf.trace_.

Probes and scheduler events need root, and tracepoints need tracefs mounted.

# WHAT IS HOT?

```
tracepipe report --top 10 -- ./app
```

_Self_ is the time in a function's own code, and _Total_ includes what it calls.
*--tree* shows how it was reached, and *--annotate* _FUNC_ which lines are hot.

# WHEN DID IT STALL?

```
tracepipe report -s time,sym --time-quantum 200ms --top 1 -- ./app
```

This is the hottest function of each 200 ms, so a stall that computes shows by its
name. One that waits shows as empty rows with *-s time* alone. *-s tod* gives the
time of day, to match a log, and *--time* _FROM_,_TO_ then looks at that stretch.

# WHY WERE THE SLOW CALLS SLOW?

```
tracepipe report -e cpu-clock -e cs/period=1/ --switch-events \\
	-x ./app --probe handle --probe handle%return \\
	--inside --expression 'span.duration_ns > 5ms' -- ./app
```

One table has what ran inside the calls of _handle_ that took over 5 ms, and the
other where they waited. For a flame graph, choose one with *--event cpu-clock* or
*--event cs*. To learn what counts as slow, ask for *--calls --latency* or
*--calls --histogram* in place of *--inside* and the expression.

# WHO ALLOCATES MOST BYTES?

```
tracepipe report -x libc.so.6 --probe 'malloc size=$arg1:u' \\
	--weight size --callers malloc -- ./app
```

Without *--weight*, the rows count calls. A probe costs some microseconds a hit,
so a program that allocates all the time runs many times slower.

# WHAT LEAKED?

```
tracepipe report -x libc.so.6 --probe 'malloc size=$arg1:u' \\
	--probe 'malloc%return $retval' --probe 'free ptr=$arg1' \\
	--pair malloc,free --key retval,ptr --only-unclosed \\
	--weight size --callers malloc -- ./app
```

These are the bytes that were never freed, in any thread, by the function that
asked for them. A block that _realloc_ moves looks leaked until that is probed and
paired too, as *trace-span*(1) shows. A warning counts the frees of blocks from
elsewhere, such as _calloc_.

# WHICH LOCK, AND WHO HELD IT?

```
tracepipe report -x libc.so.6 --probe 'pthread_mutex_lock mutex=$arg1' \\
	--probe pthread_mutex_lock%return --probe 'pthread_mutex_unlock mutex=$arg1' \\
	--variables=mutex --pair pthread_mutex_lock,pthread_mutex_unlock --key mutex \\
	--latency --callers pthread_mutex_lock -s variable,comm,sym -- ./app
```

Each row is a lock, and a thread and function that took it, with how long it was
held. *--weight call_ns* gives how long they waited to get it. A lock on the heap
shows as its address. The time in _pthread_cond_wait_ counts as held.

# WHO WAITED FOR A CPU?

```
tracepipe report -e sched:sched_switch,sched:sched_waking --switch-events \\
	--waits --weight runqueue_ns --latency -s comm -- ./app
```

This is the time that each thread was ready to run and did not. Add *-a* to see the
wake-ups that come from timers and other processes; without it, a warning counts the
waits that are left out. For the time that threads were blocked and who woke them,
ask for *--wakers --weight blocked_ns --tree*.

# SEE ALSO

*tracepipe*(1), *tracepipe-fields*(7), *trace-report*(1), *trace-span*(1),
*trace-probe*(1)
