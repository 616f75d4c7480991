# shellcheck shell=bash
# What the suites of trace-filter and of plugins share. Most of their tests use the demo recording.

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export TRACEPIPE_SYMFS=$DEMO
}

# samples [FILE]: its samples, as JSON Lines.
samples() {
	trace-print -q --json "$@" | sed -n '/^{"type":"sample"/p'
}

# trace_branchy [NAME=NUMBER...]: makes pt.data, an Intel PT recording of ./branchy.
trace_branchy() {
	need_library libipt
	need_library libzydis
	[[ $(uname -m) == x86_64 ]] || skip "needs x86-64 to run the traced program"
	gcc -O1 -static -nostdlib -o branchy "$TESTS/programs/branchy.c"
	make-trace pt "$@" ./branchy >pt.data
}
