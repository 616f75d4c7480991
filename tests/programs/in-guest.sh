#!/bin/sh
# What tests/guest.bats runs in a virtual machine of two CPUs, on any architecture. It records the
# whole system and makes cgroups, so do not run it anywhere else.
# shellcheck disable=SC2016
set -eu
[ "$(hostname)" = lab ]

name() {
	trace-unwind | trace-symbolize --names-only
}

uname -m >machine.txt
trace-record -e cpu-clock:u -F 250 --call-graph dwarf -- ./chain 100000000 | name >dwarf.trace
trace-record -e cpu-clock:u -F 250 -g -- ./framed 100000000 | name >fp.trace
trace-record --syscalls -- ./chain 1 | trace-syscalls --json >calls.json
trace-probe -x chain --call-graph dwarf 'outer n size' 'syscalls%return $retval' -- ./chain 77 |
	name >probes.trace
trace-record -e '{page-faults,minor-faults}:uS' -c 10 -o group.trace -- \
	sh -c './chain 1; true' 2>group.txt

# One program runs outside the cgroup. The other starts outside, and joins one below it later.
cgroups=/sys/fs/cgroup
mount -t cgroup2 none $cgroups
echo +pids >$cgroups/cgroup.subtree_control # which brings in perf_event too
mkdir -p $cgroups/service/worker
./framed 1000000000000 &
stranger=$!
trace-record -G service -F 250 -e cpu-clock:u --switch-events --syscalls=write \
	-x chain --probe syscalls >cgroup.raw &
recorder=$!
until [ -s cgroup.raw ]; do kill -0 $recorder && sleep 0.1 || exit; done
./chain 300000000 &
until grep -q libc /proc/$!/maps && [ "$(cat /proc/$!/comm)" = chain ]; do :; done
echo $! >$cgroups/service/worker/cgroup.procs
wait $!
./chain 1
rmdir $cgroups/service/worker $cgroups/service # which ends the recording
wait $recorder
name <cgroup.raw >cgroup.trace

trace-record -a -F 250 -e cpu-clock:u -- ./chain 50000000 | name >all.trace
trace-record -a -F 250 -e cpu-clock:u --filter-pids $stranger -- ./chain 50000000 | name >hidden.trace
taskset -p 2 $stranger >/dev/null
trace-record -C 1 -F 250 -e cpu-clock:u --for 500ms | name >cpu.trace
kill $stranger

# QEMU's Arm cores count cycles. This makes the two look like a big and a little one.
pmu=$(echo /sys/bus/event_source/devices/armv8*)
[ -e "$pmu" ] || exit 0
for cpu in 0 1; do
	mkdir -p /run/sys/bus/event_source/devices/core$cpu
	cp "$pmu/type" /run/sys/bus/event_source/devices/core$cpu
	echo $cpu >/run/sys/bus/event_source/devices/core$cpu/cpus
done
SYSFS_PATH=/run/sys trace-record -e cycles -c 10000000 -o cores.trace -- \
	sh -c 'taskset 1 ./chain 50000000; taskset 2 ./chain 50000000'
