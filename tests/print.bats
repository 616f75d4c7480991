#!/usr/bin/env bats
# trace-print: perf's text, JSON and CSV.
load common
load recordings
load perf

setup() {
	need_recording
	cd "$BATS_TEST_TMPDIR" || return
}

setup_file() {
	can_record || return 0
	cd "$BATS_FILE_TMPDIR" || return
	build_busy
	record_busy fp.data -e cpu-clock:u -c 100000 -g -k CLOCK_MONOTONIC --sample-cpu --switch-events
	trace-symbolize --names-only fp.data >fp.trace
}

# text_agrees OPTION...: on the frame-pointer recording.
text_agrees() {
	TZ=UTC perf script --no-inline -i "$BATS_FILE_TMPDIR/fp.data" "$@" >expected 2>/dev/null
	[[ -s expected ]]
	TZ=Asia/Tokyo trace-print -q "$BATS_FILE_TMPDIR/fp.trace" "$@" | diff expected -
}

# record_tracepoints FILE PERF-RECORD-ARGUMENT...
record_tracepoints() {
	need_root "record tracepoints"
	# shellcheck disable=SC2016
	unshare --mount sh -c 'mountpoint -q /sys/kernel/tracing || mount -t tracefs nodev /sys/kernel/tracing
		exec perf record -q -N --no-bpf-event -o "$@"' - "$@" 2>/dev/null || skip "cannot record tracepoints here"
}

hostile() {
	echo "attr 1 0 $BASIC 0 $ID_ALL 0 1"
	process '=a"b;c\x0ad\xff,' '/x\x0ay'
	sample 10
}

@test "the default text of a frame-pointer recording is perf's" {
	need_perf_6_1
	text_agrees
	grep -q ' middle+0x' expected
}

@test "-F in all its forms, and the options for time and stacks, give perf's text" {
	need_perf_6_1
	text_agrees -F comm,pid,tid,time,ip,sym
	text_agrees -F +pid,-period,-dso --ns
	text_agrees -F sw:tid,cpu,event,ip,dso -G
	text_agrees -F +misc,+tod -G
	text_agrees --reltime --max-stack 2
	text_agrees --deltatime -F time
	text_agrees -G --show-task-events --show-mmap-events --show-switch-events
}

@test "srcline is the line that addr2line gives" {
	need_command addr2line
	trace-symbolize "$BATS_FILE_TMPDIR/fp.data" | trace-print -G -F ip,sym,srcline | grep -m1 -A1 ' spin$' >pair || true
	local address line
	{ read -r address _ && read -r line; } <pair
	same "$(addr2line -se "$BATS_FILE_TMPDIR/framed" "$address" | cut -d' ' -f1)" "$line"
}

@test "registers, addresses, data sources and page sizes give perf's text" {
	need_perf_6_1
	need_x86_64
	record_busy faults.data -e page-faults:u -c 1 -d -W --data-page-size --code-page-size \
		--intr-regs=ax,flags --user-regs=sp,r8
	local fields=tid,addr,data_src,weight,ip,iregs,uregs,data_page_size,code_page_size
	perf script -F $fields -i faults.data >expected
	trace-print -F $fields faults.data | diff expected -
	run -0 --separate-stderr trace-symbolize faults.data -o named
	# shellcheck disable=SC2154
	same '' "$stderr"
}

@test "branch stacks, weights and namespaces of public recordings give perf's text" {
	need_perf_6_1
	need_shared corpus/quipper
	agrees() {
		perf script -f -i "$SHARED/corpus/quipper/perf.data.$1" "${@:2}" >expected 2>/dev/null
		[[ -s expected ]]
		trace-print -q "$SHARED/corpus/quipper/perf.data.$1" "${@:2}" | diff expected -
	}
	agrees branch-4.14 -F ip,brstack,dso
	agrees branch_stack_hw_index -F ip,brstacksym
	agrees weight_struct -F addr,data_src,weight,ins_lat,ip
	agrees ctx_switch_namespaces-4.14 -F comm,tid,time,ip --show-{namespace,switch,task,mmap}-events
}

@test "tracepoints give perf's text, with and without stacks" {
	need_perf_6_1
	record_tracepoints plain.data -e 'raw_syscalls:*,sched:sched_switch,sched:sched_process_exec,kmem:kmalloc,syscalls:sys_enter_openat' sleep 0.01
	perf script -i plain.data >expected
	grep -q 'call_site=' expected
	trace-print -q plain.data | diff expected -
	record_tracepoints stacks.data -e raw_syscalls:sys_enter -g --user-callchains "$BATS_FILE_TMPDIR/framed"
	perf script --no-inline -i stacks.data >expected
	grep -q ' _start+0x\| _exit+0x' expected
	trace-symbolize --names-only stacks.data | trace-print | diff expected -
}

@test "a tracepoint's fields are typed in JSON" {
	record_tracepoints perf.data -e raw_syscalls:sys_exit,sched:sched_process_exec /bin/rm -f nonexistent
	same '["/bin/rm",true]' "$(pick 'select(.fields.filename) | [.fields.filename, .fields.pid == .pid]' perf.data)"
	contains " $(pick '.fields.ret' perf.data) " ' -2 '
}

@test "probes with strings and arrays give the text that perf gave" {
	lab_recordings
	trace-print x86_64-probes/probes.data | diff x86_64-probes/probes.script.txt -
	contains "$(pick '.fields.buf // empty' x86_64-probes/probes.data)" '[97,98,99]'
}

@test "--header has perf's facts, in comments before the samples" {
	perf script --header-only -i "$BATS_FILE_TMPDIR/fp.data" |
		grep -E '^# (hostname|os release|arch|nrcpus|perf version|total memory)' | sort >expected
	trace-print --header "$BATS_FILE_TMPDIR/fp.trace" >all
	trace-print --header-only "$BATS_FILE_TMPDIR/fp.trace" >header
	sort header | comm -23 expected - | diff /dev/null -
	grep -q '^# event : name = cpu-clock:u' header
	trace-print "$BATS_FILE_TMPDIR/fp.trace" | cat header - | cmp all -
}

@test "JSON and CSV have the samples that the text has" {
	local trace=$BATS_FILE_TMPDIR/fp.trace
	trace-print -G --ns -F tid,time,ip,sym "$trace" | awk '{ print $1 "," substr($2, 1, length($2) - 1) ",0x" $3 "," $4 }' >expected
	trace-print --csv -F tid,time,ip,sym "$trace" >rows
	same tid,time,ip,sym "$(head -n 1 rows)"
	tail -n +2 rows | sed 's/,$/,[unknown]/' | diff expected -
	trace-print --json "$trace" | jq -r '"\(.tid),\(.ip),\(.stack[0].sym // "[unknown]")"' | diff <(cut -d, -f1,3,4 expected) -
	trace-print --csv -F stack "$trace" | grep -c '_start;outer;middle;spin"$'
}

@test "other records have their own type in JSON, when asked for" {
	trace-print --json --show-{task,mmap}-events "$BATS_FILE_TMPDIR/fp.trace" >all
	same 'comm exit mmap sample' "$(jq -r .type all | sort -u | paste -sd' ')"
	contains "$(jq -r 'select(.type == "mmap") | "\(.prot) \(.path)"' all)" "r-xp $BATS_FILE_TMPDIR/framed"
}

@test "a hostile name breaks no line, JSON string, folded stack or cell" {
	hostile | make-perf >perf.data
	same '      =a"b;c\nd\xff,              1010 (/x\ny)' "$(trace-print -F comm,ip,dso perf.data)"
	same '"=a\"b;c\nd�,"' "$(pick .comm perf.data)"
	same $'comm,dso\n"\'=a""b;c\\nd\\xff,",/x\\ny' "$(trace-print --csv -F comm,dso perf.data)"
	same 1 "$(trace-fold -q perf.data | grep -c '^[^;]*;[^;]*$')"
}

@test "frequent table resets change no format" {
	local format
	for format in -F+srcline --json --csv; do
		trace-print $format "$BATS_FILE_TMPDIR/fp.trace" >expected
		TRACEPIPE_TABLE_CAP=16 trace-print $format "$BATS_FILE_TMPDIR/fp.trace" | cmp expected -
	done
}

@test "a wrong field suggests the nearest, and one that was not recorded is said so" {
	hostile | make-perf >perf.data
	run -2 trace-print -F comm,tiem perf.data
	contains "$output" 'did you mean time?'
	run -0 trace-print -F tid,cpu,tod perf.data
	contains "$output" 'was recorded without cpu, tod'
	run -2 trace-print --json -F -comm perf.data
	run -2 trace-print --csv -F brstack perf.data
}

@test "a format that divides by zero on some payloads prints their fields" {
	lab_recordings
	# The new format is as long as the old. On i386, write is call 4 and close is 6.
	sed 's|"NR %ld = %ld", REC->id, REC->ret|"%ld",       100 / (REC->id - 4) |' i386/syscalls.data >divides.data
	trace-print -q -F event,trace divides.data | sed -n 's/.*sys_exit: //p' >texts
	same 5 "$(grep -cx 'id=4 ret=3' texts)"
	same "$(grep -c 'NR 6 =' i386/syscalls.script.txt)" "$(grep -cx 50 texts)"
}

@test "--header has the time of the capture, and each event's modifiers and IDs, as perf's has" {
	local data=$BATS_FILE_TMPDIR/fp.data part
	lab_recordings
	touch -d '2024-02-03 04:05:06 UTC' arm64/syscalls.data
	TZ=Asia/Tokyo trace-print --header-only arm64/syscalls.data | grep 'captured on' |
		lines_are '# captured on    : Sat Feb  3 04:05:06 2024'
	perf script --header-only -i "$data" >theirs
	trace-print --header-only "$data" >ours
	for part in 'id = {[^}]*}' 'exclude_[a-z_]* = 1'; do
		grep '^# event' theirs | grep -o "$part" | diff - <(grep -o "$part" ours)
	done
}
