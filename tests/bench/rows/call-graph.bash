# shellcheck shell=bash disable=SC2154
# What --call-graph bpf costs in CPU time, and how many of its stacks are whole.

# added_seconds COMMAND: the median of what it takes more than $workload alone, run by turns.
added_seconds() {
	local run added=()
	for ((run = 0; run < ${RUNS:-5}; run++)); do
		added+=("$(awk "BEGIN { print $(cpu_seconds "$1") - $(cpu_seconds "$workload") }")")
	done
	median "${added[@]}"
}

# per_sample COMMAND COUNTER: microseconds added for each of the samples that COUNTER then prints.
per_sample() {
	local added
	added=$(added_seconds "$1")
	awk "BEGIN { printf \"%.1f\", 1e6 * $added / $(bash -c "$2") }"
}

# cut_share <STREAM: the percentage of its stacks that do not reach their root.
cut_share() {
	list-chains | awk -F';' '$2 != "root" { cut++ } END { printf "%.2f", 100 * cut / NR }'
}

# The samples' own cost in the kernel is the workload's time too, so whole runs are compared.
bench_per_sample() {
	local workload="/usr/bin/python3.11 $here/rounds.py 8" our_cost peer
	local sum="awk '{ all += \$NF } END { print all }' cost.folded"
	local spy=${TEST_TOOLS:-}/py-spy/bin/py-spy
	our_cost=$(per_sample "trace-record -e cpu-clock -F 5000 --call-graph bpf -- $workload |
		$fold_pipeline >cost.folded" "$sum")
	peer=$(per_sample "perf record -q -N -m 64M -e cpu-clock -F 5000 --call-graph dwarf -o cost.data \
		$workload && perf script --no-inline -i cost.data >cost.txt" "grep -c cpu-clock cost.txt")
	verdict "bpf: $our_cost us of CPU a sample with FOLD; perf's dwarf with its script: $peer us" \
		"$our_cost" '<=' "$peer"
	if [[ -x $spy ]]; then
		# py-spy does not always see its command end as it should, and its count is enough.
		peer=$(per_sample "$spy record --native -r 500 -f raw -o cost.folded -- $workload || :" "$sum")
		verdict "bpf: the same; py-spy --native: $peer us" "$our_cost" '<=' "$peer"
		peer=$(per_sample "$spy record -r 1000 -f raw -o cost.folded -- $workload || :" "$sum")
		echo "bpf: the same; py-spy, with no native frames: $peer us"
	else
		echo "bpf: lacks the peer py-spy: run make tools"
	fi
	rm -f cost.{data,data.old,txt,folded}
}

# in_kernel: microseconds by which each sample slows the program that it interrupts. Two runs differ
# by more than that, so it takes many.
in_kernel() {
	local workload="/usr/bin/python3.11 $here/rounds.py 4" run samples costs=()
	for ((run = 0; run < 31; run++)); do
		# shellcheck disable=SC2086
		samples=$(trace-record -e cpu-clock -F 5000 --call-graph bpf -- \
			/usr/bin/time -f '%U + %S' -o cost.time $workload | trace-info -q | sed -n 's/^samples: //p')
		costs+=("$(awk "BEGIN { printf \"%.1f\", 1e6 * ($(<cost.time) - $(cpu_seconds "$workload")) / $samples }")")
	done
	median "${costs[@]}"
}

# One percent is less than two runs differ by. So the commands' time is taken by itself, and the
# kernel's comes from a far higher rate.
bench_service() {
	local all own share maps kernel
	kernel=$(in_kernel)
	all=$(cpu_seconds "trace-record -e cpu-clock -F 99 --call-graph bpf -- sh -c '
		/usr/bin/time -f \"%U %S\" -o cost.time /usr/bin/python3.11 $here/work.py 120
		cat /proc/\$PPID/status /proc/\$PPID/smaps /proc/\$PPID/fdinfo/* >cost.memory' | $fold_pipeline")
	own=$(awk '{ print $1 + $2 }' cost.time)
	share=$(awk "BEGIN { printf \"%.2f\", 100 * ($all - $own) / $own + 99 * $kernel / 1e4 }")
	verdict "bpf: at 99 Hz for two minutes, with FOLD: $share% of the CPU time; $kernel us a sample in the kernel" "$share" '<' 1
	maps=$(awk '/^VmHWM/ || (ring && /^Size/) { all += $2 * 1024 } /^memlock/ { all += $2 }
		{ ring = /perf_event/ } END { print int(all / 2^20) }' cost.memory)
	verdict "bpf: the recorder with its rings and maps: $maps MB" "$maps" '<' 256
	rm cost.{time,memory}
}

bench_wholeness() {
	local share libraries=$PWD/ceph/usr/lib/x86_64-linux-gnu
	gcc -O2 -fomit-frame-pointer -o depths "$here/../programs/depths.c"
	share=$(trace-record -e cpu-clock:u -F 999 --call-graph bpf -- ./depths plain 500 512 2000 |
		trace-unwind -q | trace-filter -q --time +0.5s, | cut_share)
	verdict "bpf: 500 frames in 256 KiB, after half a second: $share% are cut" "$share" '<=' 1
	rm depths
	[[ -x ceph/usr/bin/crushtool ]] || { echo "bpf: lacks the programs of the recording large" && return; }
	# shellcheck disable=SC2016
	share=$(trace-record -e cpu-clock:u -F 2000 --call-graph bpf,16384 -- env -C ceph \
		PATH="$PWD/ceph/usr/bin:$PATH" \
		LD_LIBRARY_PATH="$libraries/ceph:$libraries:$PWD/ceph/lib/x86_64-linux-gnu" sh -ec '
		for i in $(seq 20); do
			crushtool -o map --build --num_osds 4000 host straw2 10 rack straw2 10 root straw2 0
			crushtool -d map -o map.txt
			crushtool -c map.txt -o map
			crushtool -i map --dump
			crushtool -i map --tree
			crushtool -i map --test --num-rep 3 --max-x 5000 --show-mappings
		done >/dev/null 2>&1' | trace-unwind -q | cut_share)
	verdict "bpf: the workload of large: $share% are cut, where dwarf cuts 14%" "$share" '<' 14
}

if trace-record --dry-run --call-graph bpf >/dev/null; then
	fold_pipeline='trace-unwind -q | trace-symbolize -q --names-only | trace-fold -q --weight samples'
	bench_per_sample
	bench_service
	bench_wholeness
fi
