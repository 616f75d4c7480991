# shellcheck shell=bash disable=SC2034
# What the suites of trace-probe share.
SOURCE=$TESTS/programs/probed.c

# built COMPILER FLAG...: copies probed.c, built so, to ./probed. Each build is made once.
built() {
	need_command "$1"
	local cached="$BATS_SUITE_TMPDIR/probed $*"
	[[ -e $cached ]] || { "$@" -g -pthread "$SOURCE" -o probed && cp probed "$cached.$$" &&
		mv "$cached.$$" "$cached"; }
	cp "$cached" probed
}

# line_of TEXT: the number of the line of probed.c that has it.
line_of() {
	grep -nF -m 1 "$1" "$SOURCE" | cut -d: -f1
}

# refused PART ARGUMENT...: trace-probe exits 2 with one line that has PART.
refused() {
	one_line 2 "$1" trace-probe "${@:2}"
}
