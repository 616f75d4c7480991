#!/usr/bin/env bats
# Reading every variant of perf.data.
load common
load recordings
load perf

setup_file() {
	build_busy
}

two_cpus() {
	echo "attr 1 0 $BASIC 0 $ID_ALL 0 1"
	echo "feature 3 s:box"
	sample 30 && sample 50 && process app /bin/app && sample 20 && sample 40 0x5000
}

@test "each public recording gives the number of samples in its index" {
	need_shared corpus/INDEX.tsv
	local file count files=0
	while IFS=$'\t' read -r file count _; do
		trace-print -q --json "$SHARED/corpus/$file" >samples
		same "$file $count" "$file $(wc -l <samples)"
		files=$((files + 1))
	done < <(tail -n +2 "$SHARED/corpus/INDEX.tsv")
	((files))
}

@test "the text of old, foreign and big-endian recordings is perf's" {
	need_shared corpus
	lab_recordings
	need_perf_6_1
	local file
	for file in "$SHARED"/corpus/quipper/* {s390x/file,*/syscalls,*/probes,x86_64-kvm/stat}.data; do
		[[ $file != *LICENSE* && $file != *intel_pt* ]] || continue
		echo "$file"
		# Names would come from this machine's binaries.
		perf script -f --no-inline --symfs /nonexistent --kallsyms /dev/null -i "$file" 2>/dev/null |
			sed -E 's/ [^ ]+\+0x[0-9a-f]+ \(/ [unknown] (/' >expected
		trace-print -q "$file" | diff expected -
	done
}

@test "the samples beside a hardware trace are perf's" {
	need_shared corpus/quipper
	need_perf_6_1
	local data=$SHARED/corpus/quipper/perf.data.intel_pt-4.14
	perf script -f --no-itrace --ns -F hw:tid,time,period,ip -i "$data" >expected 2>/dev/null
	run -0 --separate-stderr trace-print --ns -F tid,time,period,ip "$data"
	same "$(cat expected)" "$output"
	# shellcheck disable=SC2154
	contains "$stderr" 'put trace-decode-aux before'
}

@test "simpleperf's events get their names" {
	need_shared corpus/simpleperf
	contains "$(trace-info "$SHARED/corpus/simpleperf/perf_etm.data")" 'name: cs-etm'
}

@test "either mode, byte order, magic, attr size and kind of compression gives the same samples" {
	local options
	for options in '' -f -b '-f -b' '-f -o' '-f -o -b' '-a 64' '-f -a 72' '-f -a 176' '-b -a 144' \
		'-z 81' '-z 83' '-f -z 81' '-f -b -z 83'; do
		echo "$options"
		# shellcheck disable=SC2086
		two_cpus | make-perf $options >perf.data
		local expected='[20,"app","/bin/app"] [30,"app","/bin/app"] [40,"app",null] [50,"app","/bin/app"]'
		same "$expected" "$(pick '[.time, .comm, .stack[0].dso]' perf.data)"
		same "$expected" "$(pick '[.time, .comm, .stack[0].dso]' < <(cat perf.data))"
	done
}

@test "perf record -z, --threads and --overwrite give perf's samples" {
	need_recording
	need_perf_6_1
	local options
	for options in '-z -m 4' --threads '--threads -z' --overwrite; do
		echo "$options"
		rm -rf perf.data
		# shellcheck disable=SC2086
		record_busy perf.data -e cpu-clock:u -c 100000 -g $options
		samples_agree perf.data
	done
}

@test "one file of a --threads folder finds the others by its path, and not from a pipe" {
	need_recording
	record_busy folder -e cpu-clock:u --threads
	same "$(pick .time folder)" "$(pick .time folder/data)"
	run -2 trace-print <folder/data
	contains "$output" 'name the folder'
}

@test "a later file of a --switch-output series has the mappings of the earlier ones" {
	header() {
		echo "attr 1 0 $BASIC 0 $ID_ALL 0 1"
		echo "feature 3 s:box"
		echo "feature 11 w:2 s:record s:$1"
		echo "feature 12 w:1 w:0 w:1 s:ticks 1"
	}
	{ header --switch-output=1s && process app /bin/app && sample 10; } | make-perf -f >series.1
	{ header --switch-output=1s && sample 20; } | make-perf -f >series.2
	{ header -g && sample 20; } | make-perf -f >other
	same '"/bin/app" "/bin/app"' "$(pick '.stack[0].dso' series.1 series.2)"
	same '"/bin/app" "/bin/app"' "$(trace-cat series.1 series.2 | pick '.stack[0].dso')"
	same '"/bin/app" null' "$(trace-cat series.1 other | pick '.stack[0].dso')"
}

@test "a group read gives a sample for each counter that moved, as in perf" {
	need_recording
	need_perf_6_1
	record_busy perf.data -e '{cpu-clock,task-clock,page-faults}:Su' -c 200000
	samples_agree perf.data
	grep -q task-clock expected
}

@test "a branch stack has its hardware index, flags and counters" {
	make-perf >perf.data <<-END
		attr 0 0 $((BASIC | BRANCHES)) 0 $ID_ALL $((1 << 17 | 1 << 19)) 1
		$(sample 5) 2 9 0x10 0x20 $((1 | 77 << 4 | 4 << 20)) 0x30 0x40 2 0xa 0xb
	END
	same '[9,["0x10","0x20",true,77,"CALL","0xa"],["0x30","0x40",false,0,null,"0xb"]]' \
		"$(pick '[.branch_index, (.branches[] | [.from.ip, .to.ip, .mispredicted, .cycles, .type, .counters])]' perf.data)"
}

@test "an LBR call stack takes the place of the user part of the chain, as in perf" {
	make-perf -f >perf.data <<-END
		attr 0 0 $((BASIC | CHAIN | BRANCHES)) 0 $ID_ALL $((1 | 1 << 11)) 1
		record $SAMPLE $KERNEL 1 0xf00 w:7 w:7 5 4 $IN_KERNEL 0xf00 $IN_USER 0x111 2 0x210 0x100 0 0x310 0x200 0
	END
	same '["0xf00","0x100","0x210","0x310"]' "$(pick '[.stack[].ip]' perf.data)"
	need_perf_6_1
	diff <(perf script -F ip -i perf.data 2>/dev/null) <(trace-print -F ip perf.data)
}

@test "samples get their deferred user chain, however many rounds later it comes" {
	deferring() {
		echo "record $SAMPLE $KERNEL 1 0xf00 w:7 w:7 $1 4 $IN_KERNEL 0xf00 -640 $2"
		echo "record $ROUND 0"
	}
	make-perf >perf.data <<-END
		attr 1 0 $((BASIC | CHAIN)) 0 $((ID_ALL | 3 << 38)) 0 1
		$(deferring 10 0x77 && deferring 20 0x77 && deferring 30 0x88 && deferring 40 0x99)
		record 22 0 0x77 2 0x1100 0x1200 w:7 w:7 50 1
		record 22 0 0x99 1 0x1300 w:7 w:7 60 1
	END
	same '[10,null,"0xf00","0x1100","0x1200"] [20,null,"0xf00","0x1100","0x1200"] [30,null,"0xf00"] [40,null,"0xf00","0x1300"]' \
		"$(pick '[.time, .late, .stack[].ip]' perf.data)"
}

@test "an off-CPU sample is of the thread, period and chain in its payload" {
	make-perf >perf.data <<-END
		attr 1 10 $((BASIC | PERIOD | RAW)) 0 $ID_ALL 0 1
		record 78 0 2 1 t:offcpu-time
		record $SAMPLE $KERNEL 1 0xf00 w:1 w:1 5 1 w:60 w:7 w:8 123456 3 $IN_USER 0x1100 0x1200 42 w:0
	END
	local filter='[.pid, .tid, .period, .cgroup_id, .ip, .stack[].ip]'
	same '[7,8,123456,42,"0x1100","0x1100","0x1200"]' "$(pick "$filter" perf.data)"
	same '[7,8,123456,42,"0x1100","0x1100","0x1200"]' "$(trace-cat --to perf perf.data | pick "$filter")"
}

@test "an injected guest's samples have their machine, virtual CPU and own processes" {
	make-perf >perf.data <<-END
		attr 1 0 $BASIC 0 $ID_ALL 0 1
		attr 1 0 $BASIC 0 $ID_ALL 0 2
		record 69 0 2 1 0 0 0 2 1 0 0 0 0 4242 3
		$(process host-app /bin/host)
		record $COMM 0 w:7 w:7 t:guest-app w:7 w:7 2 2
		record $MMAP 5 w:7 w:7 0x1000 0x1000 0 t:/bin/guest w:7 w:7 2 2
		$(sample 10)
		record $SAMPLE 5 2 0x1010 w:7 w:7 20
	END
	local filter='[.comm, .stack[0].dso, .machine_pid, .vcpu]'
	local expected='["host-app","/bin/host",null,null] ["guest-app","/bin/guest",4242,3]'
	same "$expected" "$(pick "$filter" perf.data)"
	same "$expected" "$(trace-cat perf.data | pick "$filter")"
	same "$expected" "$(trace-cat --to perf perf.data | pick "$filter")"
	contains "$(trace-print -q -F machine_pid,vcpu,comm perf.data)" 'VM: 4242 VCPU:003        guest-app'
}

@test "unknown records, and samples of no event, are counted and skipped" {
	make-perf >perf.data <<-END
		attr 1 0 $BASIC 0 $ID_ALL 0 1
		attr 1 1 $BASIC 0 $ID_ALL 0 2
		record 55 0 1 2 3 w:7 w:7 5 1
		record 200 0 1 2 3
		record $SAMPLE $USER 99 0x1010 w:7 w:7 8
		$(sample 10)
	END
	run -0 --separate-stderr trace-print -F time --ns perf.data
	same '    0.000000010: ' "$output"
	# shellcheck disable=SC2154
	contains "$stderr" 'skipped 2 records of unknown type'
	contains "$stderr" 'none of its events: 1'
	run -1 trace-print --strict perf.data
}

@test "a killed recorder's file gives every whole sample, then exit 3" {
	two_cpus | make-perf -f >whole
	# Its header says that there is no data, and nothing follows the records.
	{ head -c 48 whole && head -c 8 /dev/zero && tail -c +57 whole | head -c -28; } >killed
	run -3 --separate-stderr trace-print --json killed
	same 4 "${#lines[@]}"
	contains "$stderr" "offset $(stat -c %s killed): perf record was killed"
	trace-cat -q --salvage killed >saved
	same '20 30 40 50' "$(pick .time saved)"
	run -1 trace-print --strict saved
}

@test "a file cut at any length gives the samples before the cut, then exit 3" {
	two_cpus | make-perf -f >whole
	local size samples status most=0
	for ((size = 8; size < $(stat -c %s whole); size += 13)); do
		status=0
		head -c $size whole >part
		trace-print -q -F time part >out 2>err || status=$?
		samples=$(wc -l <out)
		same "$size 3" "$size $status"
		grep -q 'offset [0-9]' err
		((samples >= most))
		most=$samples
	done
	same 4 "$most"
}

@test "a pipe cut inside a compressed record is exit 3" {
	two_cpus | make-perf -z 81 | head -c -5 >perf.data
	run -3 trace-print perf.data
	contains "$output" 'cut short'
}

@test "a file without samples, and one of perf stat record, is said to be so" {
	make-perf -f <<<"attr 1 0 $BASIC 0 $ID_ALL 0 1"$'\n'"record $ROUND 0" >perf.data
	run -0 trace-print perf.data
	same 'trace-print: warning: perf.data: has no samples' "$output"
	need_recording
	perf stat record -e task-clock -o stat.data true 2>/dev/null
	run -0 trace-print stat.data
	contains "$output" 'perf stat record'
}

@test "events show while the recorded program still runs" {
	need_recording
	# The program ends only once a line has come out of the pipeline.
	perf record -q -N --no-bpf-event -e cpu-clock:u -c 100000 -m 2 -o - \
		timeout 60 sh -c 'until [ -s lines ]; do :; done; touch saw-a-line' | trace-print -q >lines
	[[ -e saw-a-line ]]
}
