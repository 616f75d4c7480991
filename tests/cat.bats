#!/usr/bin/env bats
# trace-cat: merging, compressing, and writing perf.data back.
load common
load recordings
load perf

setup() {
	need_recording
	cd "$BATS_TEST_TMPDIR" || return
}

setup_file() {
	can_record || return 0
	cd "$BATS_FILE_TMPDIR" || return
	build_busy
	record_busy fp.data -e cpu-clock:u,task-clock:u -c 100000 -g
}

# host NAME WALL-CLOCK-AT-TIME-0 TIME...: a recording whose process 7 is named after its host.
host() {
	local time
	{
		echo "attr 1 0 $BASIC 0 $ID_ALL 0 1"
		echo "feature 3 s:$1"
		(($2 == 0)) || echo "feature 29 w:1 w:1 $2 0"
		process "$1-app" "/bin/$1"
		for time in "${@:3}"; do sample "$time"; done
	} | make-perf -f >"$1"
}

# survives FILE: every way through trace-cat prints what the file does.
survives() {
	trace-print -q --json "$1" >expected
	trace-cat -q "$1" | trace-print -q --json | cmp expected -
	trace-cat -q -z "$1" | trace-print -q --json | cmp expected -
	trace-cat -q --to perf "$1" | trace-print -q --json | cmp expected -
	trace-cat -q --to perf "$1" -o back.data
	trace-print -q --json back.data | cmp expected -
}

@test "a recording prints the same directly, through a stream, -z and --to perf" {
	survives "$BATS_FILE_TMPDIR/fp.data"
	[[ -s expected ]]
}

@test "so does every public and foreign recording" {
	need_shared corpus
	lab_recordings
	local file
	for file in */*.data "$SHARED"/corpus/*/*.data*; do
		echo "$file"
		survives "$file"
	done
}

@test "perf script and perf report open what --to perf writes, in file and in pipe mode" {
	local data=$BATS_FILE_TMPDIR/fp.data
	perf script --no-inline -i "$data" >expected
	trace-cat "$data" | trace-cat --to perf >back.data
	same 104 "$(od -An -tu8 -j8 -N8 back.data | tr -d ' ')"
	perf script --no-inline -i back.data | diff expected -
	trace-cat --to perf "$data" | perf script --no-inline -i - | diff expected -
	diff <(perf report --no-inline --stdio -i "$data" | grep %) <(perf report --no-inline --stdio -i back.data | grep %)
	diff <(perf buildid-list -i "$data" | grep framed) <(perf buildid-list -i back.data | grep framed)
}

@test "perf reads the tracepoints of what --to perf writes" {
	lab_recordings
	need_perf_6_1
	local folder=x86_64-probes
	trace-cat --to perf "$folder/probes.data" -o back.data
	perf script -i back.data | diff "$folder/probes.script.txt" -
	trace-cat --to perf "$folder/probes.data" | perf script -i - | diff "$folder/probes.script.txt" -
}

@test "unwound stacks go back to perf as plain call chains" {
	gcc -O2 -g -fomit-frame-pointer -o lean "$TESTS/programs/chain.c"
	record dwarf.data --no-bpf-event -e cpu-clock:u -c 500000 --call-graph dwarf ./lean 50000000
	trace-unwind dwarf.data | trace-cat --to perf -o back.data
	run -0 perf evlist -v -i back.data
	[[ $output == *CALLCHAIN* && $output != *STACK_USER* ]]
	perf script --no-inline -F ip,sym -i back.data | awk '{ printf NF ? $2 ";" : "\n" }' >stacks
	grep -q '^spin;inner;middle;outer;main;' stacks
	# Each sample has lost its dump of 8 KiB.
	(($(stat -c %s dwarf.data) - $(stat -c %s back.data) > 4096 * $(wc -l <stacks)))
}

@test "perf decodes the same hardware trace from what --to perf writes" {
	need_shared corpus/quipper
	local data=$SHARED/corpus/quipper/perf.data.intel_pt-4.14
	perf script -f -i "$data" >expected 2>/dev/null
	trace-cat --to perf "$data" -o back.data
	perf script -i back.data 2>/dev/null | diff expected -
}

@test "--to perf of a cut input is exit 3 for its reader too" {
	trace-cat "$BATS_FILE_TMPDIR/fp.data" | head -c 3000 >part || true
	run -3 trace-cat --to perf part -o back.data
	[[ ! -e back.data ]]
	run -3 bash -c 'trace-cat --to perf part | trace-print'
	run -3 bash -c 'trace-cat --to perf part >back.data; trace-print back.data'
}

@test "hosts merge by wall clock, and keep their processes apart" {
	host north 5000000000000 10 300 5000
	host south 5000000000100 20 100 400
	run -0 --separate-stderr trace-cat south north -o merged
	# shellcheck disable=SC2154
	same '' "$stderr"
	same '[10,"north"] [120,"south"] [200,"south"] [300,"north"] [500,"south"] [5000,"north"]' "$(pick '[.time, .host]' merged)"
	same '["north-app","/bin/north"] ["south-app","/bin/south"]' \
		"$(pick '[.comm, .stack[0].dso]' merged | tr ' ' '\n' | sort -u | paste -sd' ')"
	same "$(pick .tod south)" "$(pick 'select(.host == "south").tod' merged)"
	same host,comm "$(trace-print -q --csv merged | head -n 1 | cut -d, -f1,2)"
}

@test "hosts without wall clocks merge with a warning, which --to perf adds to" {
	host north 0 10 30
	host south 0 20
	run -0 trace-cat north south -o merged
	contains "$output" 'north: has no wall-clock time'
	same '10 20 30' "$(pick .time merged)"
	run -0 trace-cat --to perf merged -o back.data
	contains "$output" 'several hosts: perf.data holds one'
}

@test "a merge of files, streams and pipes loses nothing, with frequent resets too" {
	local data=$BATS_FILE_TMPDIR/fp.data
	trace-symbolize "$data" >named
	trace-print -q --json "$data" named named | sort >expected
	TRACEPIPE_TABLE_CAP=16 trace-cat "$data" named <(cat named) | trace-print -q --json >merged
	sort merged | cmp expected -
	jq .time merged | sort -cn
}

@test "a cut input fails a merge, and with --salvage costs only its own end" {
	host north 0 10 30
	host south 0 20 40
	head -c -40 south >part
	run -3 trace-cat -q north part -o merged
	run -0 trace-cat --salvage north part -o merged
	contains "$output" 'part: salvaged up to offset'
	same '10 20 30' "$(pick .time merged)"
}

@test "--to perf says that it cannot hold JIT names" {
	local pid=$((4000000 + RANDOM))
	make-perf >jit.data <<-END
		attr 1 0 $BASIC 0 $ID_ALL 0 1
		record $MMAP $USER w:$pid w:$pid 0x1000 0x1000 0 t://anon w:$pid w:$pid 1 1
		record $SAMPLE $USER 1 0x1010 w:$pid w:$pid 5
	END
	mkdir -p root/tmp
	echo '1000 100 hot_loop' >"root/tmp/perf-$pid.map"
	trace-symbolize --symfs root jit.data >named
	same '"hot_loop"' "$(pick '.stack[0].sym' named)"
	run -0 trace-cat --to perf named -o back.data
	contains "$output" 'JIT names'
}

@test "a merge in batches gives the samples, times and hosts of one that is made at once" {
	local host
	for host in 1 2 3 4 5 6 7 8 9; do
		{
			echo "attr 0 0 $BASIC 0 $ID_ALL 0 1"
			echo "feature 3 s:host$((host % 4))"
			echo "feature 29 w:1 w:1 $((1700000000000000000 + host * 700000001)) 0"
			process "app$host" /bin/app
			sample 1000000000 && sample 3000000000 && sample 5000000000
		} | make-perf -f | trace-cat --label "n=$host" >"$host.trace"
	done
	trace-cat ./?.trace | trace-print -q --json >expected
	same 27 "$(wc -l <expected)"
	TRACEPIPE_TABLE_CAP=16 trace-cat ./?.trace | trace-print -q --json | diff expected -
	TMPDIR=/nowhere TRACEPIPE_TABLE_CAP=16 one_line 2 /nowhere trace-cat -o merged ./?.trace
}

@test "resets of the stacks alone leave a merge as it is" {
	make-load stacks 3000 | trace-cat >load
	trace-cat load load load | trace-print -q --json | cksum >expected
	TRACEPIPE_TABLE_CAP=4000 trace-cat load load load | trace-print -q --json | cksum | diff expected -
}

@test "--to perf warns that the names of text are lost" {
	echo 'main;work 3' >folded
	trace-cat --to perf -o perf.data folded 2>warnings
	contains "$(cat warnings)" 'the input has no mappings'
}
