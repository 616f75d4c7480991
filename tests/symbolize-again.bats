#!/usr/bin/env bats
# A second trace-symbolize, with the files that the first one lacked.
load common
load names

# The demo's stacks, whole, and named while its program was missing.
name_without_program() {
	trace-unwind --symfs "$DEMO" -o unwound "$DEMO/perf.data.zst"
	trace-symbolize "$@" -o first unwound 2>warnings
	contains "$(cat warnings)" 'wordcount: not found; say where it is with --symfs'
	demo_trace | trace-fold >expected
}

@test "a stream that lacks a binary's names gets them from the right --symfs, and passes --strict" {
	local first
	for first in '' --names-only; do
		name_without_program $first
		trace-symbolize --strict --symfs "$DEMO" first 2>warnings | trace-fold --strict >folded
		cmp expected folded
		[[ ! -s warnings ]]
	done
	TRACEPIPE_TABLE_CAP=16 trace-symbolize --strict --symfs "$DEMO" first | trace-fold --strict | cmp expected
}

@test "a binary that is still missing is still told of" {
	name_without_program
	trace-symbolize -o second first 2>warnings
	warned_once 'wordcount: not found'
	run -1 trace-fold --strict second
}

@test "a stack that was cut for lack of a binary is told of once the binary has given its names" {
	trace-unwind -q "$DEMO/perf.data.zst" | trace-symbolize -q -o first
	trace-symbolize --symfs "$DEMO" -o second first 2>warnings
	warned_once 'wordcount: named now, but stacks were cut for lack of it; run trace-unwind'
	trace-fold -q second >folded
	run -1 grep -F '[wordcount]' folded
	run -1 trace-fold --strict second
}

@test "a stream that is whole needs no binary for a second pass" {
	demo_trace >first
	trace-symbolize --strict first 2>warnings | trace-print | cmp <(trace-print first)
	[[ ! -s warnings ]]
}

@test "a debug file that comes later adds lines and names to a stored stream" {
	need_recording
	build
	objcopy --only-keep-debug prog prog.debug
	strip prog
	profile ./prog
	name
	mostly ';\[prog\]$'
	put prog.debug "debug/$(id_path prog).debug"
	trace-symbolize -q --debug-dir debug named.trace | trace-fold -q >folded
	has_chain
}
