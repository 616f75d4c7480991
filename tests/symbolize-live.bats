#!/usr/bin/env bats
# JIT code in unusual places, and names that come after their samples.
load common
load names

setup_file() {
	[[ $(uname -m) != x86_64 ]] ||
		gcc -O1 -g -fno-omit-frame-pointer -o "$BATS_FILE_TMPDIR/runtime" "$TESTS/programs/runtime.c"
}

setup() {
	need_recording
	need_x86_64
	cd "$BATS_TEST_TMPDIR" || return
	runtime=$BATS_FILE_TMPDIR/runtime
}

teardown() {
	[[ ! -e maps ]] || xargs rm -f <maps
}

# live [TRACE-SYMBOLIZE-OPTION...] -- COMMAND...: folded and warnings, from one pipeline.
live() {
	local options=()
	while [[ $1 != -- ]]; do
		options+=("$1") && shift
	done
	trace-record -e cpu-clock:u -c 500000 -g "$@" 2>warnings | trace-symbolize "${options[@]}" 2>>warnings |
		trace-fold -q >folded 2>/dev/null
}

@test "JIT code in a memfd, or in a file that is not ELF, is unwound and named from the perf map" {
	local place
	for place in memfd shared-memfd code.dll cache.bin; do
		profile "$runtime" "$place" early
		name
		mostly ';_start;.*;main;jitted_loop$'
		same '' "$(cat warnings)"
	done
}

@test "a DLL with no perf map is not called damaged" {
	profile "$runtime" code.dll never
	name
	warned_once 'not found; have the runtime write a perf map'
}

@test "a program's text keeps its names and call-frame information when it is moved to anonymous memory" {
	profile "$runtime" copy
	name
	mostly ';_start;.*;main;mid;leaf$'
	same '' "$(cat warnings)"
}

@test "a perf map that is written at exit names the samples of a live pipeline" {
	skip_if_emulated
	live --strict -- "$runtime" anonymous late
	mostly ';main;jitted_loop$'
}

@test "--jit-wait lets samples go on while their process runs, and they fail --strict unnamed" {
	mkfifo gate
	# The process lives until a sample in its JIT code has come out of the pipeline.
	trace-record -e cpu-clock:u -c 500000 -- "$runtime" anonymous wait <>gate |
		timeout 60 trace-symbolize --strict --jit-wait 50ms 2>warnings |
		{ trace-print -q -F ip,dso 2>/dev/null || true; } |
		{ grep -q -m 1 'perf-.*map' && echo >gate && cat >/dev/null; } || same '0 1 0 0' "${PIPESTATUS[*]}"
	contains "$(cat warnings)" '--strict: the result is not whole'
}

@test "a perf map that lacks much of the code is warned of, and fails --strict" {
	profile "$runtime" anonymous early
	echo '1000 10 elsewhere' >"$(cat maps)"
	run -1 --separate-stderr trace-symbolize --strict -o named.trace perf.data
	contains "$stderr" '.map: lacks JIT code that is in '
}

@test "a container's perf map outlives the container" {
	skip_if_emulated
	need_root 'make a mount namespace'
	unshare --mount --pid --fork true || skip 'may not make namespaces'
	exec 7<"$runtime"
	live --strict -- unshare --mount --pid --fork sh -c 'mount -t tmpfs none /tmp && cd /tmp && exec /dev/fd/7 anonymous late'
	mostly ';jitted_loop$'
}

@test "a perf map that may not be read is said to be so" {
	profile "$runtime" anonymous early
	chmod 0 "$(cat maps)"
	local without_rights=()
	((EUID)) || without_rights=(setpriv --bounding-set '-dac_override,-dac_read_search')
	"${without_rights[@]}" trace-symbolize -o named.trace perf.data 2>warnings
	contains "$(cat warnings)" '.map: Permission denied; run this as its owner'
}

@test "Node.js: a live pipeline gives the same names as its stream does later" {
	skip_if_emulated
	need_command node
	echo 'function churn(n) { let s = 0; for (let i = 0; i < n; i++) s = (s * 31 + i) | 0; return s; }
		for (let i = 0; i < 150; i++) churn(1e6);' >churn.js
	trace-record -e cpu-clock:u -F 999 -g -- node --perf-prof churn.js | tee raw.trace | trace-symbolize | trace-fold >folded
	trace-symbolize raw.trace | trace-fold | diff - folded
	mostly churn
}
