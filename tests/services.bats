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
	need_uprobes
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

@test "--descendants holds for probes too" {
	need_bpf
	start_server 3
	need_uprobes
	trace-probe -x server serve -p $! --descendants --for 300ms -o out.trace 2>stderr
	sampled out.trace | diff <(sort workers) -
	diff /dev/null stderr
}

SERVICE=$TOP/contrib/service

has_profiles() {
	[[ -n $(compgen -G "$1/profile.*.trace") ]]
}

@test "trace-service leaves named files, hands each over, and ends well on SIGTERM" {
	start_server 2
	local server=$!
	RECORD_FLAGS='-e page-faults:u -c 1' start "$SERVICE/trace-service" -i 100ms -x 'basename >>handed' \
		'the store' -p $server --descendants
	wait_until has_profiles 'the store/new'
	one_line 2 "another one is recording" "$SERVICE/trace-service" 'the store' -p $server
	kill $!
	wait $!
	rm server
	(cd 'the store' && ls -- *.trace) | diff handed -
	trace-fold --strict the\ store/*.trace | grep -q '^server;serve '
	find 'the store/new' -type f | diff /dev/null -
}

@test "trace-service keeps what it could not hand over for the next run, and removes only its own old files" {
	start_server 1
	mkdir -p store/new store/mine
	local old=profile.20200101T000000.000Z
	touch -d '9 days ago' store/{notes.trace,mine/$old.000001.trace,$old.000001.trace} store/new/.tracepipe.killed
	truncate -s 1M store/$old.00000{2,3}.trace
	touch -d '2 days ago' store/$old.000002.trace
	touch -d '1 day ago' store/$old.000003.trace
	export RECORD_FLAGS='-e cpu-clock:u'
	run -2 "$SERVICE/trace-service" -s 2 -x false store -p "$(cat workers)" --for 20ms
	has_profiles store/new
	"$SERVICE/trace-service" -s 2 store -p "$(cat workers)" --for 20ms
	(cd store && find . -type f | sed -E 's/profile\.20(2[1-9]|[3-9]).*/today/' | sort) |
		lines_are ./.lock ./mine/$old.000001.trace ./notes.trace ./$old.000003.trace ./today ./today
}

@test "trace-service fills a Parquet store with what its files hold" {
	need_tool duckdb
	start_server 1
	RECORD_FLAGS='-e page-faults:u -c 1' PATH=$TOP/contrib/fleet:$PATH "$SERVICE/trace-service" \
		-i 100ms -x 'trace-fleet --add store' streams -p "$(cat workers)" --for 250ms
	trace-fold streams/*.trace >expected
	grep -q '^server;serve ' expected
	trace-query store stacks | diff expected -
}

@test "the cron job profiles a server until that ends, and is silent without one" {
	local job
	job=$(sed -n 's/^\* \* \* \* \* root //p' "$SERVICE/tracepipe.cron")
	export PATH=$SERVICE:$PATH PID_FILE=pid PROFILES=store LOCK=lock RECORD_FLAGS='-e page-faults:u -c 1'
	sh -c "$job" 2>&1 | diff /dev/null -
	start_server 1
	echo $! >pid
	start sh -c "$job" 2>stderr
	local first=$!
	wait_until eval 'grep -qsa "$PWD/server" <(cat store/new/.tracepipe.* 2>/dev/null | zstd -dc 2>&1)'
	sh -c "$job" 2>&1 | diff /dev/null -
	kill "$(cat pid)"
	wait $first
	diff /dev/null stderr
	has_profiles store
}

@test "systemd accepts the unit" {
	need_command systemd-analyze
	cp "$SERVICE/tracepipe@.service" .
	printf '[Service]\nExecStart=/bin/true\n' >web.service
	SYSTEMD_UNIT_PATH=$PWD: systemd-analyze verify --man=no tracepipe@web.service 2>&1 | diff /dev/null -
}
