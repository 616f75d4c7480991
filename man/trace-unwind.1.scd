trace-unwind(1)

# NAME

trace-unwind - turn register and stack dumps into stacks

# SYNOPSIS

*trace-unwind* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Unwinds the samples of *perf record --call-graph dwarf*, puts the user frames
under the kernel's, notes why each stack ends, and drops the registers and dumps.
Other records pass through. It unwinds x86-64, i386, arm64 (with pointer
authentication), 32-bit Arm and s390x, each on any host.

For each frame it takes the first of these that covers the address:

. Go's table of functions, on x86-64 and arm64.
. _.eh_frame_, with or without its index or section headers; for compiled code,
  the unwind data in the runtime's jitdump.
. _.debug_frame_, in the binary or its debug file.
. The instructions of a signal trampoline or a PLT entry.
. The function's own instructions, on x86-64 and arm64. See *CODE WITHOUT TABLES*.
. _.ARM.exidx_ on 32-bit Arm; the frame pointer on x86 and arm64.

A return address outside executable memory is never a frame. A caller that no
table led to has _"via":"instructions"_ or _"via":"frame-pointer"_ in
*trace-print --json*. A damaged table is warned of, and fails *--strict*.

Most samples of *trace-record --call-graph bpf* have their stacks already. This
finishes the others, and keeps their Python frames. See *tracepipe-bpf*(7).

# OPTIONS

*--max-stack* _N_
	Keep the _N_ frames nearest the leaf, the kernel's included. This also cuts
	chains that the kernel recorded. The default is 16384.

*--keep-dumps*
	Pass the registers and dumps on too, for a later stage that reads them. A
	sample is unwound only once.

*--stitch*
	Complete stacks that their dump cut short. See *STITCHING*.

*--unwinder* *cached*|*libdw*|*libunwind*
	What follows a binary's call-frame information. *cached*, the default,
	reduces it to one small rule for each address. The two libraries are slower,
	and serve as a second opinion. All three share the search for files and every
	step above but 2 and 3. *libunwind* fails on any architecture but the host's, and
	leaves _.debug_frame_ to *cached*. *make NO_LIBDW_DWARF_UNWIND=1* and *make
	NO_LIBUNWIND=1* leave the libraries out.

*--stats*
	Also print how many stacks ended in which binary for which reason, with the
	cure.

*tracepipe*(7) has the options and exit statuses that all commands share.

# WHY A STACK ENDS

The reason is _stack_end_ in JSON. With any but the first two, profiles show the
root frame _[truncated]_.

*root*
	The stack is whole. It starts with a process, a thread, a goroutine or a
	coroutine.

*recorded*
	The kernel recorded the chain, and there was no dump.

*dump-too-short*
	The stack goes on past the dump. Record with *--call-graph dwarf,*_SIZE_, up
	to 65528, or try *--stitch*. A signal handler on an alternate stack ends so at
	any size, after the function that was interrupted.

*no-file*, *wrong-build*
	The binary is missing, or is not the recorded build. Give it with *--symfs* or
	*--buildid-dir*. An address in no mapping is *no-file* too.

*no-cfi*
	The code has no unwind table, and neither its instructions nor the frame
	pointer lead anywhere. Give its
	debug file with *--debug-dir*, or build it with *-fasynchronous-unwind-tables*.
	Java needs *-XX:+PreserveFramePointer*.

*bad-cfi*
	The table is damaged or does not fit the stack, as in assembly code with wrong
	directives.

*bad-address*
	The return address is not in executable memory. The table does not fit the
	stack, or the record of a mapping was lost.

*stack-switch*
	Go's runtime has moved to another stack, and the dump does not have the one
	with the callers. Record with *-g*.

*max-stack*
	*--max-stack* cut it.

# CODE WITHOUT TABLES

Hand-written assembly, musl and CPython's *-X perf* trampolines have no unwind
tables. There *trace-unwind* follows the instructions ahead to a return, or else
from the function's start, and so learns where the return address and the saved
registers are. It needs no symbols. On x86-64 it needs a build with Zydis.

The result must lead to a place that can be returned to: just after a call, a signal
trampoline, or the root of a coroutine. If the caller's code is in no file, any
executable memory will do. Otherwise it tries the frame pointer.

A stack is whole when it reaches code that has no caller, such as a C library's
_clone_, *makecontext*(3), or the start of a Boost.Context coroutine. Such code is
recognized because it cannot return, and either has no return address or was never
called. A return address of 0 is a root too.

*make bench ROWS=unwind* measures this on binaries whose tables it hides.

# STITCHING

A deep stack does not fit in its dump, but its outer calls have often been seen in an
earlier sample of the thread. *--stitch* borrows them from there, and marks them with
_"via":"stitched"_.

It recognizes a call by its stack pointer, return address and callee-saved
registers, which do not change until the call returns. The two outermost calls of
the cut stack must both be known. And every call from there to the root must have
been seen under only one chain of callers.

On a program with known stacks of up to 20 KiB and dumps of 8 KiB, it completes
nearly all cut stacks, and about one in seven if two callers with frames of one size
take turns; none wrongly. *make bench ROWS=unwind* measures this.

It borrows only from earlier samples, so a thread that is never sampled near its
root stays cut. If two chains of callers leave the same stack pointer and
registers, stacks under the second are completed wrongly until a sample shows
that chain, and not at all after.

# LIMITS

A search through instructions gives up after 16384 of them. With no symbol, a
function's start is looked for up to 8 KiB back. Code that only an exception
reaches often gets no rule.

The frame pointer skips the caller of a function that sets up no frame, as it
does with *perf record -g*.

_.ARM.exidx_ describes only a function's body, so a sample inside a prologue or
epilogue may end as *bad-cfi* or skip a frame. 32-bit Arm and s390x have no
fall-back to the frame pointer.

The vDSO of another kernel, or of a 32-bit program, has to come from perf's
build-ID cache, so record those without *-N*.

# EXAMPLES

```
perf record --call-graph dwarf -- python3 -c 'sum(range(30000000))'
trace-unwind --stats perf.data | trace-symbolize | trace-fold >out.folded
```

# SEE ALSO

*tracepipe*(7), *tracepipe-runtimes*(7), *trace-symbolize*(1), *trace-fold*(1),
*perf-record*(1)
