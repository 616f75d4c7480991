#!/usr/bin/env bats
# The text of perf script as an input: perf's own, and the forms in which people keep it.
load common

SEEDS=$TESTS/fuzz/seeds/script

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	can_record || return 0
	gcc -O2 -g -fno-omit-frame-pointer -o 'my chain 2' "$TESTS/programs/chain.c"
	record stacks.data -e cpu-clock:u -c 1000000 --sample-cpu -g './my chain 2' 20000000
	record flat.data -e cpu-clock:u -c 1000000 './my chain 2' 20000000
}

# named FILE: the recording as a stream, with the names that perf script gives by default.
named() {
	trace-symbolize -q --names-only "$BATS_FILE_TMPDIR/$1"
}

script() {
	perf script -i "$BATS_FILE_TMPDIR/$1" "${@:2}"
}

# Only these, since perf and we may choose different aliases in libc.
own_functions() {
	sed -E 's/;[^ ]*;main([; ])/;main\1/' | grep -E ';(main|spin)[; ]' | trace-fold -q
}

@test "perf's text gives the stacks of its recording, whichever fields it shows" {
	need_recording
	local data fields
	for data in stacks.data flat.data; do
		named "$data" | trace-fold | own_functions >expected
		grep '^my chain 2;.*spin ' expected
		for fields in +pid +misc,+srcline -time comm,tid,period,ip,sym,dso comm,pid,time,period,ip,sym; do
			echo "$data $fields"
			script "$data" --no-inline --header --show-task-events -F "$fields" >text
			trace-fold text 2>stderr | own_functions | diff expected -
			diff /dev/null stderr
		done
		script "$data" -F ip,sym,dso | trace-fold | grep -E '^\[unknown\];(.*;)?spin [0-9]+$'
	done
}

@test "trace-print gives the text back, also through a stream with frequent resets" {
	need_recording
	script stacks.data --no-inline | tr -s ' ' >text
	TRACEPIPE_TABLE_CAP=16 trace-cat text | trace-unwind | trace-symbolize --strict | trace-print |
		tr -s ' ' | diff text -
}

@test "names keep their blanks and brackets, and inlined functions are frames" {
	trace-fold "$SEEDS/stacks" | lines_are \
		'my prog 7 [x];main;[libc.so.6];a::V<int (*)(int)>::operator[](long) [clone .isra.0];inner;do_syscall_64 250000' \
		'my prog 7 [x];main;[unknown];LazyCompile:*add (native) a.js:1 3'
	trace-print --json "$SEEDS/stacks" | head -n 1 >json
	same '10 11 2 5000001000 cpu-clock:u' "$(jq -r '"\(.pid) \(.tid) \(.cpu) \(.time) \(.event)"' json)"
	same inner "$(jq -r '.stack[] | select(.inlined).sym' json)"
	trace-filter -e 'dso == "[kernel.kallsyms]" && host == "box"' "$SEEDS/stacks" |
		trace-fold --weight samples | grep -x '.*;do_syscall_64 1'
}

@test "a stack that ends like the one before keeps its own start, and lines are still counted" {
	local f=$'\t            1000 f+0x1 (/app)' g=$'\t            2000 g+0x1 (/app)' main=$'\t            3000 main+0x1 (/app)'
	local in_f=$'\t            1000 i+0x1 (inlined)' g2=$'\t           12000 g+0x1 (/app)'
	stack() { printf '%s\n' 'app 1 1.0: 1 e:' "$@" ''; }
	{
		stack "$f" "$g" "$main"
		stack "$in_f" "$f" "$g" "$main"
		stack "$f" "$g" "$main"
		stack "$g" "$f" "$g" "$main"
		stack "$g2" "$main"
		stack "$main"
		stack "$main" "$main"
	} >text
	trace-fold text | lines_are 'app;main 1' 'app;main;g 1' 'app;main;g;f 2' 'app;main;g;f;g 1' \
		'app;main;g;f;i 1' 'app;main;main 1'
	trace-filter -e 'sym == "f"' text | trace-fold | lines_are 'app;main;g;f 2' 'app;main;g;f;i 1'
	one_line 3 "line $(($(wc -l <text) + 1)) is neither" trace-fold <(cat text - <<<'the end')
}

@test "source lines are kept" {
	trace-print --json "$SEEDS/lines" | jq -r '.stack[] | "\(.sym) \(.file) \(.line) \(.inlined // false)"' |
		lines_are 'inner p.h 2 true' 'leaf p.c 3 false' 'main null null false'
}

@test "events stay apart, a tracepoint keeps its text, and losses are warned of" {
	run -2 trace-fold "$SEEDS/flat"
	contains "$output" 'page-faults, raw_syscalls:sys_exit'
	run -0 --separate-stderr trace-fold --event page-faults "$SEEDS/flat"
	same 'dd;_start 7' "$output"
	contains "$stderr" ' 9 '
	same 'NR 59 = 0' "$(trace-print -q --json "$SEEDS/flat" | jq -r '.fields.text // empty')"
}

@test "the text of old releases of perf has no periods, and may have no times" {
	printf 'V8 Worker 1 25/26 cycles: \n\t          401136 f (/bin/app)\n\t          401000 main (/bin/app)\n\n' >old
	trace-fold old old | lines_are 'V8 Worker 1;main;f 2'
	printf 'java 12688 [002] 6544038.708352: cpu-clock:\n\t7f3f Lfoo/Bar;.run (/tmp/perf-1.map)\n\n' |
		trace-fold | lines_are 'java;Lfoo/Bar\x3b.run 1'
}

@test "text that went through mail or an editor gives the clean result" {
	local form
	trace-fold "$SEEDS/stacks" >expected
	sed 's/$/\r/' "$SEEDS/stacks" >crlf
	expand "$SEEDS/stacks" >spaces
	sed 's/^[\t ]*//' "$SEEDS/stacks" >flush
	sed 's/ *$//' "$SEEDS/stacks" | grep . >tight
	printf '\xef\xbb\xbf%s' "$(cat "$SEEDS/stacks")" >no-last-lf
	zstd -qc "$SEEDS/stacks" >packed
	for form in crlf spaces flush tight no-last-lf packed; do
		trace-fold "$form" 2>&1 | diff expected -
	done
	tr '\n' '\r' <"$SEEDS/flat" >old-mac
	one_line 2 'CR alone' trace-fold old-mac
}

@test "a cut and a foreign line are named" {
	head -c -12 "$SEEDS/stacks" >part
	one_line 3 'the text ends inside line 15' trace-fold part
	same 1 "$(trace-cat -q --salvage part | trace-fold -q | wc -l)"
	cat "$SEEDS/stacks" <(head -n 7 "$SEEDS/stacks" | grep -v inlined) >part
	run -0 --separate-stderr trace-fold part
	contains "$stderr" 'may have been cut'
	cat "$SEEDS/stacks" - <<<'Processed 12 events and lost 3 chunks!' >mixed
	one_line 3 'line 17 is neither a sample nor a frame' trace-fold mixed
}

@test "input past a limit is refused, and the limit is named" {
	seq 5000 | sed 's/.*/ app 1 1.000000: e&: /' >events
	one_line 3 'line 4097 names one event more than the limit' trace-fold events
	one_line 3 'more than a million frames' trace-fold <(echo 'app 1 1.0: e:' && yes $'\t          401136 f (/app)')
}
