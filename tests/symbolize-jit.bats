#!/usr/bin/env bats
# Names for code that a runtime compiles, from jitdumps and perf maps.
load common
load names

setup() {
	need_recording
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	[[ -z ${pid:-} ]] || rm -f "/tmp/perf-$pid.map"
}

# tiny_jit [PERF-RECORD-ARGUMENT...]: also sets its child's $child and $address, and its own $map.
tiny_jit() {
	need_x86_64
	gcc -O1 -o tiny-jit "$TESTS/programs/tiny-jit.c"
	record perf.data --no-bpf-event -e cpu-clock:u -c 250000 "$@" ./tiny-jit >said
	read -r child address <said
	dump=$(echo jit-*.dump)
	map=root/tmp/perf-${dump//[^0-9]/}.map
	mkdir -p root/tmp
}

# phases: for each phase of tiny-jit, the names of its code.
phases() {
	grep -E '^[a-z]+;(first|second|forked|map.*|\[perf-.*) [0-9]+$' folded | sed 's/ [0-9]*$//; s/-[0-9]*\.map//' | xargs
}

@test "a jitdump tells apart by time the code that had one address, and follows a move" {
	local clock
	for clock in -kmono -N; do
		rm -f jit-*.dump
		tiny_jit $clock
		name
		same 'first;first forked;[perf] moved;second second;second' "$(phases)"
		warned_once 'lacks JIT code that is in' # the forked child's
		TRACEPIPE_TABLE_CAP=16 name
		same 'first;first forked;[perf] moved;second second;second' "$(phases)"
	done
}

@test "a jitdump's line table gives file and line, also after a pass with --names-only" {
	need_command jq
	tiny_jit -kmono -g
	trace-symbolize --names-only perf.data | trace-symbolize >named.trace
	same one.src:11 "$(commonest 'select(.comm == "first") | .stack[0] | "\(.file):\(.line)"')"
}

@test "a forked process's own perf map names the memory that it inherited" {
	skip_if_emulated
	tiny_jit -kmono
	echo "$address 9 forked" >"root/tmp/perf-$child.map"
	name --symfs root
	same 'first;first forked;forked moved;second second;second' "$(phases)"
}

@test "of a perf map's lines for one range the last wins, and bad lines are counted" {
	tiny_jit
	rm "$dump"
	printf '%s\n' "$address 9 map one" 'no such line' "${address#0x} 0x10 map two" "$address" '' \
		"$address 9 map three" >"$map"
	name --symfs root
	same 'first;map three forked;map three moved;[perf] second;map three' "$(phases)"
	contains "$(cat warnings)" 'skipped 2 lines'
}

@test "a perf map with a byte-order mark, CRLF and no last newline is read like a clean one" {
	tiny_jit
	rm "$dump"
	printf '\357\273\277%s 9 map one \r\n\r\n%x\t9\tmap two' "$address" $((address + 256)) >"$map"
	name --symfs root
	same 'first;map one forked;map one moved;map two second;map one' "$(phases)"
}

@test "a damaged jitdump keeps what came before, and a missing one is reported" {
	tiny_jit -kmono
	printf '\0\0\0\0' | dd of="$dump" bs=1 seek=$((40 + 80 + 71 + 4)) conv=notrunc status=none
	name
	contains "$(phases)" 'first;first'
	contains "$(cat warnings)" 'offset 191: malformed jitdump record'
	rm "$dump"
	name
	warned_once "$dump: not found"
}

@test "a pack holds the JIT files" {
	skip_if_emulated
	tiny_jit -kmono
	echo "$address 9 forked" >"root/tmp/perf-$child.map"
	trace-info --symfs root --pack pack perf.data
	rm -r root "$dump"
	name --buildid-dir pack
	same 'first;first forked;forked moved;second second;second' "$(phases)"
}

@test "Node.js: 3,000 functions are read from its jitdump, with lines, and no file is written" {
	need_command node jq
	local script=$TESTS/programs/named.js before
	profile -kmono -c 2000000 node --perf-prof --no-turbo-inlining --interpreted-frames-native-stack "$script"
	export TRACEPIPE_CACHE=
	touch named.trace folded warnings
	before=$(find . "$HOME" 2>/dev/null || true)
	name
	same "$before" "$(find . "$HOME" 2>/dev/null || true)"
	(($(share_matching 'hotOuter[^;]*;[^;]*hotInner[^;]*$' <folded) >= 30))
	same "$script:$(line_of SPIN "$script")" \
		"$(commonest '.stack[0] | select(.sym // "" | test("hotInner")) | "\(.file):\(.line)"')"
}

@test "Java: compiled methods are named from its perf map" {
	need_command java javac
	javac -d . "$TESTS/programs/Named.java"
	pid=$(record perf.data --no-bpf-event -e cpu-clock:u -c 2000000 -g java -XX:+PreserveFramePointer -XX:-Inline \
		-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit Named)
	name
	(($(share_matching 'Named.mid\(\);void Named.leaf\(\)$' <folded) >= 20))
}
