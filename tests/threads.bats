#!/usr/bin/env bats
# Everything that runs in several threads. make check-threads runs this under ThreadSanitizer.
load common
load live

@test "a hardware trace gives the same samples on any number of threads" {
	trace_branchy perf.data megabytes=1
	trace-decode-aux -j 1 --itrace=cr perf.data >one.trace
	trace-decode-aux -j 4 --itrace=cr perf.data | cmp one.trace
	(($(wc -c <one.trace) > 100000))
}

@test "the kernel's symbols, and compressed DWARF, give the same names on any number of threads" {
	need_recording
	[[ -x /usr/bin/python3.11 ]] || skip "python3.11 is not installed"
	record perf.data --no-bpf-event -e cpu-clock -F 999 --call-graph dwarf,4096 /usr/bin/python3.11 -c 'sum(range(3000000))' ||
		skip "perf may not record the kernel here"
	trace-unwind -q perf.data >unwound.trace
	TRACEPIPE_CACHE='' trace-symbolize -q -j 1 unwound.trace >one.trace
	trace-symbolize -q -j 4 unwound.trace | cmp one.trace
	trace-fold -q one.trace | grep -c ';_PyEval_EvalFrameDefault'
}

@test "the unwinder in the kernel gets its rules while the recorder reads" {
	need_bpf
	trace-record --dry-run --call-graph bpf >/dev/null || skip "this kernel cannot unwind in BPF"
	gcc -O2 -g -o prog "$TESTS/programs/named.c"
	trace-record -q -e cpu-clock -F 999 --call-graph bpf -o raw.trace -- sh -c './prog; ./prog'
	trace-unwind -q raw.trace | trace-symbolize -q | trace-fold -q | grep -c ';main;mid;leaf'
}
