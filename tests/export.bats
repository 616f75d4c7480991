#!/usr/bin/env bats
# trace-export, read back by pprof, by protoc and by jq.
load common
load recordings

setup_file() {
	demo_trace >"$BATS_FILE_TMPDIR/demo.trace"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	ln -s "$BATS_FILE_TMPDIR/demo.trace" .
}

# pprof ARGUMENT...: the one on PATH, or Go's.
pprof() {
	if type -P pprof >/dev/null; then command pprof "$@"; else go tool pprof "$@"; fi
}

need_pprof() {
	type -P pprof >/dev/null || need_command go
}

# timeline <STREAM: "TIME TRACK WHAT" for each slice and sample of the Perfetto trace, by time.
timeline() {
	trace-export -q --to perfetto | protoc --decode_raw | awk -f "$TESTS/support/perfetto.awk" | sort -sn
}

@test "pprof reads our stacks, with inlined frames, and their weights" {
	need_pprof
	trace-export --to pprof -o demo.pb.gz demo.trace
	pprof -traces -sample_index=samples demo.pb.gz | awk '
		/^-+\+/ { if (stack) print "wordcount;" stack, count; stack = ""; started = 1; next }
		!started || $1 ~ /:$/ { next }
		{ if (stack) stack = $1 ";" stack; else { count = $1; stack = $2 } }' |
		trace-fold | diff <(trace-fold --weight samples demo.trace) -

	pprof -raw demo.pb.gz >raw
	grep -F 'cpu-clock:u/nanoseconds[dflt]' raw
	grep -E "^1: 0x401000/0x402000/0x1000 /opt/wordcount $(readelf -n "$DEMO/opt/wordcount" | awk '/Build ID/ { print $3 }') " raw
	grep -E "hash_text \./wordcount\.c:$(grep -n 'hash = (hash ^' "$DEMO/wordcount.c" | cut -d: -f1)\b" raw
	grep -F 'comm:[wordcount]' raw
}

@test "pprof gets a value for each event, labels to focus on, and the cuts and losses" {
	need_pprof
	make-story <<-END | trace-export -q --to pprof -o story.pb.gz
		event cpu-clock
		event faults
		1 10 cpu-clock 5 main;f<int>
		2 11 faults 7 ...;g
		3 10 faults 2 main
		4 10 lost
	END
	pprof -top -sample_index=faults -tagfocus=tid=11 story.pb.gz >top
	grep -E '^ +7 .* g$' top
	grep -E '^ +0 .* 7 .* \[truncated\]$' top
	pprof -top story.pb.gz | grep -E '^ +5ns .* f<int>$'
	pprof -comments story.pb.gz | grep 'lost events: 7'
}

@test "pprof gets the user's labels, and the weight that was chosen" {
	need_pprof
	local story=$'event malloc size\n1 10 malloc 1 main;small 100\n2 10 malloc 1 main;large 4096'
	make-story <<<"$story" | trace-cat --label service=web --label pid=x >web
	make-story <<<"$story" | trace-cat --label service=db >db
	trace-export --to pprof --weight size -o both.pb.gz web db
	pprof -top both.pb.gz | grep -E '^ +8192 .* large$'
	pprof -top -tagfocus=service=web both.pb.gz | grep -E '^ +4096 .* large$'
	pprof -top -tagfocus=labels.pid=x both.pb.gz | grep -E '^ +100 .* small$'
	trace-export --to speedscope --weight size web | jq -e '.profiles[0].weights == [100, 4096]'
}

@test "speedscope's file has a profile for each thread, in time order" {
	make-story <<-END | trace-export --to speedscope >json
		event cpu-clock
		1 10 cpu-clock 5 main;i:in%22line
		2 11 cpu-clock 90 ...;g
		3 10 cpu-clock 6 main;i:in%22line
		4 10 cpu-clock 7 main
	END
	jq -r '.shared.frames as $frames | .activeProfileIndex, (.profiles[] |
		"\(.type) \(.name) \(.unit) \(.endValue)",
		([.samples, .weights] | transpose[] | "\(.[0] | map($frames[.].name) | join(";")) \(.[1])"))' json |
		lines_are 1 'sampled app 10 (cpu-clock) nanoseconds 18' 'main;in"line 11' 'main 7' \
			'sampled app 11 (cpu-clock) nanoseconds 90' '[truncated];g 90'
	make-load stacks 20000 | trace-export -q --to speedscope | jq -e '.profiles[0].samples | length == 20000'
}

@test "Perfetto gets threads, samples, probe hits, and calls as nested slices" {
	need_command protoc
	make-story <<-END | timeline >result
		event cpu-clock
		event probe:open flags
		event branches
		comm 11 worker
		100 10 cpu-clock 5 main;i:helper;k:read
		110 11 probe:open 1 - 66
		115 10 return nowhere
		120 10 call outer
		130 10 call inner
		140 10 return outer
		150 10 call unfinished
		160 10 lost
	END
	lines_are '100 10 sample main;helper;read' '110 worker instant probe:open flags=66' \
		'120 app/calls begin outer' '130 app/calls begin inner' '140 app/calls end' \
		'150 app/calls begin unfinished' '150 app/calls end' '150 app/calls end' \
		'160 losses instant lost events count=7' <result
}

@test "Perfetto gets a program's known system calls as slices" {
	need_command protoc
	lab_recordings
	timeline <arm64/syscalls.data >result
	same 5 "$(grep -c 'chain/system calls begin write fd=3 .*=3 ret=3$' result)"
	same "$(grep -c ' begin ' result)" "$(grep -c ' end$' result)"
	grep 'instant exit_group' result
}

@test "Perfetto gets spans as slices" {
	need_command protoc
	make-story <<<$'event f n\nevent f__return ret\n10 10 f 1 - 1\n30 10 f__return 1 - 2' |
		trace-span | timeline | lines_are '10 app/spans begin f n=1 duration_ns=20 retval=2' '30 app/spans end'
}

@test "samples from inside spans stay samples on a timeline" {
	need_command protoc
	make-story <<<$'event f n\nevent f__return ret\nevent cpu-clock\n10 10 f 1 - 1\n20 10 cpu-clock 5 main;f\n30 10 f__return 1 - 2' |
		trace-span --inside >inside
	timeline <inside | lines_are '20 10 sample main;f'
	trace-export --to firefox inside | jq -e '[.threads[] | .samples.length, .markers.length] == [1, 0]'
}

@test "cut input writes nothing, and frequent table resets change nothing" {
	local format
	make-load stacks 20000 | trace-cat | head -c -1 >cut.trace
	for format in pprof perfetto speedscope firefox; do
		run -3 --separate-stderr trace-export --to "$format" cut.trace
		same "" "$output"
		trace-export --to "$format" demo.trace >expected
		TRACEPIPE_TABLE_CAP=16 trace-export --to "$format" demo.trace | cmp expected
	done
	run -2 trace-export demo.trace
	contains "$output" 'choose a format'
}
