#!/usr/bin/env bats
# tracepipe, the front door.
load common
load names

setup() {
	export TRACEPIPE_SYMFS=$DEMO
	cd "$BATS_TEST_TMPDIR" || return
	zstd -qd "$DEMO/perf.data.zst" -o perf.data
}

# planned EXPECTED ARGUMENT...
planned() {
	tracepipe "$2" -n "${@:3}" | lines_are "$1"
}

@test "only the filters that an input needs are started" {
	trace-unwind perf.data >unwound.trace
	trace-symbolize unwound.trace | trace-cat -z >named.trace
	echo 'main;work 3' >folded
	planned 'trace-unwind perf.data | trace-symbolize | trace-report --hide-scheduler' report
	planned 'trace-symbolize unwound.trace | trace-fold' fold unwound.trace
	planned 'trace-flame named.trace' flame named.trace
	planned 'trace-flame folded' flame folded
	planned 'trace-unwind named.trace perf.data | trace-symbolize | trace-fold' fold named.trace -i perf.data
	planned 'trace-unwind - | trace-symbolize | trace-print' print -
}

@test "each option goes to the filter that has it" {
	planned "trace-unwind --stitch -q perf.data | trace-symbolize --names-only -q | trace-filter -e 'comm == \"a b\"' -q | trace-report --hide-scheduler --top 3 -sdso -q" \
		report --top 3 --stitch -e 'comm == "a b"' -qsdso --names-only
	planned 'trace-record -g -e cs -F99 -- sleep 1 | trace-symbolize --symfs x | trace-fold --weight samples --symfs x' \
		fold -ge cs -F99 --weight samples --symfs x -- sleep 1
	planned 'trace-record -p 1 --call-graph dwarf | trace-unwind | trace-symbolize | trace-cat -z -o perf.trace --label a=b' \
		record -p 1 --call-graph dwarf --label a=b
	planned 'trace-unwind perf.data | trace-symbolize | trace-filter --pid 1 | trace-fold' fold --pid 1 perf.data
}

@test "the printed pipeline gives the same result" {
	mv perf.data "it's a file"
	tracepipe fold -e 'stack ~ "find_*"' "it's a file" >result
	grep -q ';main;count_words;find_word' result
	bash -c "$(tracepipe fold -n -e 'stack ~ "find_*"' "it's a file")" | cmp result
}

@test "a mistake gets one line and exit 2" {
	one_line 2 "'flames' is not one of: report, flame" tracepipe flames
	one_line 2 'did you mean --weight?' tracepipe fold --wieght samples
	one_line 2 '--top needs an argument' tracepipe report --top
	one_line 2 'absent: cannot open' tracepipe report absent
	one_line 2 'nothing to record' tracepipe record
	one_line 2 'not both' tracepipe report perf.data -- true
	rm perf.data
	one_line 2 'there is no perf.data here' tracepipe report
}

@test "the exit status is the pipeline's, and an input is never replaced by its answer" {
	head -c 30000 perf.data >cut.data
	run -3 tracepipe fold -o out cut.data
	[[ ! -e out ]]
	run -1 tracepipe fold --strict --symfs nowhere
	cp perf.data before
	run -2 tracepipe flame -o perf.data
	cmp before perf.data
	install -m 600 perf.data private.data
	tracepipe fold -o out private.data
	same 600 "$(stat -c %a out)"
}

@test "a command is recorded with whole stacks, kept, and read back without its binary" {
	need_recording
	unset TRACEPIPE_SYMFS
	build
	rm perf.data
	tracepipe record -q -e cpu-clock:u -F 999 -- ./prog
	same 600 "$(stat -c %a perf.trace)"
	zstd -qt perf.trace
	rm prog
	tracepipe fold -q >folded
	mostly ';_start;.*;main;mid;leaf;inner$'
	run -1 tracepipe fold -g -e cpu-clock:u -o failed.folded -- false
	[[ -e failed.folded ]]
}

@test "SIGINT ends the recording and gives the answer, and SIGTERM leaves nothing" {
	need_recording
	local signal status front
	for signal in INT TERM; do
		rm -f out started
		env --default-signal=INT tracepipe fold -q -g -e cpu-clock:u -o out -- sh -c 'touch started; exec sleep 60' 3>&- &
		front=$! status=0
		wait_until test -e started
		wait_until has_temporary_file
		kill "-$signal" "$front"
		wait "$front" || status=$?
		echo "$signal $status $(find . -name out -o -name '.tracepipe.*')" >>results
	done
	lines_are 'INT 0 ./out' 'TERM 143 ' <results
}

@test "on a terminal a table goes through the pager, and a flame graph into a file" {
	need_command script
	PAGER='sed s/^/paged:/' script -qec 'tracepipe report' /dev/null >screen
	grep -q '^paged:.*common_prefix' screen
	script -qec 'tracepipe flame' /dev/null >screen
	contains "$(cat screen)" 'wrote flame.svg'
	grep -q common_prefix flame.svg
}
