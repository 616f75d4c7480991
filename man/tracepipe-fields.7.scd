tracepipe-fields(7)

# NAME

tracepipe-fields - the names by which samples are filtered, sorted, weighed and printed

# DESCRIPTION

A field has one name, wherever a command takes one:

```
trace-filter -e 'labels.service == web && fields.args[2] > 4096'
trace-report --sort labels.service,sym --weight 'args[2]'
trace-flame --weight size
trace-print --csv -F time,build_id,fields.size
```

Not every sample has every field. A filter's test of a missing field is false,
whatever the operator. As a sort key or a column, the field is empty. As a weight,
it leaves the sample out, and it is an error if that leaves none. A negative weight
counts as 0, with a warning.

# FIELDS

## Who, where and when

*comm*, *pid*, *tgid*, *tid*, *cpu*
	The thread's name, its process (by either name), the thread, and the CPU.
	As a key of *trace-report*(1), *pid* is the thread, as in *perf report*.

*host*, *labels.*_KEY_
	The machine's name, and the value of a *--label* of the recording.

*exe_build_id*
	The build ID of the program that the process runs, in hexadecimal.

*time*, *tod*
	Seconds on the recording's clock, and the time of day in UTC.
	*trace-record*(1) always ties the two together, and *perf record* does with
	*-k mono*.

*machine_pid*, *vcpu*
	The guest that a sample comes from.

## What happened

*event*
	The event's name; see *EVENTS*.

*period*, *samples*
	The sample's own weight, and the number 1.

*fields.*_NAME_, *fields.*_NAME_*[*_N_*]*
	A field of a tracepoint, probe or span, and one item of an array. A number
	whose name ends in _\_ns_ is shown as a time.

	Outside of expressions, _fields._ may be left out: *--weight size* means
	*--weight fields.size*. If an event has its own *id*, *flags* or *addr*, the
	short name means that field, and not the one on this page. *cpu*, the times,
	and the fields of threads and frames always have the meaning given here.

*span.*_NAME_
	A field of the span around the sample, from *trace-span --inside*.

*ip*, *addr*
	The sample's address; and the data address, or a branch's target.

*variable*, *symbol_daddr*
	The data address by name, such as _cache_lock_ or _table+0x40_. It needs
	*trace-symbolize --variables*, which names *addr*. *--variables=mutex* names
	the field _mutex_ instead, which may be the argument of a probe. An address on
	the heap or a stack has no name, and stays a number.

*flags*
	Of a decoded branch: _branch_, _call_, _return_, _conditional_, _syscall_,
	_async_, _interrupt_, _tx_abort_, _trace_begin_, _trace_end_, _in_tx_,
	_vm_entry_ and _vm_exit_.

*branches*
	How many entries the branch stack has.

*cpumode*, *id*, *stream_id*, *weight*, *ins_lat*, *retire_lat*, *data_src*, *transaction*, *phys_addr*, *cgroup_id*, *data_page_size*, *code_page_size*, *insn_count*, *cycle_count*
	Numbers of the kernel and the hardware. They also go by the names of
	*tracepipe-dlfilter*(7): *p_stage_cyc*, *cgroup*, *insn_cnt* and *cyc_cnt*.

## Frames

Each frame has these. A sample's are those of its own address, and a report's
totals count the frames of its stack too.

*sym*, *symoff*
	The real function, and that with the offset in it. In a report, two
	functions of one name are two rows, and addresses with no name are one row
	for each object.

*file*, *line*, *srcfile*, *srcline*
	The innermost source position: the path, the line's number, the file, and
	FILE:LINE. A report shows the last two by the file's name, with as many
	folders as it takes to tell files apart.

*dso*, *build_id*
	The object's path, of which a report shows the last part, and its build ID.

*language*
	_python_ for an interpreter's frame, and else _native_.

*mode*
	_user_, _kernel_, _hypervisor_, _guest-user_ or _guest-kernel_.

Functions and source positions need *trace-symbolize*(1).

## Stacks

*stack*, *depth*
	The functions from the root down, between semicolons, and how many there
	are. Inlined ones are included.

*stack_end*
	_root_ or _recorded_ for a whole stack, or else why it was cut: see
	*trace-unwind*(1).

# EVENTS

*--event* takes the full name, or else the first of these that any event has:

. The name without its modifiers: _cycles_ for _cycles:u_.
. The name without its terms and its PMU: _cs_ for _cs/period=1/_.
. A generic event's other name, as _cs_ is of _context-switches_; or the name
  without its group, as _malloc_ is of _probe_libc:malloc_.

On a hybrid CPU, _cycles_ stands for both _cpu_core/cycles/_ and
_cpu_atom/cycles/_, and adds them up; *--sort event* shows each one's share. It
is an error if a short name fits events that differ in more than that.

# SEE ALSO

*tracepipe*(7), *trace-filter*(1), *trace-report*(1), *trace-print*(1)
