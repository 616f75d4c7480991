#!/usr/bin/env bats
# Go programs, named and unwound by the table that stripping leaves. See tests/programs/stacks.go.
load common

SOURCE=$TESTS/programs/stacks.go
MAIN='runtime.goexit;runtime.main;main.main;main.mid'
export GOCACHE=${GOCACHE:-$BATS_SUITE_TMPDIR/go} GOTOOLCHAIN=local GOFLAGS='' CGO_ENABLED=0

# build [FLAG...]: makes ./stacks, stripped.
build() {
	need_command go
	go build -ldflags='-s -w' "$@" -o stacks "$SOURCE"
}

# profile COMMAND...: makes samples.json and folded, with no binary missing or damaged.
profile() {
	need_recording
	record perf.data --no-bpf-event -e cpu-clock:u -c 500000 --call-graph dwarf,4096 "$@"
	trace-unwind perf.data 2>warnings | trace-symbolize -o named.trace 2>>warnings
	same '' "$(sed "/lost event/d; ${EMULATED:+/vdso/d}" warnings)"
	trace-print -q --json named.trace >samples.json
	trace-fold -q --weight samples named.trace | cut -d';' -f2- >folded
}

run_cases() {
	# shellcheck disable=SC2016
	profile sh -c 'for name; do CASE=$name ./stacks; done' - "$@"
}

# all_with PART REGEX: there are stacks that have PART, and all of them match.
all_with() {
	same 100 "$(grep -F "$1" folded | tee /dev/stderr | share_matching "$2")"
}

line_of() {
	grep -nw "$1" "$SOURCE" | cut -d: -f1
}

has_names_and_lines() {
	run_cases plain
	all_with ';main.leaf;main.inner ' "^$MAIN;main.plain;main.leaf;main.inner$"
	jq -r 'select(.stack[0].sym == "main.inner") | [.stack[:3][] | "\(.file):\(.line)"] | join(" ")' samples.json |
		sort -u | lines_are "$SOURCE:$(line_of in_inner) $SOURCE:$(line_of calls_inner) $SOURCE:$(line_of calls_leaf)"
}

has_right_stacks() {
	run_cases goroutine interrupted system yield
	all_with 'main.worker;main.leaf' '^runtime.goexit;([^;]*;)?main.worker;main.leaf'
	all_with 'main.rescue;main.leaf' "^$MAIN;main.interrupted;main.victim;runtime.sigpanic;"
	sed -i '/runtime.mProf_Malloc;runtime.callers;/d; /^runtime.rt0_go;/d' folded # the runtime's own use
	all_with ';runtime.callers.func1' "^(\[truncated\]|$MAIN;main.system;runtime.Callers;runtime.callers);runtime.systemstack;"
	all_with ';runtime.gosched_m' '^\[truncated\];runtime.mcall;runtime.gosched_m'
	same stack-switch "$(jq -r 'select(any(.stack[]?; .sym == "runtime.gosched_m")) | .stack_end' samples.json | sort -u)"
}

@test "a stripped program of Go 1.18 has its names, lines, inlined calls and stacks" {
	need_tool go1.18
	build
	has_names_and_lines
	has_right_stacks
}

@test "so has one of the newest Go, also with no section headers" {
	need_tool go
	need_command llvm-objcopy
	build
	has_right_stacks
	llvm-objcopy --strip-sections stacks
	has_names_and_lines
}

@test "so has a position-independent one, whoever links it" {
	need_slow
	need_command ld.lld
	build -buildmode=pie
	has_names_and_lines
	need_tool go
	build -buildmode=pie
	has_names_and_lines
	CC=gcc CGO_ENABLED=1 build -buildmode=pie -ldflags='-s -w -linkmode=external -extldflags=-fuse-ld=lld'
	has_names_and_lines
}

@test "C under Go and Go under C are unwound up to the change of stacks" {
	need_command go
	cp "$TESTS"/programs/cgo/* .
	GO111MODULE=off CGO_ENABLED=1 CC=gcc go build -ldflags=-w -o mixed
	profile ./mixed
	all_with ';c_leaf' '^(\[truncated\]|runtime.goexit.*;main.main;.*);runtime.asmcgocall[^;]*;(_cgo[^;]*;)?from_c;c_leaf$'
	all_with ';main.backInGo' '^(\[truncated\]|.*;from_c;.*);runtime.cgocallback[^;]*;.*;main.backInGo'
}

@test "a damaged table is warned of" {
	build
	run_cases plain
	local offset
	offset=$(readelf -SW stacks | sed 's/.*] //' | awk '$1 == ".gopclntab" { print $4 }')
	printf '\377\377\377\377\377\377' | dd of=stacks bs=1 seek=$((16#$offset + 8)) conv=notrunc status=none
	run -1 trace-symbolize --strict -o out.trace perf.data
	contains "$output" "/stacks: its Go function table is damaged"
}
