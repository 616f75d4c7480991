#!/usr/bin/env bats
# trace-record, on programs that it or the test starts.
# shellcheck disable=SC2016
load common
load live

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	gcc -O2 -g -fomit-frame-pointer -o chain "$TESTS/programs/chain.c"
	gcc -O0 -fno-omit-frame-pointer -o framed "$TESTS/programs/chain.c"
	gcc -O2 -static -pthread -o calls "$TESTS/programs/calls.c"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	ln -s "$BATS_FILE_TMPDIR"/{chain,framed,calls} .
}

fold() {
	trace-unwind "$@" | trace-symbolize | trace-fold --weight samples
}

CHAIN='^chain;_start;.*;main;outer;middle;inner;spin$'

@test "dumps at 5 kHz give the program's call chain through trace-unwind, and none is lost" {
	need_root "lock large rings"
	need_events
	trace-record -e cpu-clock:u -F 5000 --call-graph dwarf,16384 -- ./chain 300000000 |
		trace-unwind --strict | trace-cat -z >out.trace
	same 0 "$(info out.trace lost)"
	(($(fold out.trace | share_matching "$CHAIN") >= 90))
}

@test "the profile is perf's, within sampling noise" {
	need_recording
	local script='./chain 100000000; ./framed 100000000; ./chain 100000000' ours theirs
	# Both watch one run, so the machine's load is the same for them.
	record perf.data -e cpu-clock:u -c 250000 --no-buildid -- \
		trace-record -e cpu-clock:u -c 250000 -o out.trace -- sh -c "$script"
	for name in chain framed; do
		ours=$(fold out.trace | sed -n "s/^$name;spin //p")
		theirs=$(perf script -i perf.data -F comm,ip,sym | grep -c "^ *$name .* spin$")
		((ours > 50 && ours * 10 >= theirs * 8 && ours * 8 <= theirs * 10))
	done
}

@test "-g follows frame pointers, also with frequent table resets" {
	need_events
	TRACEPIPE_TABLE_CAP=16 trace-record -e cpu-clock:u -g -- sh -c './framed; ./framed' >out.trace
	(($(fold out.trace | share_matching '^framed;.*main;outer;middle;inner;spin$') >= 85))
}

@test "the stream has the host's facts and the program's build ID, in time order" {
	need_events
	trace-record -o out.trace -- ./chain
	same "$(uname -n) $(uname -r)" "$(info out.trace hostname) $(info out.trace 'os release')"
	same "$(getconf _NPROCESSORS_ONLN)" "$(info out.trace 'nrcpus online')"
	same 600 "$(stat -c %a out.trace)"
	grep -qaF "$(readlink chain)" out.trace
	contains "$(trace-info -q --build-ids out.trace)" "$(readelf -n chain | sed -n 's/.*Build ID: //p')"
	trace-print -q --json out.trace | jq 'select(.type == "sample").time' | sort -nc
}

@test "labels travel in the stream" {
	need_events
	trace-record --label service=web --label 'zone=eu west' -- true | trace-cat -o out.trace
	grep -qaF $'\7service\3web' out.trace # each text follows its length
	grep -qaF $'\4zone\7eu west' out.trace
}

@test "-p finds the mappings that exist, and --for ends the stream and leaves the process" {
	need_events
	start ./chain 1000000000000
	wait_until grep -q libc "/proc/$!/maps"
	wait_until is_named $! chain
	trace-record -e cpu-clock:u --call-graph dwarf -p $! --for 500ms -o out.trace
	kill -0 $!
	(($(fold out.trace | share_matching "$CHAIN") >= 90))
	contains "$(od -An -v -tx1 out.trace | tr -d ' \n')" "$(readelf -n chain | sed -n 's/.*Build ID: //p')"
}

@test "-p ends when its process does" {
	need_events
	start sleep 1000
	local sleeper=$!
	start trace-record -p $sleeper >out.trace
	wait_until test -s out.trace
	kill $sleeper
	wait $!
	same yes "$(info out.trace whole)"
}

@test "--for ends a command, which is no failure" {
	need_events
	run -0 trace-record --for 200ms -o out.trace -- sleep 1000
	same yes "$(info out.trace whole)"
}

@test "Ctrl-C gives a result at the end of the pipeline" {
	need_events
	start setsid env --default-signal=INT bash -c 'trap : INT
		trace-record -e cpu-clock:u -- ./chain 1000000000000 | trace-symbolize |
			tee -i named.trace | trace-fold >folded
		echo "${PIPESTATUS[@]}" >statuses'
	wait_until grep -qsa spin named.trace
	kill -INT -- -$!
	wait $!
	same "0 0 0 0" "$(cat statuses)"
	grep -q '^chain;spin ' folded
}

@test "the command's output goes to standard error only when ours has the stream" {
	need_events
	trace-record -- echo hello >out.trace 2>stderr
	same "hello yes" "$(cat stderr) $(info out.trace whole)"
	same hello "$(trace-record -o out.trace -- echo hello)"
	same input "$(echo input | trace-record -o out.trace -- cat)"
}

@test "the recording of a command that failed is kept whole, says so, and gives exit 1" {
	need_events
	one_line 1 "exited with status 7" trace-record -o out.trace -- sh -c 'exit 7'
	same yes "$(info out.trace whole)"
	contains "$(trace-info -q out.trace)" "exited with status 7"
	run -1 trace-cat --strict -o /dev/null out.trace
	one_line 1 "killed by signal 9" trace-record --strict -o killed.trace -- sh -c 'kill -9 $$'
	same yes "$(info killed.trace whole)"
}

@test "a closed pipe ends the command too" {
	need_events
	trace-record -- sh -c 'echo $$ >pid; exec ./chain 1000000000000' | wait_until test -s pid || true
	wait_until has_ended "$(cat pid)"
}

@test "a slow reader causes loss that is counted exactly" {
	need_root
	need_namespaces
	with_tracefs trace-record -q -m 128K -e syscalls:sys_enter_getppid -- \
		sh -c './calls many 200000; touch finished' | { wait_until test -e finished && cat >out.trace; }
	local lost total
	lost=$(info out.trace lost)
	total=$((lost + $(info out.trace samples)))
	# The shell makes the call too, and some forks, mappings and exits are lost.
	((lost > 0 && total >= 200000 && total <= 200030))
}

@test "tracepoints have their fields, and take globs and filters" {
	need_root
	need_namespaces
	with_tracefs trace-record -e 'syscalls:sys_enter_wr?te' --filter 'count == 3' -o out.trace -- \
		sh -c 'echo longer; ./chain 1'
	same "3 3 3 3 3" "$(trace-print -q --json out.trace | jq 'select(.type == "sample").fields.count' |
		xargs -n1 printf '%d\n' | xargs)"
	one_line 2 "did you mean sched:sched_switch" with_tracefs trace-record -e sched:sched_swich -- true
	one_line 2 "refuses the filter" with_tracefs trace-record -e sched:sched_switch --filter 'x ==' -- true
}

@test "--switch-events records switches, and -c counts events" {
	need_events
	trace-record --switch-events -e page-faults:u -c 1 -o each.trace -- sleep 0.01
	(($(info each.trace '  switch') >= 2))
	trace-record -e page-faults:u -c 10 -o tenth.trace -- sleep 0.01
	(($(info tenth.trace samples) > 0 && $(info tenth.trace samples) * 5 < $(info each.trace samples)))
}

@test "without privileges it records user code, and a refusal names the setting" {
	need_root "drop privileges"
	need_command setpriv
	[[ $(cat /proc/sys/kernel/perf_event_paranoid) == 2 ]] || skip "perf_event_paranoid is not 2"
	local plain=(setpriv --bounding-set=-all --inh-caps=-all)
	"${plain[@]}" trace-record -e cpu-clock --call-graph dwarf -- ./chain >out.trace
	contains "$(trace-info out.trace)" "name: cpu-clock:u"
	one_line 2 "CAP_PERFMON, or kernel.perf_event_paranoid at most 1 (it is 2)" \
		"${plain[@]}" trace-record -e cpu-clock:k -- true
}

@test "mistakes get one line, run nothing and leave no file" {
	need_events
	one_line 2 "did you mean cpu-clock" trace-record -e cpu-clok -- touch ran
	one_line 2 "perf_event_max_sample_rate" trace-record -e cpu-clock:u -F 100000000 -o out.trace -- touch ran
	one_line 2 "not in PATH" trace-record -o out.trace -- no-such-command
	one_line 2 "Permission denied" trace-record -o out.trace -- /dev/null
	one_line 2 "nothing to trace" trace-record
	one_line 2 "put -- before" trace-record touch ran
	one_line 2 "No such process" trace-record -p 2147483646
	one_line 2 "0-65535,0-65535" trace-record -C 0-65535,0-65535 -- touch ran
	one_line 2 "up to 1G" trace-record -m 17179869185G -- touch ran
	one_line 2 "at most 65528" trace-record --call-graph dwarf,70000 -- touch ran
	one_line 2 "neither a tracepoint" trace-record -e cpu-clock --filter x -- touch ran
	[[ ! -e ran && ! -e out.trace ]]
}

# samples FILE FILTER: what jq makes of each sample.
samples() {
	trace-print -q --json "$1" | jq -r "select(.type == \"sample\") | $2"
}

@test "-d gives each page fault its address, and records the mappings of data" {
	need_events
	gcc -O1 -o pages "$TESTS/programs/pages.c"
	trace-record -d -e page-faults:u -c 1 -o out.trace -- ./pages >touched
	trace-print -q -F addr out.trace | awk '{ print $1 }' | grep -xFf touched | diff touched -
	trace-print -q --show-mmap-events out.trace | grep -q 'rw-p .*/pages$'
}

@test "a group with :S reads its members, whose periods add up to the count" {
	need_events
	gcc -O1 -o pages "$TESTS/programs/pages.c"
	trace-record -e '{page-faults,minor-faults,task-clock}:uS' -c 10 -C 0 -o out.trace -- \
		taskset -c 0 ./pages >touched
	samples out.trace 'select(.event != "task-clock") | .event' | sort -u | lines_are minor-faults page-faults
	samples out.trace 'select(.event == "page-faults") | .period' | sort -u | lines_are 10
	local faults
	faults=$(samples out.trace 'select(.event == "minor-faults") | .period' | jq -s add)
	((faults >= $(wc -l <touched) && faults <= 10 * $(samples out.trace .event | grep -c page-faults)))
	contains "$(trace-info -qI out.trace)" "members: 3"
}

@test "-C records only those CPUs, but knows what was mapped on others" {
	need_events
	need_two_cpus
	trace-record -e cpu-clock:u -C 1 --switch-events -o out.trace -- taskset -c 0 sh -c \
		'./framed 10000000; ./chain 1000000000000 & until grep -q libc /proc/$!/maps &&
		[ "$(cat /proc/$!/comm)" = chain ]; do :; done; taskset -cp 1 $!; sleep 0.3; kill $!' >/dev/null
	trace-print -q --json --show-switch-events out.trace | jq .cpu | sort -u | lines_are 1
	fold out.trace >folded
	grep -q '^chain;spin ' folded
	run -1 grep framed folded
	one_line 2 "CPU 9999 is not online" trace-record -C 9999 -o out.trace -- true
}

@test "--per-thread records a command, and says that it leaves out what that starts" {
	need_events
	trace-record -e cpu-clock:u --per-thread --strict --call-graph dwarf -o out.trace -- ./chain
	(($(fold out.trace | share_matching "$CHAIN") >= 90))
	one_line 0 "they were not recorded" trace-record --per-thread -o out.trace -- sh -c './chain 1; true'
	one_line 2 "excludes" trace-record --per-thread -C 0 -o out.trace -- true
}

@test "--filter-pids leaves a process out of samples and switches" {
	need_events
	start ./chain 1000000000000
	local hidden=$!
	start ./chain 1000000000000
	trace-record -e cpu-clock:u --switch-events -p $hidden,$! --filter-pids $hidden --for 300ms -o out.trace
	trace-print -q --json --show-switch-events out.trace | jq .pid | sort -u | lines_are $!
}

@test "a setuid program, which the kernel does not let us see, gets a warning that says so" {
	need_root "make a program setuid"
	need_events
	install -o nobody -m 4755 /usr/bin/sleep setuid
	install -o nobody -m 4755 /usr/bin/id id
	[[ $(./id -un) == nobody && $(cat /proc/sys/fs/suid_dumpable) != 1 ]] || skip "setuid has no effect here"
	one_line 0 "setuid: it is setuid" trace-record -o out.trace -- ./setuid 0
	run -1 trace-cat --strict -o /dev/null out.trace
	one_line 0 "setuid: it is setuid" trace-record -o out.trace -- sh -c './setuid 0; true'
}

@test "a program that may be run but not read gets a warning that says so" {
	need_events
	local plain=()
	((EUID)) || plain=(setpriv "--bounding-set=-dac_override,-dac_read_search" --inh-caps=-all)
	install -m 111 /usr/bin/true unreadable
	one_line 0 "unreadable: it is not readable" "${plain[@]}" trace-record -o out.trace -- ./unreadable
}

@test "in a guest, -a traces all but its own pipeline, and tells of a CPU that comes online" {
	need_guest
	GUEST_CPUS=2 GUEST_APPEND=tsc=reliable "$SHARED/lab/guest.sh" "$LAB_WORK" amd64 out \
		"PATH=$BUILD/bin:$BUILD/tests/unit:$BATS_FILE_TMPDIR:\$PATH; cd /out; sh $TESTS/programs/system-wide.sh"
	cd out
	(($(fold all.trace 2>/dev/null | grep -c '^chain;.*spin') > 0))
	same "calls" "$(jq -r 'select(.name == "getppid").comm' calls.json | grep calls | sort -u)"
	jq -r '.comm | select(test("^(trace-cat|trace-syscalls|cat)$"))' calls.json | diff /dev/null -
	contains "$(cat late.txt)" "CPU 1: came online"
	same "1 2" "$(info late.trace 'nrcpus online') $(info late.trace 'nrcpus avail')"
	same 1 "$(trace-print -q --json followed.trace | jq 'select(.comm == "chain").cpu' | sort -u)"
	same "" "$(cat followed.txt)"
	grep -qx "ok a_live_records_time_lies_between_the_counters_around_it" ring.txt
}
