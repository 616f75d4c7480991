#!/usr/bin/env bats
# trace-unwind, on programs whose stacks are known: see tests/programs/stacks.c.
load common

MAIN='^stacks;_start;[^;]*start_main[^;]*;[^;]*;main;mid'
FIXTURES=$TESTS/fixtures/unwind

# build COMPILER [FLAG...]: makes ./stacks.
build() {
	"$@" -O2 -fomit-frame-pointer -pthread -o stacks "$TESTS/programs/stacks.c"
}

# record_dumps SIZE COMMAND...: makes perf.data.
record_dumps() {
	record perf.data --no-bpf-event -e cpu-clock:u -c 500000 --call-graph "dwarf,$1" "${@:2}" >/dev/null
}

# run_case NAME: records ./stacks, or else the usual build of it.
run_case() {
	need_recording
	[[ -e stacks ]] || cp "$BATS_FILE_TMPDIR/stacks" .
	record_dumps 8192 ./stacks "$1"
}

build_32() {
	need_x86_64
	{ build gcc -m32 && ./stacks plain; } 2>/dev/null || skip "cannot build and run 32-bit programs"
}

# named [OPTION...], folded [OPTION...] and json [OPTION...] read perf.data.
named() {
	trace-unwind -q "$@" perf.data | trace-symbolize -q --names-only
}

folded() {
	named "$@" | trace-fold -q --weight samples
}

json() {
	named "$@" | trace-print -q --json
}

# all_in LEAF REGEX [OPTION...]: there are stacks that end in LEAF, and all of them match.
all_in() {
	folded "${@:3}" | grep -E ";$1 [0-9]+$" | tee /dev/stderr | share_matching "$2" >share
	same 100 "$(<share)"
}

# of_leaf FILTER [OPTION...]: the distinct results of a jq filter on the samples in leaf().
of_leaf() {
	json "${@:2}" | jq -r "select(.stack[0].sym == \"leaf\") | $1" | sort -u
}

# agree [UNWINDER...]: those that were built, or all, give what the default does. So do resets.
agree() {
	local name
	(($#)) || set -- libdw libunwind
	json >expected
	for name; do
		! grep -q "^Unwinders:.* $name" "$BUILD/config" || json --unwinder="$name" | diff expected -
	done
	TRACEPIPE_TABLE_CAP=16 json | diff expected -
}

# plain_chain COMPILER [FLAG...]
plain_chain() {
	build "$@"
	run_case plain
	all_in leaf "$MAIN;plain;leaf$"
	agree
}

# foreign FOLDER: makes a recording of ../shared perf.data, with its program under ./out.
foreign() {
	need_shared "recordings/$1"
	ln -s "$SHARED/recordings/$1" out
	ln -s out/dwarf.data perf.data
	export TRACEPIPE_SYMFS=$PWD
}

# fixture NAME
fixture() {
	zstd -qdc "$FIXTURES/$1.data.zst" >perf.data
	export TRACEPIPE_SYMFS=$FIXTURES
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" && build gcc -g
}

@test "a position-independent program linked by lld is unwound" {
	need_command clang ld.lld
	plain_chain clang -fuse-ld=lld -fPIE -pie
}

@test "a program at a fixed address linked by lld is unwound" {
	need_command clang ld.lld
	plain_chain clang -fuse-ld=lld -no-pie
}

@test "a static program, whose .eh_frame has no index, is unwound" {
	plain_chain gcc -static
	run ! grep -q GNU_EH_FRAME <(readelf -l stacks)
}

@test ".debug_frame is used, in the program or compressed in its debug file" {
	plain_chain gcc -g -fno-asynchronous-unwind-tables
	local id
	id=$(readelf -n stacks | awk '/Build ID/ { print $3 }')
	mkdir -p "debug/.build-id/${id:0:2}"
	objcopy --only-keep-debug --compress-debug-sections stacks "debug/.build-id/${id:0:2}/${id:2}.debug"
	strip -g stacks
	same true "$(of_leaf '.stack_end != "root" or .stack[1].via == "instructions"')"
	export TRACEPIPE_DEBUG_DIR=$PWD/debug
	same null "$(of_leaf '.stack[1].via')"
	all_in leaf "$MAIN;plain;leaf$"
	agree
}

@test "a 32-bit x86 program is unwound, through a realigned frame and both kinds of signal frame" {
	local name
	build_32
	run_case realigned
	all_in leaf "$MAIN;realigned;realign;leaf$"
	agree libdw
	for name in interrupted informed; do
		run_case $name
		all_in leaf "$MAIN;$name;victim;[^;]*;handler;leaf$"
	done
}

@test "a 32-bit program's vDSO comes from perf's cache, and ours never stands in for it" {
	local ends='select(.stack[0].dso // "" | startswith("[vdso")) | .stack_end'
	build_32
	run_case vdso
	same no-file "$(json | jq -r "$ends" | sort -u)"
	perf record -q --no-bpf-event -e cpu-clock:u --user-callchains --call-graph dwarf -o - ./stacks vdso >perf.data
	same no-file "$(json | jq -r "$ends" | sort -u)"

	mkdir -p "$HOME"
	perf record -q --no-bpf-event -e cpu-clock:u --user-callchains --call-graph dwarf -o perf.data ./stacks vdso
	[[ -d "$HOME/.debug/[vdso]" ]] || skip "this perf does not save the 32-bit vDSO"
	(($(json | jq -r "$ends"' + " 1"' | share_matching '^root$') >= 80))
}

@test "a stack that starts in the vDSO is whole, with no copy of the vDSO on disk" {
	skip_if_emulated
	run_case vdso
	json | jq -r 'select(.stack[0].dso == "[vdso]") | [.stack_end, .stack[-6:-3][].sym] | join(" ")' >ends
	same 'root vdso mid main' "$(sort -u ends)"
	agree
}

@test "a PLT entry leads to its caller, with call-frame information and without" {
	need_command ld.lld
	need_x86_64
	local linker
	for linker in bfd lld; do
		build gcc -fuse-ld=$linker -Wl,-z,norelro
		run_case plt
		(($(folded | share_matching "$MAIN;plt;getppid@plt$") >= 80))
		agree
	done
}

@test "a realigned stack is unwound" {
	run_case realigned
	all_in leaf "$MAIN;realigned;realign;leaf$"
	agree
}

@test "a thread's stack ends at its own root" {
	run_case thread
	all_in leaf '^stacks;[^;[]*clone[^;]*;start_thread;worker;plain;leaf$|^stacks(;\[libc[^;]*\])+;worker;plain;leaf$'
	agree
}

@test "the address that a signal interrupted is no return address" {
	run_case interrupted
	all_in leaf "$MAIN;interrupted;victim;[^;]*;handler;leaf$"
	same 'victim 0' "$(of_leaf '.stack[3] | "\(.sym) \(.symoff)"')"
	agree
}

@test "a signal trampoline without call-frame information is known by its code" {
	need_x86_64
	run_case bare_signal
	all_in leaf "$MAIN;bare_signal;victim;[^;]*;handler;leaf$"
}

@test "a handler on an alternate stack is marked as cut, wherever that stack lies" {
	local where
	for where in below above; do
		run_case alternate_$where
		all_in leaf '^stacks;\[truncated\];victim;[^;]*;handler;leaf$'
		same dump-too-short "$(of_leaf .stack_end)"
		agree
	done
}

@test "a stack deeper than its dump is marked, and whole with a larger dump" {
	run_case deep
	all_in leaf '^stacks;\[truncated\](;descend)+;leaf$'
	same dump-too-short "$(of_leaf .stack_end)"
	agree
	record_dumps 32768 ./stacks deep
	same "root 40" "$(of_leaf '"\(.stack_end) \([.stack[] | select(.sym == "descend")] | length)"')"
}

@test "assembly and generated code are crossed by the frame pointer, and marked" {
	need_x86_64
	local name
	for name in assembly generated; do
		run_case $name
		all_in leaf "$MAIN;$name;[^;]*;plain;leaf$"
		same "$name frame-pointer" "$(of_leaf '.stack[] | select(.via) | "\(.sym) \(.via)"')"
		agree
	done
}

@test "code with neither call-frame information nor a frame pointer is crossed by its instructions" {
	need_x86_64
	need_library libzydis
	run_case lost
	all_in leaf "$MAIN;lost;without_pointer;plain;leaf$"
	same "lost instructions" "$(of_leaf '.stack[] | select(.via) | "\(.sym) \(.via)"')"
	agree
}

@test "Java's compiled frames lead on to the native ones under them" {
	need_command java javac
	need_library libiberty
	need_recording
	javac -d . "$TESTS/programs/Stacks.java"
	record_dumps 8192 java -XX:+PreserveFramePointer -XX:-Inline -XX:-UsePerfData Stacks
	json | jq -r 'select(.stack[0].dso // "" | endswith(".map")) |
		"\(.stack_end);\([.stack[].sym | values] | reverse | join(";")) 1"' >folded
	(($(share_matching '^root;.*JavaMain;.*JavaCalls::call_helper' <folded) >= 90))
}

@test "Node's compiled frames are unwound by their jitdump, and its builtins by the frame pointer" {
	need_command node
	need_recording
	record_dumps 16384 -k mono node --perf-prof --perf-prof-unwinding-info --no-turbo-inlining \
		"$TESTS/programs/stacks.js"
	json | jq -r 'select(.stack[0].dso // "" | endswith(".map")) |
		"\(.stack_end);\(.stack[1].via // "cfi");\(any(.stack[]; .via == "frame-pointer")) 1"' >folded
	(($(share_matching '^root;' <folded) >= 95))
	(($(share_matching '^root;cfi;true$' <folded) >= 50))
	agree
}

@test "a missing program and a rebuilt one end the stack for different reasons" {
	run_case plain
	mv stacks old
	trace-unwind --stats perf.data 2>stats >/dev/null
	grep -E "/stacks: [0-9]+ stacks end: no-file; .*--symfs" stats
	build gcc -Wl,--build-id=md5
	trace-unwind --stats perf.data 2>stats >/dev/null
	grep -E "/stacks: [0-9]+ stacks end: wrong-build; .*--symfs" stats
}

@test "--stats counts each stack once, under the binary in which it ends" {
	run_case deep
	trace-unwind --stats perf.data 2>stats >/dev/null
	json | jq -r '"\(.stack[-1].dso // "[unknown]") \(.stack_end)"' | sort | uniq -c |
		awk '{ print $2, $1, $3 }' | sort >expected
	sed -nE 's/^trace-unwind: (.*): ([0-9]+) stacks? ends?: ([a-z-]+).*/\1 \2 \3/p' stats | sort | diff expected -
	contains "$(head -n 1 stats)" 'dump-too-short; record with a larger --call-graph dwarf,SIZE'
}

@test "--max-stack keeps the frames nearest the leaf, and marks only what it cuts" {
	run_case plain
	all_in leaf '^stacks;\[truncated\];mid;plain;leaf$' --max-stack 3
	all_in leaf '^stacks;\[truncated\];leaf$' --max-stack 1
	local depth
	depth=$(of_leaf '.stack | length')
	same max-stack "$(of_leaf .stack_end --max-stack $((depth - 1)))"
	same root "$(of_leaf .stack_end --max-stack "$depth")"
	run -2 trace-unwind --max-stack 0 perf.data
}

@test "--max-stack cuts the kernel's own chains too" {
	need_recording
	gcc -O0 -pthread -o stacks "$TESTS/programs/stacks.c"
	record perf.data --no-bpf-event -e cpu-clock:u -c 500000 -g ./stacks plain
	same recorded "$(of_leaf .stack_end)"
	all_in leaf '^stacks;\[truncated\];plain;leaf$' --max-stack 2
}

@test "dumps are dropped unless --keep-dumps, and a second run changes no stack" {
	fixture arm
	trace-cat perf.data >all.trace
	trace-unwind perf.data >dropped.trace
	trace-unwind --keep-dumps perf.data >kept.trace
	(($(wc -c <kept.trace) >= $(wc -c <all.trace) && $(wc -c <dropped.trace) * 4 < $(wc -c <all.trace)))
	json >expected
	trace-unwind kept.trace | trace-symbolize -q --names-only | trace-print -q --json | diff expected -
}

@test "--stitch completes cut stacks rightly, marks what it borrows, and refuses what is ambiguous" {
	need_recording
	local cut completed wrong
	gcc -O2 -o ladder "$TESTS/programs/ladder.c"
	record_dumps 8192 ./ladder one 40
	read -r cut completed wrong < <("$TESTS/score-stitching" perf.data)
	((cut > 0 && completed * 100 >= cut * 80 && wrong == 0))
	json --stitch >stitched
	jq -c '.stack |= map(select(.via != "stitched")) | del(.stack_end)' stitched >own
	json | jq -c 'del(.stack_end)' | diff own -
	TRACEPIPE_TABLE_CAP=16 json --stitch | diff stitched -
	same 20 "$(json --stitch --max-stack 20 | jq -s 'map(.stack | length) | max')"

	record_dumps 8192 ./ladder two 40
	read -r cut completed wrong < <("$TESTS/score-stitching" perf.data)
	((cut > 0 && wrong * 100 <= cut * 5))
}

@test "every sample appears, and where perf reaches _start the addresses are perf's" {
	local samples lacking whole same skipping
	run_case realigned
	read -r samples lacking whole same skipping < <("$TESTS/compare-with-perf" perf.data)
	((samples > 0 && lacking == 0))
	((whole > 0)) || skip "this perf cannot unwind"
	same "$whole" $((same + skipping))
}

@test "an arm64 recording is unwound on any host" {
	foreign arm64-dwarf
	all_in spin '^chain;_start;.*;main;outer;middle;inner;spin$'
	agree libdw
}

@test "an i386 recording is unwound on any host" {
	foreign i386-dwarf
	all_in spin '^chain;_start;.*;main;outer;middle;inner;spin$'
	agree libdw
}

@test "a big-endian s390x recording is unwound on any host" {
	foreign s390x
	all_in spin '^chain;_start;.*;main;outer;middle;inner;spin$'
	agree libdw
}

@test "arm64 with signed return addresses is unwound, through a signal and code without CFI" {
	fixture arm64-pac
	same 'arm64-pac;_start;run;outer;middle;inner;spin
arm64-pac;_start;run;victim;[vdso];handler;inner;spin
arm64-pac;_start;run;wide;no_cfi;inner;spin' "$(folded | sed -n 's/;spin .*/;spin/p')"
	agree libdw
}

@test "Arm and Thumb code is unwound by .ARM.exidx, through a signal too" {
	local name
	for name in arm thumb; do
		fixture $name
		same "$name;_start;run;outer;middle;inner;spin
$name;_start;run;victim;restorer;handler;inner;spin" "$(folded | sed -n 's/;spin .*/;spin/p')"
		agree libdw
	done
}

@test "libunwind says that it unwinds only the host's architecture" {
	skip_if_emulated
	need_library libunwind
	fixture arm
	run -2 trace-unwind --unwinder=libunwind -o out.trace perf.data
	contains "$output" "only this host's architecture, $(uname -m), and not arm"
	[[ ! -e out.trace ]]
}

@test "an unwinder that is unknown is refused" {
	run -2 trace-unwind --unwinder=magic
	contains "$output" libunwind
}
