#!/bin/sh
# What tests/record.bats runs in a virtual machine of two CPUs. It takes one offline, so do not
# run it anywhere else.
set -eu
[ "$(hostname)" = lab ]
online=/sys/devices/system/cpu/cpu1/online

# Few hosts offer the conversion from the time-stamp counter that this one does.
ring >ring.txt

trace-record -a -F 200 -g -o all.trace -- chain 30000000
trace-record -a --syscalls -- sh -c 'sleep 2; calls many 5' | trace-cat |
	trace-syscalls --json | cat >calls.json

echo 0 >$online
trace-record -a -F 200 -o late.trace -- sh -c "echo 1 >$online" 2>late.txt
echo 0 >$online
trace-record -F 200 -o followed.trace -- \
	sh -c "echo 1 >$online; taskset 2 chain 30000000" 2>followed.txt
