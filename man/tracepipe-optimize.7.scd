tracepipe-optimize(7)

# NAME

tracepipe-optimize - give a profile to Go, clang, rustc or BOLT

# DESCRIPTION

A compiler that knows which calls and branches are hot makes a faster program.
Each recipe here builds a program, records it under its real load, and builds it
again. Plain samples will do, so they work on a cloud machine with no hardware
counters. Name many recordings to add them up.

The source tree's _contrib/make/tracepipe.mk_ has a rule for each: from _app.data_
it makes _app.pgo_ for Go, _app.prof_ for clang and rustc, and _app.bolt_.

# GO

```
go build -o app .
trace-record -e cpu-clock:u --call-graph dwarf,1024 -o app.trace -- ./app
trace-unwind app.trace | trace-symbolize | trace-export --to pprof -o app.pgo
go build -pgo=app.pgo -o app .
```

Go looks at each sample's function and its caller. Frame pointers miss the caller
of a function that has no frame, so unwind instead. The program may be stripped.
With several events, Go gets the samples of the first.

# CLANG

```
flags='-O2 -gline-tables-only -fdebug-info-for-profiling'
clang $flags -o app app.c
trace-record -e cpu-clock:u -c 200000 --call-graph dwarf,1024 -o app.trace -- ./app
trace-unwind app.trace | trace-export --to llvm -o app.prof
clang $flags -fprofile-sample-use=app.prof -o app app.c
```

*-Rpass=sample-profile* shows what clang makes of the profile, and
*llvm-profdata show --sample* what is in it.

Measure the result, since it may be small. Lua 5.5, built so with clang 14 from 3,235
samples of one script, ran another in 1.2% fewer instructions by cachegrind. Its CPU
time did not change beyond the noise of a shared 2 GHz Xeon.

# RUSTC

The *-Z* options need a nightly compiler, or RUSTC_BOOTSTRAP=1. With
*debuginfo=line-tables-only*, functions lack their linkage names and first lines.

```
flags='-O -C debuginfo=1 -Z debug-info-for-profiling'
rustc $flags -o app app.rs
trace-record -e cpu-clock:u -c 200000 --call-graph dwarf,1024 -o app.trace -- ./app
trace-unwind app.trace | trace-export --to llvm -o app.prof
rustc $flags -Z profile-sample-use=app.prof -o app app.rs
```

# BOLT

BOLT lays out a program that is already linked. It reads a perf.data, through perf,
and finds no samples in one that has call chains. Leave out *-nl* if it has branch
stacks.

```
clang -O2 -Wl,--emit-relocs -o app app.c
trace-record -e cpu-clock:u -o app.trace -- ./app
trace-cat --to perf -o app.data app.trace
llvm-bolt -aggregate-only -nl -p app.data -o app.fdata app
llvm-bolt app -data=app.fdata -reorder-blocks=ext-tsp -o app.bolt
```

# THE LLVM PROFILE

*trace-export --to llvm* writes linkage names, lines as offsets from their
function's first, discriminators, nested inlined calls and call targets. A line's
count is the highest of its instructions', times the factor by which its loop was
unrolled. How good the counts are depends on the input:

Plain samples
	A count is the samples at an instruction, so it follows time, and not how
	often the instruction ran. How often a function was called is estimated from
	its average line, and shared among its callers as the stacks show them.
	Without stacks there are no call targets. A named stream needs no binary.

Branch stacks, from *perf record -b*
	The counts are those of the recorded branches and of the code between them.
	Lines that did not run get 0. A stack of only some kinds of branch, such as
	*-j any_call*, counts as a plain sample. The binary is needed.

A hardware trace, from *trace-decode-aux --itrace=b*
	The same, for every branch, so the counts are exact. What a decode error
	or a loss hides is missing. Do not filter the branches.

A profile is of one build of one binary: the one that *--binary* names, or else the
program with the most samples. If that was recorded in several builds, the one at
its path now is taken, or else the most sampled. The samples of the others are left
out, and a warning counts them. The input must have one event, or *--event*.

# SEE ALSO

*tracepipe*(7), *trace-export*(1), *trace-cat*(1), *trace-decode-aux*(1)
