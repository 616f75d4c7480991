#!/usr/bin/env bats
# trace-export --to firefox, read by the profiler's own command-line tool.
load common
load recordings

teardown() {
	[[ -z ${PROFILER_CLI_SESSION_DIR:-} ]] || profiler-cli stop --all >/dev/null
}

# load_profile <STREAM. The tool waits only half a second for its daemon, which starts regardless.
load_profile() {
	need_tool node
	need_tool profiler-cli
	export PROFILER_CLI_SESSION_DIR=$PWD/sessions
	trace-export -q --to firefox "$@" >profile.json
	profiler-cli load profile.json --session one >/dev/null ||
		wait_until profiler-cli thread list --session one >/dev/null
}

ask() {
	profiler-cli "$@" --session one --json
}

# functions THREAD: "NAME SELF TOTAL", sorted.
functions() {
	ask thread functions --thread "$1" | jq -r '.functions[] | "\(.name) \(.selfSamples) \(.totalSamples)"' | sort
}

# Without inlined functions, whose self weight trace-report gives to the function that holds them.
@test "each function has the self and total weight that trace-report gives it" {
	trace-unwind --symfs "$DEMO" "$DEMO/perf.data.zst" | trace-symbolize --symfs "$DEMO" --names-only >demo.trace
	load_profile demo.trace
	trace-report --json --children --weight samples demo.trace |
		jq -r 'select(.sym) | "\(.sym) \(.self) \(.total)"' | sort >expected
	(($(wc -l <expected) > 5))
	functions t-0 | diff expected -
}

@test "threads, events, categories, inlined frames and odd names arrive" {
	make-story >story <<-END
		event cpu-clock
		event faults
		comm 11 w%22%0a%ff
		1000000 10 cpu-clock 500000 main@1;i:helper@5;k:read
		2000000 10 cpu-clock 1500000 main@2;j:</script>%22
		3000000 11 faults 3 main;f
		4000000 11 faults 4 ...;g
	END
	load_profile story
	ask thread list | jq -r '.threads[] | "\(.name | @json) \(.pid)"' |
		lines_are '"app" 10' $'"w\\"\\n\xef\xbf\xbd (faults)" 10'
	functions t-0 | lines_are '</script>" 1.5 1.5' 'helper 0 0.5' 'main 0 2' 'read 0.5 0.5'
	functions t-1 | lines_are '[truncated] 0 4' 'f 3 3' 'g 4 4' 'main 0 3'
	profiler-cli thread samples-top-down --thread t-0 --session one | grep -F 'helper (inl)'
	profiler-cli thread samples --thread t-0 --session one >summary
	grep -E '^ +JIT .* 75.0%' summary
	grep -E '^ +Kernel .* 25.0%' summary
	jq -r '.shared as $s | $s.frameTable | [.func, .line] | transpose[] | select(.[1]) |
		"\($s.stringArray[$s.funcTable.name[.[0]]]) \(.[1])"' profile.json | sort |
		lines_are 'helper 5' 'main 1' 'main 2'
}

@test "spans, probes and losses are markers, with their fields and stacks" {
	make-story <<-END | trace-span >spans
		event f n
		event f__return ret
		1000000 10 f 1 main;f 7
		3000000 10 f__return 1 - 2
	END
	make-story <<<$'event probe:open type\n4000000 10 probe:open 1 - 66\n5000000 10 lost' >hits
	load_profile spans hits
	ask profile markers --limit 10 >json
	jq -r '.markers[] | "\(.name) \(.start) \(.duration // "-") \(.hasStack) \(.label)"' json | sort -k2 |
		lines_are 'f 0 2 true n=7 duration_ns=2000000 retval=2' 'probe:open 3 - false type=66' \
			'lost events 4 - false count=7'
}

@test "a program's known system calls are markers" {
	lab_recordings
	load_profile arm64/syscalls.data
	ask thread markers --thread t-0 --list >json
	same 5 "$(jq '[.flatMarkers[] | select(.name == "write" and .duration and (.label | test("^fd=3 .*ret=3$")))] | length' json)"
}
