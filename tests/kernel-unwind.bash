# shellcheck shell=bash
# For suites that record with --call-graph bpf.

need_kernel_unwinder() {
	local refusal
	need_library libbpf
	refusal=$(once unwinder-loads trace-record --dry-run --call-graph bpf 2>&1) || {
		[[ $refusal == *'not permitted'* || $refusal == *'it needs '* ]]
		skip "$refusal"
	}
}

# record_in_kernel [OPTION...] -- COMMAND...: makes raw.trace, which has frames and dumps alike.
record_in_kernel() {
	TRACEPIPE_BPF_DUMPS=1 trace-record --call-graph bpf,1024 -o raw.trace "$@"
}

# sample_in_kernel COMMAND...: the same, for each millisecond in user mode.
sample_in_kernel() {
	record_in_kernel -e cpu-clock:u -F 1000 -- "$@"
}

named() {
	trace-unwind -q raw.trace | trace-symbolize -q --names-only
}

# chains [calls|lines]: see tests/tools/list-chains.c.
chains() {
	named | list-chains "$@"
}

# all_match REGEX <LINES: there are some, and each does.
all_match() {
	PATTERN=$1 awk '$0 !~ ENVIRON["PATTERN"] { print "unexpected: " $0; wrong = 1 }
		END { exit wrong || !NR }' >&2
}

# agrees_with_dumps LEAST: the kernel unwound that many samples, and none otherwise than its dump.
agrees_with_dumps() {
	local compared further different
	read -r compared further different < <(compare-unwinders raw.trace)
	echo "$compared compared, $further further, $different different" >&2
	((compared >= $1 && different == 0))
}
