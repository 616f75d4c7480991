#!/bin/sh
# What tests/kernel-unwind-guest.bats runs in a virtual machine. It records the whole system, probes
# the kernel and makes a cgroup, so do not run it anywhere else.
# shellcheck disable=SC2016
set -eu
[ "$(hostname)" = lab ]

record() {
	trace-record --call-graph bpf "$@"
}

# An emulated processor takes seconds to pack the first rules.
TRACEPIPE_BPF_DUMPS=1 record -e cpu-clock:u -F 50 -o cases.trace -- sh -c '
	./depths plain 500 512 10000
	for name in library signalled generated reloaded; do
		./depths $name 500 512 4000
	done'
compare-unwinders cases.trace >compared.txt
record -e cpu-clock:u -F 50 -o python.trace -- python3.11 calls.py warm_up,plain,threads 5000

events=/sys/kernel/tracing
echo 'p:lab/nap do_nanosleep' >$events/kprobe_events
record -e context-switches -e sched:sched_switch -e lab:nap -c 10 -o naps.trace -- \
	./depths napping 500 512 1500

cgroups=/sys/fs/cgroup
mount -t cgroup2 none $cgroups
echo +pids >$cgroups/cgroup.subtree_control # which brings in perf_event too
mkdir $cgroups/unwound
./depths plain 300 512 1000000 &
stranger=$!
record -G unwound -e cpu-clock -F 50 -o cgroup.trace -- \
	sh -c "echo \$\$ >$cgroups/unwound/cgroup.procs; exec ./depths plain 500 512 12000"
record -a -e cpu-clock -F 50 -o all.trace -- ./depths plain 500 512 12000
kill $stranger
