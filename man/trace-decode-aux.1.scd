trace-decode-aux(1)

# NAME

trace-decode-aux - turn Intel PT, CoreSight and Arm SPE traces into samples

# SYNOPSIS

*trace-decode-aux* [*--itrace*=_LETTERS_] [_OPTION_...] [_FILE_...]

# DESCRIPTION

Replaces the AUX data of a recording with samples, in time order among its other
records. It reads Intel PT; CoreSight ETMv3, PTM, ETMv4 and ETE, in frames or raw
from TRBE; and Arm SPE. PT and CoreSight need the binaries that ran. Compiled
code is read from its jitdump.

A branch's *ip* is its source and its *addr* the target; 0 stands for code that
was not traced. Samples have perf's flags. Where the trace tells of cycles, they
also have the instructions and cycles since the last sample that had them.

AUX data can reach back to the start of a recording, so all input is read before
anything is written. A file's trace is read in place. A pipe's is kept under
_$TMPDIR_, as are the other records. Memory grows with the number of mappings,
context switches and AUX records, and by under 1% of the trace's size.

A trace with no time stamps keeps the order of each buffer, and its samples
follow all other records. CoreSight samples have the time of their AUX record,
unless the recording says that the tracer's time stamps are the kernel's.

# OPTIONS

*--itrace*=_LETTERS_
	What to make. The default is *be*, and for SPE *Me*.

*--dump*
	List the packets as text, less padding, and write no stream.

*--kcore* _FILE_
	Read the kernel's code from a copy of _/proc/kcore_. The default is the
	one in a folder made by *perf record --kcore*. Without one, the code comes
	from a vmlinux, which lacks modules, BPF programs and what the kernel
	patched at boot. Recorded text pokes are applied to either.

*--guest-code*
	A PT guest's code is mapped in its hypervisor process at the same
	addresses, as in KVM's self-tests. Otherwise only a guest's kernel is
	decoded, from *--guestvmlinux*.

*-j*, *--jobs* _N_
	Decode on _N_ threads. The default is one for each CPU, up to 8. Buffers
	are shared out, and so are the stretches between PT's PSB packets and
	between CoreSight's AUX records. The output does not depend on _N_.

*tracepipe*(7) has the options and exit statuses that all commands share.

# LETTERS

*b*, *c*, *r*
	Event _branches_: all that are taken, only calls, or only returns. For
	SPE, event _branch-miss_.

*i*[_PERIOD_]
	Event _instructions_, one sample in each period: _N_*i* instructions,
	_N_*t* ticks, or _N_*ns*, _N_*us* or _N_*ms*. The default is 100us. A
	sample's weight is the instructions since the last. Without time stamps,
	a nanosecond counts as an instruction. For SPE, one operation in _N_.

*g*[_N_], *l*[_N_]
	Add a call stack of at most _N_ frames (default 1024), or the last _N_
	branches (default 64). A call stack holds the calls since the trace began
	or since its last error. Branch samples get only the call stack.

*G*[_N_], *L*[_N_]
	The same for the samples of the recording's other events that have none,
	as of each sample's time. The interrupt that took the sample is left out.

*q*, *qq*
	Decode PT quickly, with no binaries. *i* then gives a sample for each
	address that the trace states: targets of indirect branches, interrupts and
	synchronization points. *b* gives only interrupts, and the starts and ends
	of tracing. *qq* reads only the synchronization points. There are no stacks.
	A trace recorded with *notnt* is always decoded as with *q*.

*I*
	From PT recorded with *event*: event _evt_ for each interrupt, VM exit or
	return from one, and _iflag_ when the interrupt flag changes. The fields
	of _evt_ are _vector_, _exit\_reason_, _data_ (a fault's address or an
	exit's qualification) and _cfe_: 1 interrupt, 2 IRET, 3 SMI, 4 RSM, 5 SIPI,
	6 INIT, 7 VM entry, 8 and 9 VM exit, 10 shutdown, 12 user interrupt,
	13 UIRET, 14 software interrupt, 15 system call. In such a trace, samples
	have the flag _D_ while interrupts are off, and _t_ where that changes.

*e*[*-o*][*-l*]
	A record for each error. Without *e*, one record at the end counts them.
	*-o* ignores overflows, and *-l* lost data.

*w*, *x*
	Event _ptwrite_, with the field _payload_; and event _transactions_.

*p*
	Events _mwait_, _pwre_, _exstop_, _pwrx_, _cbr_ and _psb_, with their
	payloads as fields.

*M*, *f*, *m*, *t*, *a*
	SPE's events _memory_, _l1d-access_ and _l1d-miss_, _llc-access_ and
	_llc-miss_, _tlb-access_ and _tlb-miss_, and _remote-access_. Each has the
	data address, physical address, data source and total latency as its
	weight, and the fields _events_, _latency_, _issue\_latency_,
	_translation\_latency_ and _source_.

*s*_N_
	Skip the first _N_ samples.

*Z*, *T*
	Ignore time stamps; or take CoreSight's as nanoseconds of the kernel's
	clock.

# ERRORS

An error says in which thread, on which CPU, at what time and at which address it
was met. Decoding goes on from the next address or synchronization point in the
trace, with an empty call stack. Errors leave the exit status 0, unless *--strict*
is given. The codes are those of perf's PT decoder:

*3*
	A bad packet, or one of PT's PEBS packets.

*5*
	The code was not found. The subject is its binary, if that is known.
	Only the first entry into each binary is an error. Later ones show as
	branches into it, or to 0, and then a new start of the trace.

*6*, *10*
	The code does not fit the trace, or loops without end.

*7*
	The tracer overflowed.

*8*
	Trace is missing: a gap, or an AUX record marked truncated, partial or
	collided.

# DIFFERENCES FROM PERF

Event names have no modifiers such as _:u_. Call stacks follow a thread from one
CPU to another, and are not cut at 16 frames by default.

In CoreSight traces, a branch just before an exception and the last branch of a
buffer are kept. An indirect jump such as *br x17* is a jump; perf calls it a
return.

The letters *d*, *o*, *y* and *A* are refused. AUX data inside samples
(*--aux-sample*) and emulated PTWRITE are not decoded, and triggers (TRIG) give no
samples. An APX instruction with an EVEX prefix counts as missing code.

# LIMITS

PT time between two MTC packets is that of the first, or with *cyc* is estimated
from the core's ratio, and can differ from perf's by some nanoseconds. So a period
of time gives at most one sample for each timing packet. In a trace
of the kernel, the thread changes at the time of the switch record, which is
near the switch itself. A guest's own time stamps are ignored.

In ETMv4 and ETE, a Q element is a gap, and conditional and data tracing are not
decoded. At most 1,024 elements of a speculating tracer wait to be committed.

These have met real captures:

- PT's packets, times and threads, in per-CPU buffers from a Skylake, though
  without the binaries;
- ETMv4 in frames with an address filter, and raw ETE;
- OpenCSD's samples of ETMv3, PTM, ETMv4 and ETE, some of them from simulators.

These have met only synthetic traces:

- PT's control flow, which is checked against single-stepped runs, perf and the
  listings of libipt's tests;
- PT's event trace, FRED, APX, errata, guests, text pokes and compiled code;
- snapshots;
- CoreSight's time stamps, ETMv4's return stack and AUX_OUTPUT_HW_ID;
- all of SPE, which is checked against perf.

# EXAMPLES

```
perf record -e intel_pt//u ls
trace-decode-aux perf.data | trace-symbolize | trace-print --call-trace
trace-decode-aux --itrace=i1000ige perf.data | trace-symbolize | trace-flame >ls.svg
trace-decode-aux --itrace=i1i perf.data | trace-print -F ip,insn,disasm
```

# SEE ALSO

*tracepipe*(7), *trace-print*(1), *trace-info*(1), *perf-intel-pt*(1)
