trace-print(1)

# NAME

trace-print - print samples as perf script does, or as JSON Lines or CSV

# SYNOPSIS

*trace-print* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Prints each sample as it comes, so it also follows a live *perf record -o -*.
The default text is that of *perf script* 6.1, which FlameGraph's collapser,
speedscope and the Firefox Profiler read. Stacks come from *trace-unwind*(1) and
names from *trace-symbolize*(1). Several files are printed one after the other;
*trace-cat*(1) merges them by time, and lists the kinds of perf.data that open.

In text and CSV, a control character or invalid UTF-8 in a name or payload is
written as _\\xNN_, _\\n_, _\\t_ or _\\r_.

# OPTIONS

*-F*, *--fields* [_CLASS_:]_LIST_
	The fields to show, between commas. *-F comm,ip,sym* shows only those, and
	*-F +srcline,-period* changes the default. Their order on the line is fixed.
	_CLASS_ limits the choice to *hw*, *sw*, *trace*, *raw*, *break* or *synth*
	events. The option may be repeated.

	Any field of *tracepipe-fields*(7) will do too, such as *labels.*_KEY_,
	*fields.*_NAME_ or *build_id*. Text shows those as NAME=VALUE, and CSV as its
	last columns. With *--json*, a list picks the keys, and _+field_ adds one.

*--json*, *--csv*
	Print JSON Lines or CSV, described below.

*--ns*
	Show times to the nanosecond.

*--reltime*, *--deltatime*
	Count times from the first line, or from the line before.

*--call-trace*, *--call-ret-trace*
	Print only the calls of a decoded hardware trace, or its calls and returns,
	each with its function indented by depth. The depth comes from the returns
	or the call stacks, so decode with *--itrace=b*, *cr* or *cg*.

*-G*, *--hide-call-graph*
	Show the sample's address, and not its stack.

*--max-stack* _N_
	Show at most _N_ frames, from the leaf.

*--full-source-path*
	Show the whole path in *srcline*.

*--header*, *--header-only*, *-I*, *--show-info*
	Start with comment lines on the machine and its events, or print only
	those. *-I* adds topology and the other features. _captured on_ is in UTC.
	It is the recording's wall clock, or else the time of a perf.data file.

*--show-task-events*, *--show-mmap-events*, *--show-switch-events*, *--show-namespace-events*, *--show-cgroup-events*, *--show-lost-events*, *--show-throttle-events*, *--show-bpf-events*, *--show-text-poke-events*
	Also print those records, in text or JSON.

*--dlfilter* _PLUGIN_, *--dlarg* _ARG_, *--dlfilter-output* _FILE_, *--list-dlfilters*, *-v*, *--verbose*
	Run a plugin on each sample, as in *trace-filter*(1). What it prints
	comes in front of the sample's line.

*tracepipe*(7) has the options and exit statuses that all commands share.

# FIELDS

*host*, *machine_pid*, *vcpu*, *comm*, *pid*, *tid*, *cpu*
	Who ran, and where.

*misc*
	The CPU mode: *K*ernel, *U*ser, *H*ypervisor, *G*uest kernel, *g*uest user.

*time*, *tod*
	The recording's clock, and the wall clock in UTC. *tod* needs
	*perf record -k CLOCK_MONOTONIC*.

*period*, *event*, *trace*, *synth*, *bpf-output*
	What was sampled, and its payload.

*ip*, *sym*, *symoff*, *dso*, *dsoff*, *srcline*, *stack*
	The address, or each frame of the stack, and what to say of it.

*addr*, *data_src*, *weight*, *ins_lat*, *retire_lat*, *phys_addr*, *data_page_size*, *code_page_size*, *cgroup*
	The memory access, or a branch's target, and the control group.

*iregs*, *uregs*
	Registers at the interrupt, and in user space.

*brstack*, *brstacksym*, *brstackoff*
	The last branches, as addresses, names or file offsets.

*brstackinsn*, *brstackinsnlen*
	The x86 instructions that ran between the last branches, oldest first,
	as bytes or with *disasm* as text. The second adds their lengths.

*srccode*
	The text of the source line, wherever a thread comes to another. With
	*brstackinsn*, that of each instruction. Files of up to 64 MiB are read
	from the paths in the debug information.

*flags*, *ipc*, *callindent*
	What a hardware trace says of a branch or instruction. Its decode errors are
	printed at their place as _instruction trace error_ lines, and in JSON with
	the type _error_.

*insn*, *insnlen*, *disasm*
	The x86 instruction at the sample's address: its bytes, length and AT&T
	text. They are read from the binary or jitdump, so text pokes do not show.

A field that an event was not recorded with is left out, with a warning.

# JSON

One object for each sample, with _"type":"sample"_ and every field that was
recorded. Addresses are hexadecimal strings, and _time_ is in nanoseconds;
*--reltime* keeps it within what jq and awk hold exactly. Invalid UTF-8 becomes
U+FFFD.

_event_, _time_, _tod_, _cpu_, _pid_, _tid_, _comm_, _period_, _ip_, _mode_
	As in text. _host_ is added when there are several recordings, and
	_late_ when the sample is out of time order. _labels_ is an object of the
	recording's labels, if it has any.

_stack_, _stack_end_
	Frames from the leaf up, each with _ip_, _dso_, _vaddr_, _sym_,
	_symoff_, _file_, _line_ and _inlined_ where known, _language_ if it is
	an interpreter's, and _via_ if it was
	not found by the kernel or by call-frame information. A sample without
	a stack has one frame, for its address.

_fields_
	A tracepoint's or probe's payload: numbers, strings and arrays by their
	declared types, pointers as addresses. Any other payload is _raw_, in
	hexadecimal.

_addr_, _target_, _flags_, _insn_, _insn_count_, _cycle_count_
	_target_ is _addr_ as a frame, for branches and page faults.

_branches_, _branch_index_
	The last branches, newest first: frames _from_ and _to_, _mispredicted_,
	_in_tx_, _abort_, _cycles_, _type_, _speculation_, _privilege_ and
	_counters_.

_weight_, _ins_lat_, _retire_lat_, _data_src_, _data_src_text_, _phys_addr_, _data_page_size_, _code_page_size_, _transaction_
	The memory access or transaction.

_read_
	Counter values, each with _value_ and, as recorded, _enabled_,
	_running_, _id_ and _lost_.

_uregs_, _iregs_, _dump_size_, _aux_, _id_, _stream_id_, _cgroup_, _cgroup_id_, _machine_pid_, _vcpu_
	Registers are by perf's names. Of a stack dump, only the size is shown.

The *--show-* options add objects of type _comm_, _fork_, _exit_, _mmap_,
_switch_, _namespaces_, _cgroup_, _lost_, _throttle_, _unthrottle_, _ksymbol_,
_bpf_ and _text_poke_.

# CSV

A line of column names, then a row for each sample. The default columns are
comm, pid, tid, cpu, time, period, event, trace, ip, sym and dso, after host if
there are several recordings. *-F* chooses others, except lists such as
registers and branches. *stack* is the folded stack, and *time* is in seconds.
Text that a spreadsheet would run as a formula gets an apostrophe in front.

# DIFFERENCES FROM PERF

- A return address is named by its call, at the address before it. perf names
  the address itself, which is the next function after a call that does not
  return. The address shown is the same.
- Of several symbols at one address the choice can differ, and PLT stubs and the
  vDSO get names where perf has none. Data addresses get no symbol.
- Names and payloads are escaped, so that a sample keeps to its lines.
- Guest samples are always printed. perf drops them unless it is told of a guest.
- *misc* has one letter for the mode; perf prints *KGg* for guest user code.
- *tod* is in UTC, so that output does not depend on the time zone.
- Stacks are whole; perf cuts them at 127 frames.
- *--header* has the facts of *trace-info*(1), and only the main ones of each
  event.
- A module that has a build ID shows as its path, and any other as _[name]_.
  That is perf's rule too, except with *--buildid-mmap*.
- A tracepoint is printed as its format says, by C's rules. perf has plugins for
  some, lacks _%c_, takes every number as unsigned in an expression, and counts a
  name that only the kernel knows as 0. Here that name makes the value _?_.

# LIMITS

Kernel functions that a tracepoint prints with _%ps_ are looked up by this
command, so they need the recorded kernel's symbols, or *--kallsyms*.

A payload is printed as _name=value_ pairs if its format calls a function of the
kernel, nests more than 200 levels, divides by zero, reaches outside an array or
gives more than 1 MiB of text. Widths stop at 1,024.

perf's *metric* field is not offered.

# EXAMPLES

```
trace-unwind perf.data | trace-symbolize | trace-print -F +srcline
trace-symbolize perf.data | trace-print --json | jq -r '.stack[0].sym'
```

# SEE ALSO

*tracepipe*(7), *trace-cat*(1), *trace-info*(1), *perf-script*(1)
