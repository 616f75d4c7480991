trace-symbolize(1)

# NAME

trace-symbolize - give addresses their function, file, line and inlined callers

# SYNOPSIS

*trace-symbolize* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Names each distinct address once, and writes a stream that needs no binary to be
printed, filtered or reported on.

An address has exactly one function that is not inlined, which comes from a
symbol table. Inlined calls, files and lines come from DWARF 2 to 5. A return
address is looked up at its call. C++, Rust, D and OCaml names are demangled,
without parameters. A stub is _NAME@plt_. A label inside an assembly function
goes by the name of that function.

Among aliases the choice is perf's: not weak, then global, then fewest leading
underscores, then longest. Where identical functions were folded into one, the
name is that of the function whose lines and inlined calls DWARF has.

Chains from *-g* lose callers in code that keeps no frame pointer. They are left
as recorded, but when a quarter or more of them are affected, a warning names the
binaries. See *tracepipe-runtimes*(7).

A file that is missing, damaged or of another build costs its own names and one
warning. With *--strict* it is also exit 1. So is a file that is overwritten in
place while it is being read; one that is replaced, as linkers do, does no harm.

A stream can be symbolized again, with the files that were missing. That adds the
names and lines that it lacked, and takes back their warnings. Stacks that
*trace-unwind* had to cut stay cut, and a warning says so.

# OPTIONS

*--jit-wait* _TIME_
	In a live pipeline, let the output fall behind by at most _TIME_ while
	waiting for the names of JIT code. By default there is no limit.

*--guest-code*
	A guest's code is mapped in its hypervisor process at the same addresses,
	as in KVM's self-tests. Name it from there.

*--names-only*
	Read symbol tables and no DWARF: functions only. A later pass without it
	adds the rest.

*--by-address*
	Give a function that has no symbol a name of its own, from the start
	address that _.eh\_frame_ has for it: _[postgres+0x1a2b0]_ in place of
	_[postgres]_. It can then be sorted and annotated. *addr2line*(1) takes
	that address, and a later pass with the debug file gives the real name.

*-j*, *--jobs* _N_
	Read DWARF on at most _N_ threads. The default is one for each CPU.

*--variables*[=_FIELD_]
	Name the static variable, in .bss too, that each sample's data address lies
	in. The field *variable* then has it: see *tracepipe-fields*(7). The address
	is *addr*, from *trace-record -d*, or else _FIELD_, such as a probe's argument.

*tracepipe*(7) has the options and exit statuses that all commands share,
among them those below that say where files are.

# FINDING FILES

## Binaries

In this order:

. The cache or pack given with *--buildid-dir*.
. The recorded path, less " (deleted)", and under *--symfs* if that is given.
. perf's cache, _~/.debug_, and _.build-id_ in the folders of debug files.
. Without *--symfs*, the process itself under _/proc_, if it still runs here.
  That reaches deleted files and those in containers.
. Any file of that build ID under *--symfs*, *--buildid-dir* or *--debug-dir*,
  whatever its name, among the first 50,000 entries of each.
. The debuginfod servers in *DEBUGINFOD\_URLS*. Nothing else uses the network.

A file must have the recorded build ID. Where none was recorded, as in pipe mode,
it must have the recorded inode and generation. The vDSO is this machine's own if
that is the recorded one. If only the debug file of a build is found, that gives
names and lines, though *trace-unwind* needs the binary itself.

perf notes one build ID for each path. If a program or library was replaced
during the recording, the ID counts only for the last file, and the others must
have their inodes. *perf record --buildid-mmap* and *trace-record* note each
build.

*trace-info --pack* _DIR_ gathers all that a recording needs, so that
*--buildid-dir* _DIR_ gives the same result on another machine.

## Debug files

They are looked for by build ID in *--debug-dir*, _/usr/lib/debug_ and the
caches; by debug link beside the binary, in _.debug_ there, and in those folders;
and on the servers. Each must have the binary's build ID, or else the link's
checksum. Failing that, MiniDebugInfo gives functions. Sections may be compressed
with zlib or zstd. The shared file of *dwz*(1) is found likewise. A binary with no
section headers has the symbols that it exports.

Split DWARF is looked for in a package, _BINARY.dwp_, beside the binary or its
debug file or in those folders; and then in the _.dwo_ or object file, beside the
binary and where it was compiled.

## debuginfod

A file over *DEBUGINFOD\_MAXSIZE* or *DEBUGINFOD\_MAXTIME* costs a warning. If no
server can be reached, there is one warning and none is asked again. elfutils'
client takes any refusal, such as 403 or 503, for "not found", and remembers that
for ten minutes; *DEBUGINFOD\_VERBOSE=1* shows the real answer. A kernel or module
is asked for too, except with *--names-only* when there is a kallsyms.

## The kernel

A vmlinux or module file gives lines too, so it is preferred. It is that of
*--vmlinux*, or one with the recorded build ID at its usual path or among the debug
files. Otherwise names come from the first of these:

. The file of *--kallsyms*. It also wins over a vmlinux that you have not named.
. The copy in a pack.
. _/proc/kallsyms_, if the recorded kernel is running here.
. The copy in perf's cache.

Each boot puts the kernel at another address, which is allowed for. But modules move
on their own, so only the kallsyms of the same boot can name them. A copy may be
compressed with *gzip*(1), and one that is cut short gets a warning. BPF programs
are named by the recording itself.

A guest's kernel is named by *--guestvmlinux*, *--guestkallsyms*, or
_proc/kallsyms_ in the guest's root. That root is _DIR/PID_ for *--guestmount*
_DIR_, where _PID_ is the hypervisor's, or _DIR_ itself if the recording does not
tell guests apart.

## JIT code

A jitdump that the process has mapped is read in place, with its lines. There is
no inject step, and nothing is written. A runtime may use one address for different
code over time, so the jitdump's clock must be matched with the recording's. That is
exact if the recording was made with *-k mono*, or the file counts processor cycles.
Otherwise they are matched at the moment when the file was mapped. If that was
before the recording, the last code at each address is assumed, with a warning.

Where there is no jitdump, or it lacks an address, _/tmp/perf-PID.map_ is read.
Its last line for an address wins. Both files are looked for in a pack, under
*--symfs*, at their own path, and in the container of a process that still runs.
A line of a perf map can have up to 1 MiB. If JIT code has no name in more than
3% of the samples, a warning says so and *--strict* fails.

Runtimes buffer these files, or write them only at exit. So in a live pipeline,
a sample waits until its name is certain, its process has ended, or the input
has. Meanwhile the input is put aside in *TMPDIR*, and the recorder is not held
up. *--jit-wait* limits the delay, for a pipeline whose output must keep
flowing. A container's files are held open from its first JIT mapping on, so
name its samples while it runs.

JIT code is usually in anonymous memory. It may also be in a memfd or a file that
is not ELF, such as a precompiled .NET DLL. Anonymous memory that takes the place
of a program's own text, as with *node --use-largepages=on*, is a copy, and keeps
the program's names. The same is assumed for a library, with a warning, unless a
perf map or jitdump lists code there.

```
node --perf-prof
java -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions \\
	-XX:+DumpPerfMapAtExit
```

# THE CACHE

What is costly to derive is kept on disk: large symbol tables, the lines and
inlined calls of each compilation unit that was hit, and the running kernel's
symbols. Any later recording of the same binaries gains by it. The output is the
same with it, without it, and with it damaged, full or read-only.

An entry belongs to one file, by its build ID, size and time of change, so a debug
file that is installed later is used. Entries can be read only by their user, and
any number of commands may share them. The kernel's are used only in the same
boot, with the same modules, and while _/proc/kallsyms_ shows that user addresses.
The folder may be removed at any time.

*TRACEPIPE\_CACHE*
	The folder, or empty for no cache. The default is _tracepipe_ in
	*XDG\_CACHE\_HOME*, or else in _~/.cache_.

*TRACEPIPE\_CACHE\_SIZE*
	The limit, such as 200M. The default is 1G. What has gone unused the
	longest is removed first.

# DIFFERENCES FROM LLVM-SYMBOLIZER

Inlined functions, files and lines are the same, except that we add the C++ scopes
of a function to which gcc gives no mangled name. The real function's name may
differ in these ways, mostly because llvm-symbolizer reads no symbols from a
separate debug file, and takes that name from its DWARF.

*suffix*
	We keep the symbol's version, or the compiler's mark of a clone or part,
	as perf does: _memcpy@@GLIBC\_2.14_, _tok\_get.lto\_priv.0_, _f.cold_.

*alias*
	Several symbols have the address, by design or because identical
	functions were merged, and the two tools choose differently.

*no DWARF*
	Assembly such as _\_init_ has only a symbol in the debug file.

*PLT stub*
	llvm-symbolizer has no name for one.

llvm-symbolizer also repeats a relative compilation folder, as in
_./malloc/./malloc/malloc.c_.

# LIMITS

Without a build ID in the recording, a wrong file can go unnoticed. A file under
*--symfs* is taken on trust. So is one that was overwritten in place, or that has
reused an inode on a file system with no generations. A file that has replaced a
deleted one is used, with a warning, if its code ends in the same page.
*trace-record* and *perf record --buildid-mmap* avoid all that.

A _.debug\_info_ of more than 48 MiB that is compressed with zlib is read a unit
at a time. Other compressed sections are inflated whole. When the process grows
past 216 MiB, they move to a file in *TMPDIR*, so only a single section that is
larger than that takes more memory. *--names-only* reads none of them. Each time
512 more binaries have been opened, the idle ones are closed.

A kallsyms that is given by an option, and a perf map, are taken on trust. A
kallsyms may have 256 MiB. A host's samples of a guest's user space have no names
without *--guest-code*, since the recording has no mappings for them.

# EXAMPLES

```
trace-unwind perf.data | trace-symbolize | trace-fold
trace-info --pack files perf.data
export TRACEPIPE_BUILDID_DIR=files
trace-unwind perf.data | trace-symbolize -o named.trace
```

# SEE ALSO

*tracepipe*(7), *trace-unwind*(1), *trace-info*(1)
