#!/usr/bin/env bats
# Recording what runs already, and keeps running: families of processes, and cgroups.
# shellcheck disable=SC2016
load common
load live

setup_file() {
	gcc -O1 -g -o "$BATS_FILE_TMPDIR/server" "$TESTS/programs/server.c"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR/server" .
	need_events
}

# start_server WORKERS: $! is its first process, and the file "workers" lists the others.
start_server() {
	start ./server "$1" >workers
	wait_until has_lines workers "$1"
}

has_lines() {
	(($(wc -l <"$1") == $2))
}

# sampled FILE: the processes that have samples.
sampled() {
	trace-print -q --json "$1" | jq 'select(.type == "sample").pid' | sort -u
}

@test "-p on a server whose children do the work hints at --descendants" {
	start_server 2
	one_line 0 "2 that were already running were not recorded; add --descendants" \
		trace-record -e cpu-clock:u -p $! --for 100ms -o out.trace
}

@test "--descendants records children and grandchildren, with their names and mappings" {
	start_server 3
	trace-record -e page-faults:u -c 1 -p $! --descendants --for 300ms -o out.trace 2>stderr
	sampled out.trace | diff <(sort workers) -
	trace-symbolize --strict out.trace | trace-fold | cut -d' ' -f1 | grep -qx 'server;serve'
	diff /dev/null stderr
	one_line 2 "is for -p" trace-record -a --descendants -o out.trace
}

@test "--descendants holds for system calls too" {
	need_bpf
	start_server 3
	trace-record --syscalls=madvise -p $! --descendants --for 300ms -o out.trace
	sampled out.trace | diff <(sort workers) -
}

@test "a probe takes a list of processes, and leaves no breakpoint once it has ended" {
	need_bpf
	[[ -e /sys/bus/event_source/devices/uprobe ]] || skip "the kernel has no uprobes"
	start_server 9
	code() {
		dd if="/proc/$(tail -n 1 workers)/mem" bs=1 count=1 status=none skip="$((
			0x$(awk -F- '/server$/ { print $1; exit }' "/proc/$!/maps") +
			0x$(nm server | awk '$3 == "serve" { print $1 }')))" | od -An -tx1
	}
	code >before
	trace-probe -x server 'serve request:string' -p "$(paste -sd, workers)" --for 300ms -o out.trace
	code | diff before -
	sampled out.trace | diff <(sort workers) -
}

@test "a process of the list that has ended is a warning, and one that is given twice counts once" {
	start_server 1
	local worker ended
	worker=$(cat workers)
	ended=$(sh -c 'echo $$')
	one_line 0 "process $ended: it had ended" \
		trace-record -e page-faults:u -c 1 -p "$worker,$ended,$worker" --for 300ms -o out.trace
	sampled out.trace | diff workers -
	# Two events on one thread would give two faults in a row between one sleep and the next.
	trace-print -q --json out.trace | jq -se 'map(.time) | [.[1:], .[:-1]] | transpose |
		map(.[0] - .[1]) | max > 0 and (map(select(. < 500000)) | length) * 4 < length'
	one_line 2 "process $ended and all the others: No such process" trace-record -p "$ended,2147483646" -o out.trace
}

@test "a cgroup that does not exist is named" {
	grep -q cgroup /proc/self/mounts || skip "no cgroup file system is mounted"
	one_line 2 "/no/such.service: No such file" trace-record -G no/such.service -o out.trace
	one_line 2 "-G and -p exclude each other" trace-record -G x -p 1 -o out.trace
}
