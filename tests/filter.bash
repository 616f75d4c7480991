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
