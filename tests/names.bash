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

# damage FILE SECTION [OFFSET]: overwrites the start of it.
damage() {
	local at
	at=$(readelf -SW "$1" 2>/dev/null | sed -n "s/.* $2  *[A-Z_]*  *[0-9a-f]* \([0-9a-f]*\) .*/\1/p")
	printf '\376%.0s' {1..32} | dd of="$1" bs=1 seek=$((0x$at + ${3:-0})) conv=notrunc status=none
}

# sample_at SYMBOL...: perf.data, with a sample at the start of each in ./prog, which --symfs . finds.
# They are looked up in $SYMBOLS, or in ./prog itself. ./samples has their addresses, in column 3.
sample_at() {
	sample_symbols 0 "$@"
}

# The same, at every byte of each.
sample_through() {
	sample_symbols 1 "$@"
}

sample_symbols() {
	local offset vaddr size start name base=$((0x7f0000000000)) at
	read -r offset vaddr size < <(readelf -lW "${SYMBOLS:-prog}" | awk '$1 == "LOAD" && / R E / { print $2, $3, $5 }')
	{
		printf 'program %x %x %x %s /prog\n' $((base + (vaddr & -4096))) \
			$((((offset + size + 4095) & -4096) - (offset & -4096))) $((offset & -4096)) \
			"$(build_id "${SYMBOLS:-prog}" | grep . || echo -)"
		for name in "${@:2}"; do
			read -r start size < <(nm -P "${SYMBOLS:-prog}" | awk -v name="$name" '$1 == name { print $3, $4 }')
			for ((at = 0x$start; at == 0x$start || at < 0x$start + $1 * 0x${size:-0}; at++)); do
				printf 'sample %x %x\n' $((base + at)) $at
			done
		done
	} >samples
	make-kernel-samples <samples >perf.data
}

# leaves_of [OPTION...]: the distinct stacks of that perf.data, on one line.
leaves_of() {
	trace-symbolize --symfs . "$@" perf.data | trace-fold -q | sed 's/^[^;]*;//; s/ [0-9]*$//' | paste -sd' '
}

# serve FILE executable|debuginfo: has debuginfod's client find it, in a folder laid out as a server.
serve() {
	need_library libdebuginfod
	install -D "$1" "served/buildid/$(build_id "$1")/$2"
	export DEBUGINFOD_URLS=file://$PWD/served DEBUGINFOD_CACHE_PATH=$PWD/client
}
