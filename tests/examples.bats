#!/usr/bin/env bats
# The examples of the README and the manual run, as they are written.
load common
load live

# The files and the program that examples speak of.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	mkdir given
	cd given || return
	zstd -qd "$DEMO/perf.data.zst" -o perf.data
	mkdir opt
	cp "$DEMO/opt/wordcount" opt
	trace-unwind --symfs . perf.data | trace-symbolize --symfs . | tee {a,b}{1,2,3}.trace >run.trace
	trace-fold run.trace | tee {before,after,monday}.folded >tuesday.folded
	gcc -O1 -g -pthread -o server "$TESTS/programs/probed.c"
}

# examples_of FILE: its fenced blocks that run our commands, less the lines that need other
# hardware, other programs, or the whole system. Lines that continue are joined.
examples_of() {
	sed -n '/^# \(EXAMPLES\|SYNOPSIS\)/,/^# [A-Z]/p; /^## Recipes/,/^## [A-Z]/p' "$1" |
		awk '/^```/ { inside = !inside; next } inside { printf "%s%s", $0, /\|$/ ? " " : "\n" }' |
		grep -vE '^go tool|intel_pt//| -a ' || true
}

# runs FILE...: each one's examples succeed, in a fresh copy of the given files.
runs() {
	local file
	for file; do
		examples_of "$TOP/$file" | tee example.sh
		[[ -s example.sh ]]
		rm -rf work
		cp -r "$BATS_FILE_TMPDIR/given" work
		[[ ! -e perf.data ]] || cp perf.data work
		(cd work && "${wrapper[@]}" bash -e -o pipefail ../example.sh >/dev/null)
	done
}

@test "examples that read a recording" {
	export TRACEPIPE_SYMFS=.
	runs man/trace-{cat,diff,export,flame,fold,info,print,report,symbolize}.1.scd man/tracepipe.7.scd
}

@test "examples that decode a hardware trace" {
	trace_branchy perf.data
	runs man/trace-decode-aux.1.scd
}

@test "examples that record" {
	need_root "record tracepoints and load probes"
	need_recording
	need_bpf
	need_namespaces
	need_command python3
	local wrapper=(with_tracefs)
	runs README.md man/trace-{filter,probe,record,span,syscalls,unwind}.1.scd
}
