#!/usr/bin/env bats
# trace-span, on scripted streams and on a program with known waits.
load common

# spans [OPTION...] <SCRIPT: "TID START DURATION FIELD=VALUE..." for each span.
spans() {
	make-story >story
	trace-span "$@" story 2>stderr | trace-print -q --json >json
	TRACEPIPE_TABLE_CAP=16 trace-span -q "$@" story | trace-print -q --json | cmp json
	jq -r 'select(.type == "sample") | [.tid, .time, .period,
		(.fields | del(.duration_ns) | to_entries[] | "\(.key)=\(.value)")] | join(" ")' json
}

# weight_of REGEX <FOLDED: in milliseconds.
weight_of() {
	PATTERN=$1 awk '$0 ~ ENVIRON["PATTERN"] { sum += $NF } END { print int(sum / 1e6) }'
}

@test "nested and recursive calls pair within their own thread" {
	spans >result <<-END
		event p:f n
		event p:f__return arg1
		event p:g n
		event p:g__return errno ret
		event cpu-clock
		100 10 p:f 1 main;a;b;c;d;f 3
		110 11 p:f 1 other;f 9
		120 10 p:f 1 main;f;f 2
		125 10 cpu-clock 1 main;e;h;j
		130 10 p:g 1 main;f;f;g 1
		135 10 p:g__return 1 - 22 -1
		150 10 p:f__return 1 - 20
		170 11 p:f__return 1 - 90
		200 10 p:f__return 1 - 30
	END
	lines_are '10 130 5 n=1 retval=-1' '10 120 30 n=2 retval=20' '11 110 60 n=9 retval=90' \
		'10 100 100 n=3 retval=30' <result
	[[ ! -s stderr ]]
	trace-span story | trace-fold --event p:f |
		lines_are 'app;main;a;b;c;d;f 100' 'app;main;f;f 30' 'app;other;f 60'
}

@test "a switch has the stack of its sample, and says whether it was preempted" {
	spans >result <<-END
		event cs
		50 10 in
		100 10 cs 1 main;sleep
		101 10 out
		110 11 cs 1 main;spin
		111 11 preempt
		140 11 in
		300 10 in
		400 10 out
		450 10 in
	END
	lines_are '11 110 30 preempted=1' '10 100 200 preempted=0' '10 400 50 preempted=0' <result
	[[ ! -s stderr ]]
	trace-span story | trace-fold | lines_are 'app 50' 'app;main;sleep 200' 'app;main;spin 30'
}

@test "sched_switch alone pairs by the next thread, and the idle task never waits" {
	spans <<-END | cut -d' ' -f1-3,7 >result
		event sched:sched_switch prev_pid prev_state next_pid
		100 10 sched:sched_switch 1 a 10 1 20
		150 20 sched:sched_switch 1 b 20 256 0
		170 0 sched:sched_switch 1 idle 0 0 10
		190 10 sched:sched_switch 1 a 10 16 20
	END
	lines_are '10 100 70 preempted=0' '20 150 40 preempted=1' <result
	[[ ! -s stderr ]]
}

@test "what is unpaired is counted, and nothing pairs across a loss or an exit" {
	spans >result <<-END
		event f n
		event f__return ret
		10 10 f__return 1 - 0
		20 10 f 1 - 1
		30 10 lost
		40 10 f__return 1 - 0
		50 11 f 1 - 2
		60 11 exit
		70 11 f__return 1 - 0
		80 10 f 1 - 3
		85 10 f__return 1 - 0
		90 10 f 1 - 4
	END
	lines_are '10 80 5 n=3 retval=0' <result
	grep '6 unpaired: 3 with no end, 3 with no start' stderr
}

@test "a recording with nothing to pair says what to record" {
	spans <<<$'event cs\n1 10 cs 1 a\n2 10 cs 1 a' | diff /dev/null -
	grep -e '2 unpaired.*--switch-events' stderr
	demo_trace | trace-span 2>stderr >/dev/null
	grep 'nothing to pair' stderr
}

@test "--pair joins any two events, which must exist" {
	spans --pair begin,end <<<$'event begin\nevent end\n5 10 begin 1 a\n9 10 end 1 b' | lines_are '10 5 4'
	run -2 trace-span --pair begin,ned -o out story
	contains "$output" "no event is named 'ned'; there are: begin, end"
}

@test "known sleeps and a contended lock get their time" {
	need_recording
	gcc -O2 -g -pthread -o waits "$TESTS/programs/waits.c"
	record perf.data -e cs -c 1 --switch-events --call-graph dwarf,4096 ./waits ||
		skip "perf may not sample the kernel here"
	trace-unwind -q perf.data | trace-symbolize -q --names-only | trace-span -q >spans.trace
	trace-fold -q spans.trace >folded

	# A loaded machine lengthens waits, so the upper limit is the times that perf prints.
	(($(weight_of ';main;nap;' <folded) >= 100 && $(weight_of ';main;contend;' <folded) >= 150))
	(($(weight_of ';hold;pause_for;' <folded) >= 150))
	perf script -i perf.data -G --ns --show-switch-events -F tid,time,event | awk '
		/ cs:/ { out[$1] = $2 + 0 }
		/SWITCH IN/ && out[$1] { printf "%.0f\n", ($2 - out[$1]) * 1e9; out[$1] = 0 }' >expected
	trace-print -q --json spans.trace | jq 'select(.type == "sample").period' | paste expected - |
		awk '($1 - $2) ^ 2 > 100 { exit 1 }'
	same 3 "$(trace-filter -e 'period > 20ms && fields.preempted == 0 && stack ~ "nap"' spans.trace |
		trace-print -q --json | grep -c '"sample"')"
}

@test "a real recursive function's calls have their arguments, results and times" {
	need_root 'attach probes'
	need_library libbpf
	gcc -O2 -g -pthread -o waits "$TESTS/programs/waits.c"
	trace-probe -x ./waits 'depth levels' "depth%return \$retval" -- ./waits | trace-span |
		trace-print -q --json >json
	jq -r 'select(.type == "sample") | .fields |
		"\(.levels) \(.retval) \(.duration_ns >= .levels * 1e7)"' json >result
	xargs printf '%d %d %s\n' <result | lines_are '1 100 true' '2 200 true' '3 300 true'
}
