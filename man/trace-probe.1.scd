trace-probe(1)

# NAME

trace-probe - turn calls, lines and variables into a stream, or into probes for perf

# SYNOPSIS

*trace-probe* [_WHERE_] _PROBE_... *--* _COMMAND_...++
*trace-probe* [_WHERE_] _PROBE_... *-p* _PIDS_++
*trace-probe* [_WHERE_] *-D* _PROBE_ | *-L* _RANGE_ | *-V* _POINT_ | *-F*++
*trace-probe* [_WHERE_] *--add* _PROBE_ | *--list* | *--del* _RULE_

# DESCRIPTION

With a command or *-p*, it sets the probes through BPF and writes a stream: one
sample a hit, with the arguments as typed fields. Nothing stays behind, even
after SIGKILL. Hits that a slow reader loses are counted in the stream. This
needs root and Linux 6.0, and works inside a PID namespace.

*-D*, *-L*, *-V* and *-F* need no privileges, and read programs for x86-64, i386
and arm64 on any machine. *--add*, *--list* and *--del* manage the probes in
tracefs, which *perf record* can use. The syntax is that of *perf-probe*(1).

_WHERE_ holds for the probes that follow it. Without one they go in the running
kernel, whose vmlinux is used if it is installed.

*-x*, *--exec* _FILE_
	A program or library. A bare name, such as _libc.so.6_, is also looked for in
	*PATH*, among the libraries that the process of *-p* has loaded, and where the
	dynamic linker would look for the command's. With *--target-ns* _PID_, it is a
	path in the mount namespace of that process.

	As in perf, an absolute path as the first word needs no *-x*. So
	*trace-probe /bin/bash readline* adds that probe to tracefs.

*-k*, *--kernel* _VMLINUX_
	The kernel, with this file's debug information. Another build than the
	one that runs cannot be probed, and *-L* and *-V* warn of it.

*-m*, *--module* _NAME_|_FILE_
	A kernel module.

# PROBES

A _PROBE_ is one word of the shell. Values that can be nothing else, such as
_%ax_ or _$retval_, may also follow it as words of their own.

```
[[GROUP:]EVENT=]POINT [[NAME=]VALUE[:TYPE][@user]]...
```

## Points

_FUNC_[*@*_FILE_]
	The entry of every overload, clone and inlined copy. _FUNC_ is a glob, and
	may be qualified: _f_, _K::f_ and _ns::K::f_ all match _ns::K<int>::f_. In
	unoptimized code, a probe that reads variables goes after the prologue. A
	backslash escapes a blank or one of _=@+:;%_.

_FUNC+OFFSET_, _FUNC_*%return*
	That many bytes in, or at its return. An offset inside an instruction is
	refused, except by *-D*. Inlined copies have no return.

_FUNC_*:*_LINE_, _FILE_*:*_LINE_
	Where a line begins. In a function, line 0 is its declaration.

_FUNC_*;*_PATTERN_, _FILE_*;*_PATTERN_
	Each line that the glob matches as a whole, blanks aside.

*%*[_PROVIDER_*:*]_NAME_
	An SDT marker. Its operands are _arg1_ and on, and are read by default.

_0xADDRESS_[*%return*]
	An offset in the file, or an address in the kernel. One that is not code
	is refused, except by *-D*.

Events have perf's names. A probe of _malloc_ is _probe_libc:malloc_ in libc, and
_probe:malloc_ in the kernel. Its return is _malloc\_\_return_, its line 12
_malloc_L12_, and an address _abs_ADDRESS_. A marker is _sdt_PROVIDER:NAME_. Each
_::_ becomes an underscore. If two points would have one name, the second gets a
number. In tracefs, so does a copy of a function whose arguments are elsewhere.

## Values

_VARIABLE_, then any of *->*_MEMBER_, *.*_MEMBER_ and *[*_N_*]*
	A parameter, local or global. If only some of a point's places can read
	it, the others leave it out, with a warning.

*$params*, *$vars*
	The parameters, or those and the locals, that can be read there. A structure
	that the compiler took apart comes as _NAME_MEMBER_.

*$retval*
	The return value. Members may follow it. Its field is _retval_.

*%*_REG_, *$argN*, *$stackN*, *$comm*, *@*_SYMBOL_, *\\*_NUMBER_, *+*_OFFSET_*(*_VALUE_*)*
	As tracefs has them. They need no debug information.

A _TYPE_ is *u*, *s* or *x*, perhaps with 8, 16, 32 or 64 and *[*_COUNT_*]*;
*string*; or a bit field, _bWIDTH@OFFSET/SIZE_. By default it is the
variable's own, and an array of char is a string. *ustring* and *@user* make a
kernel probe read the process's memory. A value behind a bad pointer is missing
from that sample.

# OPTIONS

## Running

*-p*, *--pid* _PIDS_
	Probe running processes, until they end, *--for* _TIME_ is over, or Ctrl-C.

*--inherit*
	Probe child processes too. This puts breakpoints in every process that maps
	the file, which slows them, so by default only threads are followed and a
	warning tells of children that were missed. Kernel probes always follow
	children.

*--label* _KEY_=_VALUE_
	Label the recording, as in *trace-record*(1).

*--descendants*
	As *--inherit*, and with *-p* also the children that run already, such as
	a server's workers.

*-G*, *--cgroup* _CGROUP_++
*--all-cpus*
	Report the hits of a cgroup, as *trace-record*(1) names it, or of every
	process. Both put breakpoints in every process that maps the file.

*-g*, *--call-chains*, *--call-graph* *fp*|*dwarf*[,_SIZE_], *--mmap-pages* _SIZE_
	Stacks, and the size of each CPU's ring, as in *trace-record*(1).

*--no-inlines*, *--inlines*
	Leave out the inlined copies of a function, or probe them too, which is the
	default.

*--max-probes* _N_
	How many places one point may stand for. The default is 1024, and for *-D*
	there is no limit.

## Asking

*-D*, *--definition* _PROBE_
	Print the lines for _kprobe_events_ or _uprobe_events_.

*-L*, *--line* _FUNC_[*@*_FILE_]|_FILE_[*:*_LINE_[*+*_COUNT_|*-*_LINE_]]
	Print source, with a number on each line that can be probed. *-s*,
	*--source* _DIR_ says where the source is now.

*-V*, *--vars* _POINT_
	List the variables that can be read. *--externs* adds the file's globals.
	*--range* lists all, as _[VAL]_ or _[INV]_ at the point, with the byte
	ranges of the function in which each can be read.

*-F*, *--funcs*[=_RULE_]
	List functions, mangled with *--no-demangle*. The default rule is _!\_\*_,
	and _%\*_ lists markers.

*--filter* _RULE_
	Limit *-F* and *-V*. A rule is globs joined by *|*, *&*, *!* and parentheses.

## Managing

*-a*, *--add* _PROBE_
	Add all the probes or none, and print their events. *-f*, *--force* numbers
	a name that is taken. *-n*, *--dry-run* changes nothing.

*-l*, *--list*[=_RULE_], *-d*, *--del* _RULE_
	List with source positions, or delete, the events whose _EVENT_ or
	_GROUP:EVENT_ matches.

*tracepipe*(7) has the options and exit statuses that all commands share.

# LIMITS

Probes cannot read floating-point registers, thread-local variables, or values
that the compiler computes instead of storing. A floating-point value in memory
shows as its bits, and a structure as its first 8 bytes. A sample has at most 64
values and 8 KiB, a string 1023 bytes and an array 64 items.

A function that gcc has split into _f_ and _f.part.0_ is hit twice by a call that
reaches the part.

A pending *%return* probe replaces the return address, so neither a C++ exception
nor the unwinding of a stack dump gets past it, and Go programs are refused one.
The kernel drops the returns of calls that are nested too deeply, 64 in a
program, without counting them. Before Linux 6.6, a running *%return* probe
cannot read a program's globals.

Running has been tested on x86-64, with 64-bit and 32-bit programs, and on emulated
arm64.

# DIFFERENCES FROM PERF PROBE

Offsets and locations equal those of perf 6.1, except where perf:

- misses inlined copies, aliases and functions without parameters;
- takes clang's optimized code for unoptimized, and skips its prologue;
- reads, at the entry, a frame that is not there yet, or a register that holds
  the value only later;
- takes a masked or shifted register for an address, or a piece of a structure
  for all of it;
- adds to *$params* those of a call that is inlined at the same place.

There is no cache of probes, so no *--cache*: markers are read from the file.

# EXAMPLES

Which files does ls open, and how much does it allocate?

```
trace-probe -x libc.so.6 'fopen path=$arg1:string' 'malloc size=$arg1:u' -- ls |
	trace-print
```

The slow calls of a function, with their arguments:

```
trace-probe -x ./server 'handle req->id' 'handle%return $retval' -- ./server |
	trace-span | trace-filter -e 'period > 5ms' | trace-print
```

# SEE ALSO

*tracepipe*(7), *trace-record*(1), *trace-span*(1), *trace-print*(1), *perf-probe*(1)
