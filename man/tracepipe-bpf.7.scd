tracepipe-bpf(7)

# NAME

tracepipe-bpf - whole stacks from the kernel, with Python's functions

# SYNOPSIS

*trace-record* *--call-graph* *bpf*[*,*_SIZE_] [_OPTION_...] | *trace-unwind*

# DESCRIPTION

With *--call-graph bpf*, a BPF program unwinds the user's stack as each sample is
taken. The stack may be of any size, and the program needs no frame pointers. It
works for every sampled event, so the stacks of context switches and tracepoints
are whole too.

The rules are those of *trace-unwind*(1). The recorder packs them when the
program first misses them, for 128 KiB of a binary at a time. All processes share
them, so a new process is unwound from its first sample if its code has run
before.

If the BPF program lacks a rule, the sample gets a dump of _SIZE_ bytes (8192), as
with *--call-graph dwarf*, and *trace-unwind* finishes it. The exception is a stack
that it has already followed beyond the end of such a dump. That keeps its frames,
and counts as cut. So no stack is shorter than with *dwarf*. These get a dump:

- code that has not been met before, until the recorder has seen its first sample;
- a binary that the recorder cannot find;
- a rule with an expression other than a PLT's, or on an unusual register;
- generated code that a jitdump describes, or that runs in a Python process;
- 32-bit programs, and the hits of *--syscalls* and *--probe*.

The recorder sees a sample within some milliseconds while it keeps meeting new code.
After two seconds without any, it wakes less often, and may take 0.4 seconds.

In *trace-print --json*, a caller that the kernel found has
_"via":"bpf"_. One that was found by the frame pointer or from the
instructions is marked as it is by *trace-unwind*.

# PYTHON

The functions of CPython 3.11 to 3.14 appear with their qualified name, file and
line. Each comes under the call of *\_PyEval_EvalFrameDefault* that runs it:

```
main;...;_PyEval_EvalFrameDefault;<module>;load;list_sort;...;by_name
```

That needs no option, restart or debug package. It works for a stripped program,
an embedded libpython, and each thread whether or not it holds the GIL. A
generator or a coroutine is under the function that resumed it, and a task of
asyncio under the event loop. For another version there is a warning, and only
native frames. In the free-threaded 3.14, only the main thread has lines.

Python's names are read while the sample is taken, so they need no file and no
running process later. A sample that gets a dump has them too. If its native stack
is cut, the Python functions beyond the cut are still shown. Calls that could not be
read are one frame, *[unknown]*.

The recorder learns of an interpreter from the first sample in its binary. The
samples until it has seen that one have only native frames.

# REQUIREMENTS

- Linux 6.1 or later on x86-64 or arm64, built with CONFIG_DEBUG_INFO_BTF.
- CAP_BPF and CAP_PERFMON, which root has.
- A build of tracepipe with libbpf and clang.

*trace-record --dry-run --call-graph bpf* loads the program and records nothing.
It exits with status 2 and the reason if any of these is missing.

# LIMITS

[[ Native frames in a stack
:] 2,048
|  Native frames, Python's calls, and turns of its loop together
:  4,000
|  Threads of one Python process
:  4,000
|  Bytes of a Python name or path
:  4,096
|  Bytes of a function's line table
:  32,768
|  Files
:  4,096
|  Pieces of 128 KiB
:  8,192
|  Rows of rules in those
:  4 million
|  Single addresses, in code that has no tables
:  16,384

A deeper stack ends as _max-stack_, and an instruction past the end of a line
table has no line. When one of the last four is reached, all rules are dropped and
packed again as they are missed.

The maps take 20 MiB, and 120 KiB for each CPU. None has an entry for a process.
The recorder keeps at most 16 MiB of Python's names and line tables.

A stack is cut at a page that is swapped out, as a dump would be. On some Arm cores,
it is also cut at a page that a child has not touched since its fork.

The kernel takes no sample on a CPU that is running another tracing BPF program.
Each sample is two records in its ring, and a count of lost records has both.
*--per-thread* cannot be used. Later stages may get a sample about a second late.

# ENVIRONMENT

*TRACEPIPE_BPF_LOG*
	If set, libbpf and the verifier say why the program does not load.

*TRACEPIPE_BPF_DUMPS*
	If set, every sample has its dump as well, so that the two ways can be
	compared.

# EXAMPLES

A flame graph of a Python program, with its native code:

```
trace-record --call-graph bpf -- python3 app.py |
	trace-unwind | trace-symbolize | trace-flame >app.svg
```

Only its Python functions:

```
trace-record --call-graph bpf -- python3 app.py | trace-unwind |
	trace-symbolize | trace-filter --keep-frames 'language == python' |
	trace-report
```

Where a running process goes to sleep:

```
trace-record -e context-switches -c 1 --call-graph bpf -p 1234 --for 10s |
	trace-unwind | trace-symbolize | trace-fold
```

# SEE ALSO

*trace-record*(1), *trace-unwind*(1), *trace-filter*(1), *tracepipe*(7)
