trace-kvm(1)

# NAME

trace-kvm - count and time the exits of KVM guests

# SYNOPSIS

*trace-kvm* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Reads a recording of KVM's tracepoints, from *trace-record*(1) or *perf kvm stat
record*. For each cause it prints the count, the shares of all counts and of all
time, and the least, greatest, mean and total time. It knows the exits of Intel
VMX, AMD SVM and arm64. A reason that has no name is *unknown-0x*_N_.

What lacks its beginning or end, or spans lost events, is not counted. If the
input is cut or damaged, nothing is printed.

# OPTIONS

*--event* *vmexit*|*mmio*|*ioport*
	What to count and time.

	*vmexit*, the default, has a row for each reason of an exit. It needs the
	events *kvm:kvm_entry* and *kvm:kvm_exit*.

	*mmio* has a row for each address, and needs *kvm:kvm_mmio* too. A write is
	timed up to the next entry, and a read from the exit before it.

	*ioport* has a row for each port, and needs *kvm:kvm_pio*. An access is timed
	up to the next entry.

*--time-in* *host*|*guest*|*perf*
	*host* times what an exit costs, from the exit to the next entry. *guest* times
	how long the guest ran before it. The default, *perf*, does as *perf kvm stat
	report*: *host* on x86, but *guest* on arm64. The last line of the table says
	which it was.

*--vcpu* _LIST_
	Only these virtual CPUs, as in 0,2-3. arm64's tracepoints have no such
	number, so it comes from a thread name like _CPU 2/KVM_, or else from the
	order in which a process's threads first entered the guest.

*-p*, *--pid* _PIDS_
	Only the guests that these processes run.

*-k*, *--key* _KEY_
	Sort by *sample* (the count, and the default), *time* or *mean_t* (the
	mean), *percent_time* (the total), *min_t*, *max_t* or *ev_name*.

*--json*
	JSON Lines with *reason*, *count*, *count_percent*, *time_percent*, *min*,
	*max*, *mean* and *total*. Times are in nanoseconds.

*tracepipe*(7) has the options and exit statuses that all commands share.

# LIMITS

SVM and arm64 are tested on real recordings, and VMX on made-up events.

# EXAMPLES

As root, on a host of guests:

```
trace-record -a --for 10s -e kvm:kvm_entry,kvm:kvm_exit | trace-kvm --key time
```

# SEE ALSO

*tracepipe*(7), *trace-record*(1)
