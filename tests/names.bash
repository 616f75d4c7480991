# shellcheck shell=bash
# What the suites about names share. tests/programs/named.c spins in main > mid > leaf > inner.

NAMED=$TESTS/programs/named.c

# build [COMPILER-ARGUMENT...]: ./prog, by $COMPILER or gcc.
build() {
	"${COMPILER:-gcc}" -O2 -g -o prog "$NAMED" "$@"
}

# profile [PERF-RECORD-ARGUMENT...] COMMAND...: perf.data.
profile() {
	record perf.data --no-bpf-event -e cpu-clock:u -c 250000 --call-graph dwarf,2048 "$@"
}

# The same in pipe mode, which records no build IDs.
profile_to_pipe() {
	record - --no-bpf-event -e cpu-clock:u -c 250000 --call-graph dwarf,2048 "$@" >perf.data
}

# name [OPTION...]: perf.data becomes named.trace and folded; what is said goes to warnings.
name() {
	trace-unwind "$@" perf.data 2>warnings | trace-symbolize "$@" 2>>warnings >named.trace
	trace-fold -q named.trace >folded
	forget_losses
}

# A busy machine may lose samples, which is no fault of names.
forget_losses() {
	sed -i '/lost event/d' warnings
}

# mostly REGEX: the folded stacks that match have most of the weight.
mostly() {
	(($(share_matching "$1" <folded) >= 60)) || { echo "too little matches $1" && cat folded warnings && false; }
}

has_chain() {
	mostly ';_start;.*;main;mid;leaf;inner$'
	same '' "$(cat warnings)"
}

# warned_once TEXT
warned_once() {
	contains "$(cat warnings)" "$1"
	same 1 "$(wc -l <warnings)"
}

# line_of MARK [FILE]: the number of the line with that comment.
line_of() {
	grep -nw -- "$1" "${2:-$NAMED}" | cut -d: -f1
}

# commonest JQ-FILTER: the commonest value that it gives for the samples of named.trace.
commonest() {
	trace-print -q --json named.trace | jq -rs "map(select(.type == \"sample\") | $1) | group_by(.) | max_by(length)[0]"
}

build_id() {
	readelf -n "$1" | sed -n 's/.*Build ID: //p'
}

# id_path FILE: .build-id/xx/yyyy
id_path() {
	build_id "$1" | sed 's|^..|.build-id/&/|'
}

# put FILE PATH: moves it there, making the folders.
put() {
	mkdir -p "$(dirname "$2")" && mv "$1" "$2"
}
