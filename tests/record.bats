#!/usr/bin/env bats
# trace-record, on programs that it or the test starts, and on a made-up sysfs.
load common
load live

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	gcc -O2 -g -fomit-frame-pointer -o chain "$TESTS/programs/chain.c"
	gcc -O0 -fno-omit-frame-pointer -o framed "$TESTS/programs/chain.c"
	gcc -O2 -static -pthread -o calls "$TESTS/programs/calls.c"
	make_sysfs
}

# put FOLDER FILE=TEXT...
put() {
	local folder=sys/bus/event_source/devices/$1 pair
	for pair in "${@:2}"; do
		mkdir -p "$(dirname "$folder/${pair%%=*}")"
		echo "${pair#*=}" >"$folder/${pair%%=*}"
	done
}

make_sysfs() {
	put intel_pt type=8 nr_addr_filters=2 caps/{mtc=1,mtc_periods=249,psb_cyc=1,psb_periods=3f} \
		format/{pt=config:0,cyc=config:1,mtc=config:9,tsc=config:10,noretcomp=config:11} \
		format/{branch=config:13,mtc_period=config:14-17,psb_period=config:24-27}
	put arm_spe_0 type=9 cpumask=0-1 caps/min_interval=1024 \
		format/{ts_enable=config:0,load_filter=config:33,min_latency=config2:0-11}
	put cs_etm type=10 sinks/{tmc_etr0=0x8a3b1c2d,tmc_etf0=0x11} \
		format/{contextid=config:14,timestamp=config:28,retstack=config:29,sinkid=config2:0-31}
	put cpu_core type=4 cpus=0-1 format/{event=config:0-7\,32-35,umask=config:8-15} \
		events/mem-loads=event=0x1cd,umask=0x1
	put cpu_atom type=11 cpus=2-3
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	ln -s "$BATS_FILE_TMPDIR"/{chain,framed,calls} .
}

dry_run() {
	SYSFS_PATH=$BATS_FILE_TMPDIR/sys trace-record --dry-run "$@"
}

# member NAME OPTION...: of the attrs that would be used.
member() {
	dry_run "${@:2}" | sed -n "s/^  $1: //p" | xargs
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
	contains "$(od -An -v -tx1 out.trace | tr -d ' \n')" "$(readelf -n chain | sed -n 's/.*Build ID: //p')"
	trace-print -q --json out.trace | jq 'select(.type == "sample").time' | sort -nc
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
	# shellcheck disable=SC2016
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
	one_line 2 "at most 65528" trace-record --call-graph dwarf,70000 -- touch ran
	one_line 2 "neither a tracepoint" trace-record -e cpu-clock --filter x -- touch ran
	[[ ! -e ran && ! -e out.trace ]]
}

@test "terms go where sysfs says, also when their bits are apart" {
	same 0x1000001cd "$(member config -e mem-loads)"
	same 0x2000003c0 "$(member config -e cpu_core/event=0x2c0,umask=3/u)"
	same "1 5000" "$(member exclude_kernel -e cpu_core/event=1/u) $(member sample_period -e cpu_core/period=5000/)"
	same "0xb00000001 0x400000001" "$(member config -e instructions)"
	one_line 2 "umask can be at most 255" dry_run -e cpu_core/umask=256/
	one_line 2 "did you mean umask" dry_run -e cpu_core/umsk=1/
}

@test "Intel PT gets the defaults that its capabilities allow, which terms override" {
	same 0x300e601 "$(member config -e intel_pt//u)"
	same 0x300e403 "$(member config -e intel_pt/cyc,mtc=0/)"
	member use_clockid -e intel_pt// | lines_are ""
}

@test "Arm SPE gets its least interval, and CoreSight its sink in config2" {
	same "9 0x200000001 0xa 1024" "$(for name in type config config2 sample_period; do
		member $name -e arm_spe/load_filter,min_latency=10/
	done | xargs)"
	same "0x30004000 0x8a3b1c2d" \
		"$(member config -e cs_etm/@tmc_etr0,retstack/) $(member config2 -e cs_etm/@tmc_etr0,retstack/)"
	one_line 2 "there are: tmc_etf0, tmc_etr0" dry_run -e cs_etm/@funnel/
	one_line 2 "only one hardware trace" dry_run -e cs_etm//,intel_pt//
}

@test "an address filter's symbol becomes its range in the file" {
	local start size
	read -r start size _ < <(nm -S chain | grep -w main)
	same "$(printf 'filter 0x%x/0x%x@%s' "0x$start" "0x$size" "$(readlink chain)")" \
		"$(member filter -e intel_pt//u --filter 'filter main @ ./chain')"
	one_line 2 "at most 2 address filters" dry_run -e intel_pt// --filter 'start 1,stop 2' --filter 'start 3'
}

@test "--list has the PMUs, their events and their sinks" {
	run -0 env SYSFS_PATH="$BATS_FILE_TMPDIR/sys" trace-record --list
	contains "$output" $'trace\tintel_pt//'
	contains "$output" $'sink\tcs_etm/@tmc_etr0/'
	contains "$output" $'event\tcpu_core/mem-loads/'
	contains "$output" $'software\tcpu-clock'
}

@test "in a guest, -a traces all but its own pipeline, and tells of a CPU that comes online" {
	need_shared lab
	need_library libbpf
	skip_if_sanitized
	[[ -n ${LAB_WORK:-} ]] || skip "set LAB_WORK to the folder that ../shared/lab/fetch.sh filled"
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
