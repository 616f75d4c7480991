#!/usr/bin/env bats
# Recordings that name what they should not, and files and servers that misbehave.
load common
load names

teardown() {
	[[ -z ${server:-} ]] || kill "$server"
}

demo_data() {
	zstd -qdc "$DEMO/perf.data.zst"
}

# while_reading FILE COMMAND ACTION: ACTION runs after COMMAND's first output and before its end.
while_reading() {
	local stage
	rm -f live out && mkfifo live
	$2 <live >out 2>stderr 3>&- &
	stage=$!
	{ head -c -10 "$1" && wait_until has_samples out && $3 && tail -c 10 "$1"; } >live
	status=0
	wait "$stage" || status=$?
}

has_samples() {
	[[ -n $(trace-print -q "$1" 2>/dev/null) ]]
}

# With other bytes after its end, so that it is as readable as before.
overwrite_program() {
	{ cat "$DEMO/opt/wordcount" && echo more; } 1<>opt/wordcount
}

replace_program() {
	rm opt/wordcount && cp /bin/sh opt/wordcount
}

@test "a binary that is replaced while we read it changes nothing, and one overwritten is said so" {
	local command
	trace-cat "$DEMO/perf.data.zst" >demo.trace
	for command in trace-unwind trace-symbolize; do
		cp -r "$DEMO/opt" .
		while_reading demo.trace "$command --strict --symfs ." replace_program
		same 0 "$status"
		cmp <(trace-print -q out) <("$command" --symfs "$DEMO" demo.trace | trace-print -q)

		cp -r "$DEMO/opt" .
		while_reading demo.trace "$command --strict --symfs ." overwrite_program
		same 1 "$status"
		contains "$(cat stderr)" 'opt/wordcount: overwritten while it was being read'
	done
}

@test "a recorded path that names a FIFO, a device or a folder is a missing binary" {
	mkdir -p lib/m2
	mkfifo lib/m0
	ln -s /dev/zero lib/m1
	make-load mappings 3 >perf.data
	timeout 60 trace-symbolize --symfs . -o named.trace perf.data 2>warnings
	same 3 "$(grep -c '^trace-symbolize: warning: /lib/m[012]: ' warnings)"
	trace-fold -q named.trace | lines_are 'p1;[m0] 1' 'p1;[m1] 1' 'p1;[m2] 1'
	timeout 60 trace-info -q --symfs . --build-ids --pack pack perf.data
	[[ ! -e pack ]]
}

@test "no recorded path leads --pack out of its folder" {
	mkdir -p root/a/b out/a/b
	cp "$DEMO/opt/wordcount" root/m
	make-load mappings 11 | perl -0777 -pe 's|/lib/m10|/../../m|' >perf.data
	trace-info -q --symfs root/a/b --pack out/a/b perf.data
	cmp root/m "$(find out -type f)"
	same "" "$(find out -type f ! -path 'out/a/b/*')"
}

@test "a debuginfod server that stalls is given up on, once" {
	need_library libdebuginfod
	need_command python3
	python3 -c 'import socket, time
server = socket.create_server(("127.0.0.1", 0))
print(server.getsockname()[1], flush=True)
time.sleep(120)' >port 3>&- &
	server=$!
	wait_until test -s port
	export no_proxy=127.0.0.1 DEBUGINFOD_CACHE_PATH=$PWD/cache DEBUGINFOD_TIMEOUT=1 DEBUGINFOD_RETRY_LIMIT=0
	DEBUGINFOD_URLS=http://127.0.0.1:$(<port) timeout 60 \
		trace-symbolize -o named.trace "$DEMO/perf.data.zst" 2>warnings
	same 1 "$(grep -c 'DEBUGINFOD_URLS: cannot ask the servers' warnings)"
	contains "$(cat warnings)" '/opt/wordcount: not found'
	has_samples named.trace
}

@test "control characters in names reach no output and no message raw" {
	local command input
	# ESC, BEL, CR, DEL and the C1 code CSI take the place of letters.
	demo_data | perl -0777 -pe 's/wordcount/w\e\a\r\x7f\xc2\x9bnt/g' >perf.data
	demo_trace | perl -0777 -pe 's/wordcount|find_word/w\e\a\r\x7f\xc2\x9bnt/g' >named.trace
	for input in perf.data named.trace; do
		for command in 'print --header -F +srcline --show-mmap-events --show-task-events' \
			'print --json' 'print --csv' info 'info --json' 'info --build-ids' fold flame \
			'report --sort comm,dso,sym,srcline' 'report --csv --sort comm' \
			'report --json --sort comm' 'export --to speedscope'; do
			# shellcheck disable=SC2086 # a command and its options
			trace-$command "$input" >out 2>&1
			run -1 grep -aP '[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]' out
			[[ $command == info* && $input == named.trace ]] || grep -qaE 'w(\\|&#)' out
		done
	done
	trace-unwind --stats -o /dev/null perf.data 2>stderr
	contains "$(cat stderr)" '/opt/w\x1b'
}

@test "a whole stream with no samples is an answer to every command" {
	local command
	demo_trace | trace-filter -e 'period == 1' >none.trace
	for command in cat unwind symbolize decode-aux span 'filter --limit 1'; do
		# shellcheck disable=SC2086 # a command and its options
		same 0 "$(trace-$command -q none.trace | trace-info -q --json | jq .samples)"
	done
	trace-print none.trace | cmp /dev/null
	trace-fold none.trace | cmp /dev/null
	for command in report flame 'export --to '{pprof,perfetto,speedscope}; do
		# shellcheck disable=SC2086
		trace-$command -o out none.trace 2>stderr
		contains "$(cat stderr)" 'no samples'
	done
	for command in syscalls kvm; do
		one_line 2 record "trace-$command" -o out none.trace
	done
}
