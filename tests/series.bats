#!/usr/bin/env bats
# --switch-output, of trace-record and of trace-cat.
# shellcheck disable=SC2016
load common
load live

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	gcc -O2 -g -fomit-frame-pointer -o chain "$TESTS/programs/chain.c"
	gcc -O1 -o pages "$TESTS/programs/pages.c"
	demo_trace >demo.trace
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR"/{chain,pages,demo.trace} .
	mkdir out
}

# apart COMMAND...: gives it each file of the series on its own.
apart() {
	local file
	for file in out/*; do
		"$@" <"$file"
	done
}

samples() {
	trace-print --json | jq -c 'select(.type == "sample")'
}

named_samples() {
	trace-unwind | trace-symbolize | samples
}

has_files() {
	(($(find out -name '[!.]*' -type f | wc -l) >= $1))
}

@test "the files of a named stream hold each of its samples once, by time and by size" {
	samples <demo.trace >expected
	local run
	for run in "16 150ms" "1000000 8K"; do
		TRACEPIPE_TABLE_CAP=${run% *} trace-cat --switch-output "${run#* }" -o out/demo.trace demo.trace
		has_files 3
		apart samples | diff expected -
		trace-fold out/* | diff <(trace-fold demo.trace) -
		rm out/*
	done
}

@test "each file of a raw recording can be unwound and named alone, also by perf" {
	trace-cat -z --switch-output 200ms -o out/raw "$DEMO/perf.data.zst"
	has_files 2
	TRACEPIPE_SYMFS=$DEMO apart named_samples | diff <(samples <demo.trace) -
	zstd -tq out/*
	need_command perf
	trace-cat --to perf -o last.data "$(find out -type f | sort | tail -n 1)"
	perf script -i last.data --symfs "$DEMO" -G -F comm,ip,dso | awk '{ print $1, $3 }' | sort -u |
		lines_are 'wordcount (/opt/wordcount)'
}

@test "processes that fork, exec and end across files keep their names, mappings and program" {
	need_events
	trace-record -e cpu-clock:u -F 2000 --call-graph dwarf,1024 -o whole.trace -- sh -c \
		'for i in 1 2 3; do ./chain 20000000 & (i=0; while [ $((i += 1)) -lt 8000 ]; do :; done); wait; done'
	trace-cat --switch-output "$(($(stat -c %s whole.trace) / 4))B" -o out/part whole.trace
	has_files 3
	apart named_samples | diff <(named_samples <whole.trace) -
}

@test "a file spans its time, and is named after its first record in UTC" {
	need_events
	TZ=Asia/Tokyo trace-record -e cpu-clock:u --label a=b --switch-output 100ms --for 450ms \
		-o out/app.trace -- ./chain 1000000000000
	has_files 2
	local file number=0 began
	for file in out/*; do
		[[ $file =~ ^out/app\.([0-9]{8})T(..)(..)(..\....)Z\.0*([0-9]+)\.trace$ ]]
		same $((++number)) "${BASH_REMATCH[5]}"
		began=$(date -ud "${BASH_REMATCH[1]} ${BASH_REMATCH[2]}:${BASH_REMATCH[3]}:${BASH_REMATCH[4]}" +%s)
		((began - $(date +%s) > -600 && began <= $(date +%s)))
		same "600 yes $(uname -n)" "$(stat -c %a "$file") $(info "$file" whole) $(info "$file" hostname)"
		trace-print -q --json "$file" | jq -se 'map(.time) | length == 0 or max - min < 100000000'
	done
}

@test "trace-record's files hold each page fault once" {
	need_events
	trace-record -d -e page-faults:u -c 1 --switch-output 3K -o out/faults -- ./pages >touched
	has_files 3
	apart trace-print -q -F addr | awk '{ print $1 }' | grep -xFf touched | diff touched -
}

@test "a warning of a missing binary is in each file that maps it, and in no other" {
	need_events
	cp chain gone
	trace-record -e cpu-clock:u -F 1000 -o whole.trace -- sh -c \
		'timeout 0.3 ./gone 1000000000000; sleep 0.1; timeout 0.2 ./chain 1000000000000; true'
	rm gone
	trace-symbolize -q whole.trace | trace-cat -q --switch-output 40ms -o out/part
	verdict() {
		cat >part
		echo "$(trace-print -q -F comm part | grep -m 1 -owE 'gone|chain') $(trace-info -q part | grep -c 'subject: .*/gone$')"
	}
	apart verdict >verdicts || true
	(($(grep -c '^gone [1-9]' verdicts) >= 2))
	run -1 grep -E '^(gone 0|chain [1-9])' verdicts
	grep -q '^chain 0' verdicts
}

@test "a file ends when its time is over though nothing more comes, and SIGKILL costs no other" {
	need_events
	start trace-record --switch-output 10ms -o out/a -- sleep 1000
	local recorder=$!
	mkfifo pipe
	start trace-cat --switch-output 10ms -o out/b pipe
	local cat=$!
	start sh -c 'exec trace-record -- sleep 1000 >pipe'
	has_exec() {
		cat "$1".* 2>/dev/null | trace-print -q --show-mmap-events 2>/dev/null | grep libc >/dev/null
	}
	wait_until has_exec out/a
	wait_until has_exec out/b
	kill -KILL $recorder $cat
	apart trace-cat --strict -o /dev/null
}

@test "a full disk costs only the open file" {
	need_root "mount a small disk"
	need_namespaces
	run -2 unshare --mount sh -c 'mkdir small && mount -t tmpfs -o size=64k none small || exit
		cat demo.trace demo.trace demo.trace demo.trace demo.trace demo.trace |
			trace-cat --switch-output 16K -o small/part
		status=$?; cp -r small/. out; exit $status'
	contains "$output" "No space left"
	has_files 2
	apart samples >kept
	samples <demo.trace >all
	cmp -n "$(wc -c <kept)" <(cat all all all all all all) kept
	find out -name '.tracepipe*' | diff /dev/null -
}

@test "mistakes get one line" {
	one_line 2 "needs -o FILE" trace-cat --switch-output 1m demo.trace
	one_line 2 "needs -o FILE" trace-record --switch-output 1m -o /dev/null -- touch ran
	local limit
	for limit in 60 0s 0M 1.5M 1X signal '' 99999999999999999999G; do
		one_line 2 "neither a time" trace-cat --switch-output "$limit" -o out/x demo.trace
	done
	one_line 2 "writes streams" trace-cat --switch-output 1d --to perf -o out/x demo.trace
	[[ ! -e ran ]]
	find out -type f | diff /dev/null -
}
