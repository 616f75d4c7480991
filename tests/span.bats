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

@test "--inside gives samples and waits the fields of the outermost call in their thread" {
	cat >script <<-END
		event p:f n
		event p:f__return ret
		event p:g
		event p:g__return
		event cpu-clock
		event cs
		90 10 cpu-clock 1 before
		100 10 p:f 1 - 7
		105 11 cpu-clock 1 other;thread
		110 10 p:g 1 main;f;g
		120 10 cpu-clock 5 main;f;g;a;b;c
		130 10 p:g__return 1 -
		140 10 cs 1 main;f;sleep
		141 10 out
		170 10 in
		200 10 p:f__return 1 - -1
		210 10 cpu-clock 1 after
		220 10 p:f 1 - 8
		230 10 cpu-clock 2 main;f;stuck
		250 11 cpu-clock 1 last
	END
	local f='span.event=p:f span.start=100 span.n=7 span.duration_ns=100 span.retval=-1'
	spans --inside <script | lines_are "10 120 5 $f" "10 140 30 preempted=0 $f"
	grep '1 with no end' stderr
	spans --inside=g <script | lines_are '10 120 5 span.event=p:g span.start=110 span.duration_ns=20'
	spans --inside=f <script | lines_are "10 120 5 $f" "10 110 20 $f" "10 140 30 preempted=0 $f"
	spans --inside --only-unclosed <script |
		lines_are '10 230 2 span.event=p:f span.start=220 span.n=8 span.duration_ns=30 span.unclosed=1'
	trace-span -q --inside story | trace-filter -e 'span.duration_ns > 50ns' | trace-fold --event cs |
		lines_are 'app;main;f;sleep 30'
	spans --waits <script | lines_are '10 140 30 preempted=0'
	spans --calls <script | cut -d' ' -f2 | lines_are 110 100
	run -2 trace-span --inside=h -o out story
	contains "$output" "no event is named 'h'"
}

@test "--key pairs across threads, and an address only within its process" {
	cat >script <<-END
		event q:put id *item
		event q:reply id *item
		10 10 q:put 1 a 1 0x5000
		20 10 q:put 1 b 2 0x6000
		30 20 q:put 1 c 3 0x5000
		40 11 q:reply 1 - 2 0x6000
		55 21 q:reply 1 - 1 0x5000
		70 11 q:reply 1 - 9 0x9000
	END
	spans --pair put,reply --key id <script |
		lines_are '10 20 20 id=2 item=0x6000 end_tid=11' '10 10 45 id=1 item=0x5000 end_tid=21'
	grep '1 with no end, 1 with no start' stderr
	spans --pair put,reply --key item --unclosed <script | cut -d' ' -f1-4,6- | lines_are \
		'10 20 20 id=2 end_tid=11 unclosed=0' '20 30 25 id=3 end_tid=21 unclosed=0' '10 10 60 id=1 unclosed=1'
	run -2 trace-span --pair put,reply --key iten -o out story
	contains "$output" 'did you mean item?'
	one_line 2 '--key needs --pair' trace-span --key id story
}

@test "a call opens by what it returns, so blocks that were never freed are left" {
	spans --pair malloc,free --pair realloc,free --pair realloc,realloc --key retval,ptr --only-unclosed \
		>result <<-END
			event malloc size
			event malloc__return *retval
			event realloc *ptr size
			event realloc__return *retval
			event free *ptr
			10 10 malloc 1 main;kept 100
			12 10 malloc__return 1 - 0x5000
			20 10 malloc 1 main;freed 200
			21 10 malloc__return 1 - 0x6000
			30 11 free 1 - 0x6000
			40 10 malloc 1 main;moved 300
			41 10 malloc__return 1 - 0x6000
			50 10 realloc 1 main;grown 0x6000 400
			53 10 realloc__return 1 - 0x7000
			60 10 malloc 1 main;failed 500
			61 10 malloc__return 1 - 0
			70 10 free 1 - 0
			80 10 free 1 - 0
		END
	lines_are '10 12 68 size=100 call_ns=2 retval=0x5000 unclosed=1' \
		'10 53 27 ptr=0x6000 size=400 call_ns=3 retval=0x7000 unclosed=1' <result
	[[ ! -s stderr ]]
}

@test "a lock is held from the return of lock to the call of unlock, and samples can be inside" {
	cat >script <<-END
		event lock *m
		event lock__return
		event unlock *m
		event unlock__return
		event cpu-clock
		10 10 lock 1 first 0x5000
		11 10 lock__return 1 -
		20 11 lock 1 second 0x5000
		30 10 cpu-clock 1 first;work
		31 11 cpu-clock 1 second;spin
		50 10 unlock 1 - 0x5000
		52 11 lock__return 1 -
		53 10 unlock__return 1 -
		60 11 unlock 1 - 0x5000
		61 11 unlock__return 1 -
	END
	spans --pair lock,unlock --key m <script |
		lines_are '10 11 39 m=0x5000 call_ns=1 end_tid=10' '11 52 8 m=0x5000 call_ns=32 end_tid=11'
	trace-span --pair lock,unlock --key m --inside story | trace-fold | lines_are 'app;first;work 1'
}

@test "many keys can be open at once, and a loss leaves none of them for a leak" {
	awk 'BEGIN { print "event get id\nevent put id"
		for (i = 1; i <= 2000; i++) print i, 10, "get 1 f" i % 50, i
		for (i = 1; i <= 2000; i++) if (i % 400) print 2000 + i, 11, "put 1 -", i }' >script
	spans --pair get,put --key id --only-unclosed <script | cut -d' ' -f4 |
		lines_are id=400 id=800 id=1200 id=1600 id=2000
	echo 5000 10 lost >>script
	spans --pair get,put --key id --only-unclosed <script | diff /dev/null -
	grep '5 with no end' stderr
}

@test "--unclosed keeps a wait that never ends, and a call that its thread's exit ends" {
	spans --unclosed >result <<-END
		event cs
		event f
		event f__return
		10 10 cs 1 main;deadlock
		11 10 out
		20 11 f 1 main
		30 11 exit
		40 12 out
		100 12 in
	END
	lines_are '11 20 10 unclosed=1' '12 40 60 preempted=0 unclosed=0' '10 10 90 preempted=0 unclosed=1' <result
}

@test "a wake-up divides a wait, and names the waker" {
	cat >script <<-END
		event sched:sched_switch prev_pid prev_state next_pid
		event sched:sched_waking common_flags pid
		event sched:sched_wakeup common_flags pid
		comm 20 producer
		1000000 10 sched:sched_switch 1 main;take 10 1 20
		1000030 20 sched:sched_waking 1 run;give 0 10
		1000032 0 sched:sched_wakeup 1 idle 8 10
		1000050 20 sched:sched_switch 1 run 20 0 10
		1000060 10 sched:sched_switch 1 main;nap 10 1 20
		1000090 20 sched:sched_waking 1 run;timer 8 10
		1000095 20 sched:sched_switch 1 run 20 16 10
		2000000 10 sched:sched_switch 1 main;read 10 1 0
		2000100 0 sched:sched_switch 1 idle 0 0 10
	END
	spans <script | cut -d' ' -f1,3,7- | lines_are \
		'10 50 preempted=0 blocked_ns=30 runqueue_ns=20 waker_comm=producer waker_tid=20' \
		'20 10 preempted=1 blocked_ns=0 runqueue_ns=10' \
		'10 35 preempted=0 blocked_ns=30 runqueue_ns=5 waker_comm=[interrupt]' '10 100 preempted=0'
	grep '1 have no wake-up' stderr
	TRACEPIPE_TABLE_CAP=16 trace-span -q --wakers story | trace-fold -q --weight blocked_ns | lines_are \
		'app;main;nap;[woken by [interrupt]];run;timer 30' 'app;main;take;[woken by producer];run;give 30'
	make-story <<<'event cs' >story
	run -2 trace-span --wakers -o out story
	contains "$output" 'record sched:sched_waking too'
}

@test "in a PID namespace, a wake-up finds its thread by the kernel's ID" {
	spans <<-END | cut -d' ' -f1,3,8,9 | lines_are '10 50 blocked_ns=30 runqueue_ns=20'
		event sched:sched_switch prev_pid prev_state next_pid
		event sched:sched_waking common_pid pid
		100 10 sched:sched_switch 1 - 9010 1 9020
		110 20 sched:sched_waking 1 - 9020 10
		130 20 sched:sched_waking 1 - 9020 9010
		150 20 sched:sched_switch 1 - 9020 16 9010
	END
}

@test "each thread's delays on the run queue are those of perf sched latency" {
	local fixture=$TESTS/fixtures/sched
	awk '/avg:/ { sub(/.*:/, "", $1); print $1, $6, $9, $13 }' "$fixture/latency.txt" | sort -n >expected
	same 13 "$(wc -l <expected)"
	TRACEPIPE_TABLE_CAP=16 trace-span -q "$fixture/sched.data.zst" |
		trace-report -q -s tid --weight runqueue_ns --latency --json |
		jq -r '"\(.tid) \(.count) \(.total / .count / 1e6) \(.max / 1e6)"' |
		xargs printf '%d %d %.3f %.3f\n' | sort -n | diff expected -
}

@test "a stack that a return probe has cut goes on with the callers of the call" {
	make-story >story <<-END
		event f
		event f__return
		event cpu-clock
		10 10 f 1 main;f
		20 10 f 1 !;f;g;f
		30 10 cpu-clock 1 !;f;h
		35 10 cpu-clock 2 ...;deep
		40 10 f__return 1 -
		50 10 f__return 1 -
	END
	trace-span story | trace-fold | lines_are 'app;main;f 40' 'app;main;f;g;f 20'
	trace-span --inside story | trace-fold -q | lines_are 'app;[truncated];deep 2' 'app;main;f;g;f;h 1'
	trace-span --inside story | trace-print -q --json | jq -sc '.[0].stack | map(.via)' |
		lines_are '[null,null,"stitched","stitched","stitched"]'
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
