#!/bin/sh
# What tests/probe-live.bats runs in a virtual machine. It probes the kernel, so do not run it
# anywhere else.
# shellcheck disable=SC2016
set -eu
[ "$(hostname)" = lab ]
write=0x$(awk '$3 == "vfs_write" { print $1 }' /proc/kallsyms)

trace-probe -o open.trace 'do_sys_openat2 path=$arg2:ustring' 'do_sys_openat2%return $retval:s64' \
	-- sh -c 'cat absent 2>&1; true'
trace-probe -o absolute.trace "$write size=%dx:u64" -- sh -c 'echo abc; /bin/echo 12345'
trace-probe -o module.trace -m overlay ovl_open -- cat /etc/passwd
trace-probe -o everywhere.trace -x ./probed --all-cpus 'tick number' -- ./probed family

trace-probe --add 'vfs_write size=%dx:u64' -m overlay --add ovl_open
trace-probe --list >list.txt
perf record -q -N -e probe:vfs_write sh -c 'echo abc'
perf script >script.txt
trace-probe --del 'vfs*|ovl*'
trace-probe --list >left.txt
