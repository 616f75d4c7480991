#!/usr/bin/env bats
# What happens between stages: joined and merged streams, stages out of order, outputs that are inputs.
load common
load perf

setup_file() {
	export TRACEPIPE_SYMFS=$DEMO DATA=$BATS_FILE_TMPDIR/perf.data
	zstd -qd "$DEMO/perf.data.zst" -o "$DATA"
}

setup() {
	export TRACEPIPE_SYMFS=$DEMO
	cd "$BATS_TEST_TMPDIR" || return
}

# story: a stream of one sample in main > work.
story() {
	printf '%s\n' 'event cycles' '5 10 cycles 1 main;work' | make-story
}

# doubled N FILE: the file, joined to itself until it is there 2^N times.
doubled() {
	local i
	cp "$2" doubled
	for ((i = 0; i < $1; i++)); do
		cat doubled doubled >twice && mv twice doubled
	done
	cat doubled
}

@test "the end of one input's recordings does not end the processes of another" {
	{
		echo "attr 0 0 $BASIC 0 $ID_ALL 0 1"
		process app /bin/app
		sample 2
		seq 100 12000 | awk '{ print "record 4 0 w:" $1 " w:1 w:" $1 " w:1 " $1 " w:" $1 " w:" $1 " " $1 " 1" }'
		sample 20000
	} | make-perf >a.data
	story >one.trace
	cat one.trace one.trace >b.trace
	trace-cat a.data b.trace | trace-filter --pid 7 | trace-fold -q --weight samples | lines_are 'app;[app] 2'
}

@test "anonymous memory after an exec is no copy of the program before it" {
	printf '%s\n' "attr 0 0 $BASIC 0 $ID_ALL 0 1" \
		"record $MMAP $USER w:7 w:7 0x1000 0x9000 0 t:/bin/old w:7 w:7 1 1" \
		"record $COMM $((1 << 13)) w:7 w:7 t:new w:7 w:7 2 1" \
		"record $MMAP $USER w:7 w:7 0x1000 0x1000 0 t:/bin/new w:7 w:7 3 1" \
		"record $MMAP $((USER | 1 << 13)) w:7 w:7 0x3000 0x1000 0 t://anon w:7 w:7 4 1" \
		"$(sample 5)" | make-perf | trace-fold -q --weight samples | lines_are 'new;[new] 1'
}

@test "131,072 joined streams become one that can be read, in flat memory" {
	skip_if_sanitized
	story >one.trace
	doubled 17 one.trace | /usr/bin/time -f %M -o kilobytes trace-cat | trace-fold | lines_are 'app;main;work 131072'
	(($(cat kilobytes) < 40000))
}

@test "joined and merged streams give the same samples however often tables are reset" {
	trace-unwind "$DATA" | trace-symbolize | trace-cat --label run=1 >one.trace
	cat one.trace one.trace one.trace >three.trace
	trace-cat three.trace one.trace three.trace | trace-cat | trace-print --json >expected
	same $((7 * $(trace-print --json one.trace | wc -l))) "$(wc -l <expected)"
	export TRACEPIPE_TABLE_CAP=16
	trace-cat three.trace one.trace three.trace | trace-cat | trace-print --json | cmp expected
	same 6 "$(trace-cat three.trace one.trace three.trace | trace-cat | trace-info --json | jq '.other_machines | length')"
}

@test "naming before unwinding is warned of, and fails --strict" {
	trace-symbolize "$DATA" | trace-unwind >half.trace
	run -1 --separate-stderr trace-fold --strict half.trace
	contains "$stderr" 'some addresses have no names; put trace-symbolize after trace-unwind'
}

@test "only the first stage that lacks unwound stacks says so" {
	{ trace-filter -e 'depth >= 0' "$DATA" | trace-fold >/dev/null; } 2>warnings
	same 1 "$(grep -c 'not unwound' warnings)"
}

@test "an output that is an input is refused, by whatever name, unless it is a recording too" {
	cp "$DATA" p.data
	ln p.data link
	one_line 2 'p.data: is an input too' trace-flame p.data -o p.data
	one_line 2 'link: is an input too' trace-export --to pprof p.data -o link
	# shellcheck disable=SC2094 # the mistake that is tested
	one_line 2 'is an input too' trace-report -o p.data <p.data
	one_line 2 'is an input too' sh -c 'exec trace-print p.data >>p.data'
	one_line 2 'is an input too' trace-symbolize --kallsyms p.data -o p.data "$DATA"
	{ trace-unwind p.data | trace-symbolize || true; } | one_line 2 'is an input too' trace-flame -o p.data
	cmp p.data "$DATA"
	trace-cat -z p.data -o p.data
	trace-print -q "$DATA" | cmp - <(trace-print -q p.data)
}

@test "a file that the user may not write is not replaced" {
	local without_privilege=()
	((EUID)) || without_privilege=(setpriv --bounding-set=-dac_override)
	echo before >out
	chmod 444 out
	one_line 2 'out: cannot replace: Permission denied' "${without_privilege[@]}" trace-info -o out "$DATA"
	same before "$(cat out)"
}

@test "samples that perf's --filter dropped on purpose are not lost" {
	local misc
	for misc in 0 32768; do
		printf '%s\n' "attr 0 0 $BASIC 0 $ID_ALL 0 1" "$(sample 2)" "record 13 $misc 5 w:7 w:7 3 1" | make-perf >$misc.data
	done
	run -1 trace-info --strict 0.data
	run -0 --separate-stderr trace-info --strict --json 32768.data
	same '' "$stderr"
	same 0 "$(jq '.lost // 0' <<<"$output")"
}

@test "a zstd file may start with a skippable frame" {
	{ printf '\x50\x2a\x4d\x18\4\0\0\0abcd' && story | zstd -q; } >skips.zst
	trace-fold skips.zst | lines_are 'app;main;work 1'
}

@test "when much of a result is unnamed or cut, the user is told once, and trace-info has the account" {
	printf '%s\n' 'event cycles' '1 10 cycles 60 main;work' '2 10 cycles 30 main;j:?' '3 10 cycles 10 ...;work' |
		make-story >gaps.trace
	local command
	for command in trace-fold trace-flame 'trace-export --to pprof'; do
		$command -o result gaps.trace 2>warnings
		same 1 "$(wc -l <warnings)"
		contains "$(cat warnings)" '30% of the weight is unnamed and 10% is in cut stacks, mostly by no-jit-name in /tmp/perf-'
	done
	trace-info --json gaps.trace | jq -c '.unnamed[], .cut[] | [.cause, .samples]' |
		lines_are '["no-jit-name",1]' '["no-cfi",1]'
	printf '%s\n' 'event cycles' '1 10 cycles 98 main;work' '2 10 cycles 2 ...;j:?' | make-story | trace-fold 2>&1 >/dev/null |
		diff /dev/null -
}
