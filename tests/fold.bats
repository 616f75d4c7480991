#!/usr/bin/env bats
# trace-fold, on a recording of tests/programs/chain.c.
load common

setup_file() {
	need_recording
	cd "$BATS_FILE_TMPDIR" || return
	gcc -O2 -g -fomit-frame-pointer -o chain "$TESTS/programs/chain.c"
	record perf.data -e cpu-clock:u -c 500000 --call-graph dwarf ./chain 200000000
	trace-unwind perf.data | trace-symbolize >named.trace
}

@test "a program without frame pointers gives its known call chain" {
	trace-fold "$BATS_FILE_TMPDIR/named.trace" >folded
	(($(share_matching '^chain;_start;.*;main;outer;middle;inner;spin$' <folded) >= 90))
}
