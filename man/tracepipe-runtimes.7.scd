tracepipe-runtimes(7)

# NAME

tracepipe-runtimes - how to profile C, C++, Rust, Go, Java, Node.js, Python and .NET

# DESCRIPTION

Each section says how to build and record a program, and what to expect. Its
recipe makes _app.trace_, which has its stacks and names and needs no other file.
Give that to *trace-flame*(1), *trace-report*(1) or any other command.
*perf record* takes the same options; for a jitdump it also needs *-k mono*.

There are two ways to record stacks that need no privilege.

*-g*
	The kernel follows frame pointers. This is cheap and reaches any depth, but it
	loses callers in code that keeps no frame pointer, as most of Debian's does.
	*trace-symbolize*(1) warns when a quarter or more of the chains are affected.

*--call-graph dwarf*
	The kernel copies the top 8 KiB of the stack, and *trace-unwind*(1) works out
	the frames. This needs no special build. A deeper stack is cut, and gets the
	root _[truncated]_; *--call-graph dwarf,65528* copies the most.

With the right to load BPF programs, *trace-record --call-graph bpf* unwinds in the
kernel, which needs no special build and no copy. See *tracepipe-bpf*(7).

When much of a result is unnamed or cut, a warning gives the cause.
*trace-info*(1) lists all causes by binary.

# C AND C++

```
cc -O2 -g -o app app.c
trace-record --call-graph dwarf -- ./app |
	trace-unwind | trace-symbolize >app.trace
```

*-g* adds lines and inlined calls, and does not change the code. A stripped
program or library needs its debug file for names; see *trace-symbolize*(1). A
function that ends by jumping to another is not in the stack, unless it is built
with *-fno-optimize-sibling-calls*.

Hand-written assembly and musl, which have no unwind tables, are crossed by their
instructions on x86-64 and arm64. A coroutine's stack starts at its own first
function.

To record with *-g*, build the program and its libraries with
*-fno-omit-frame-pointer*. A leaf that needs no stack may still hide its caller.

# RUST

```
rustc -O -g -o app app.rs
trace-record --call-graph dwarf -- ./app |
	trace-unwind | trace-symbolize >app.trace
```

With Cargo, set _debug = "line-tables-only"_ under _[profile.release]_. Both
kinds of mangling are undone. Much Rust is inlined, so *--names-only* shows little
of it. An async function's callers are those that poll it. To record with *-g*,
add *-C force-frame-pointers=yes*.

# GO

```
go build -o app app.go
trace-record -g -- ./app | trace-symbolize >app.trace
```

Go keeps frame pointers on x86-64 and arm64. From Go 1.18 on, a build with
*-ldflags='-s -w'* has the same names, lines and inlined calls as a full one,
except that only a symbol table gives assembly functions the suffix _.abi0_. A
goroutine's root is _runtime.goexit_.

*--call-graph dwarf* also crosses C code that has no frame pointers. But the
scheduler, much of the garbage collector, signal handlers and C all run on other
stacks than the goroutine's, and a sample copies only one. Those stacks are mostly
cut, at _runtime.systemstack_, _runtime.mcall_, _runtime.morestack_,
_runtime.asmcgocall_ or _runtime.cgocallback_, or just after the signal.

# JAVA

```
javac App.java
trace-record -g -- java -XX:+PreserveFramePointer \\
	-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit App |
	trace-symbolize >app.trace
```

This needs Java 17 or later, which writes the names of compiled methods when it
exits. For a server that keeps running, *jcmd* _PID_ *Compiler.perfmap* writes them
at once. The map has only the code that exists at that time. Methods that have not
been compiled are all _Interpreter_, and an inlined method counts as its caller.

# NODE.JS

```
trace-record -g -- node --perf-prof \\
	--interpreted-frames-native-stack app.js |
	trace-symbolize >app.trace
```

*--perf-prof* writes _jit-PID.dump_ in the current folder, with names, lines and
the time at which each function was compiled. It can be removed afterwards. The
second option gives interpreted functions their own names. A name's prefix tells
the tier: _~_ is interpreted, _^_ baseline and _\*_ optimized. An inlined function
counts as its caller.

# PYTHON

```
trace-record --call-graph dwarf,32768 -- python3 -X perf app.py |
	trace-unwind | trace-symbolize >app.trace
```

From Python 3.12 on, *-X perf* or *PYTHONPERFSUPPORT=1* runs each call through a
trampoline that has the function's name, as _py::NAME:FILE_. These frames stand
among the interpreter's own, and have no lines. Each call takes some hundred bytes
of stack, hence the larger dump. From 3.13 on, *-X perf_jit* works as well.

Without either option, a profile shows only the interpreter's C functions. But
*--call-graph bpf* needs no option, and gives lines too, from Python 3.11 on.

# .NET

```
dotnet build -c Release -o out
DOTNET_PerfMapEnabled=3 trace-record -g -- dotnet out/app.dll |
	trace-symbolize >app.trace
```

The runtime keeps frame pointers, and writes the names of the methods that it
compiles to _/tmp/perf-PID.map_. A method has one name for each tier at which it
was compiled, unless *DOTNET_PerfMapShowOptimizationTiers=0*. Precompiled methods
that the map omits show as their DLL; with *DOTNET_ReadyToRun=0*, all are compiled
and named. An inlined method counts as its caller. A method that is optimized in
the middle of a loop, marked _OSR_, shows twice and hides its caller.

# SEE ALSO

*tracepipe*(7), *tracepipe-bpf*(7), *trace-record*(1), *trace-unwind*(1),
*trace-symbolize*(1), *trace-info*(1)
