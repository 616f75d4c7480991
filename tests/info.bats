#!/usr/bin/env bats
# trace-info, against perf's own account of the same files.
load common
load recordings

setup_file() {
	zstd -qd "$DEMO/perf.data.zst" -o "$BATS_FILE_TMPDIR/perf.data"
	export DATA=$BATS_FILE_TMPDIR/perf.data
}

# perf_says FILE NAME: the value of a line of perf's header.
perf_says() {
	perf report -f --header-only -I -i "$1" 2>/dev/null | sed -n "s/^# $2 *: *\(.*[^ ]\) *$/\1/p"
}

# header_agrees FILE
header_agrees() {
	local name
	trace-info -q "$1" >info
	for name in hostname 'os release' arch 'perf version' cpudesc cpuid 'nrcpus online' \
		'nrcpus avail' 'total memory'; do
		same "$(perf_says "$1" "$name")" "$(sed -n "s/^$name: \(.*[^ ]\) *$/\1/p" info)"
	done
}

@test "the header's facts are perf's" {
	need_command perf
	header_agrees "$DATA"
	same "$(perf_says "$DATA" cmdline)" "$(trace-info --json "$DATA" | jq -r '.cmdline | join(" ")')"
}

@test "the facts of old, foreign and big-endian files are perf's" {
	need_command perf
	lab_recordings
	header_agrees s390x/file.data
	need_shared corpus
	header_agrees "$SHARED/corpus/quipper/perf.data.i686-3.4"
	header_agrees "$SHARED/corpus/quipper/perf.data.hybrid_topology"
}

@test "-I gives the topology that perf does" {
	need_command perf
	trace-info -q -I --json "$DATA" >info
	same "$(perf_says "$DATA" 'sibling threads')" "$(jq -r '.cpu_topology.sibling_threads[]' info)"
	same "$(perf_says "$DATA" 'CPU [0-9]*')" \
		"$(jq -r '.cpu_topology.cpus[] | "Core ID \(.core), Die ID \(.die), Socket ID \(.socket)"' info)"
	same "$(perf_says "$DATA" 'node[0-9]* cpu list')" "$(jq -r '.numa_topology[].cpus' info)"
}

@test "samples and their span are perf's" {
	need_command perf
	perf script -f -i "$DATA" -F time --ns -G | tr -d ' .:' >stamps
	same "$(wc -l <stamps) $(head -n 1 stamps) $(tail -n 1 stamps)" \
		"$(trace-info --json "$DATA" | jq -r '"\(.samples) \(.first_sample) \(.last_sample)"')"
}

@test "a stream tells how its stacks ended, what was missing, and which commands made it" {
	trace-unwind -q --max-stack 9 "$DATA" | trace-symbolize -q --stats -o named.trace
	trace-info -q --json named.trace >info
	jq -e '.samples > 0 and .stack_ends."no-file" == .samples' info
	same 'missing-binary /opt/wordcount' "$(jq -r '.notices[] | "\(.kind) \(.subject)"' info)"
	same "trace-unwind -q --max-stack 9 $DATA
trace-symbolize -q" "$(jq -r '.history[] | join(" ")' info)"
}

@test "--build-ids says whether each binary can be found" {
	local id
	id=$(readelf -n "$DEMO/opt/wordcount" | sed -n 's/.*Build ID: //p')
	trace-info -q --build-ids "$DATA" | grep -E "^$id missing +/opt/wordcount$"
	trace-info -q --build-ids --symfs "$DEMO" "$DATA" | grep -E "^$id found +/opt/wordcount$"
	mkdir opt
	cp /bin/true opt/wordcount
	trace-info -q --build-ids --symfs . "$DATA" | grep -E "^$id wrong-build /opt/wordcount$"
}

@test "a cut file is described as far as it goes, and as not whole" {
	head -c 200000 "$DATA" >cut.data
	run -3 --separate-stderr trace-info --json cut.data
	jq -e '.whole == false and .samples > 0' <<<"$output"
}

@test "every public recording gives valid JSON with -I" {
	need_shared corpus
	local file samples
	while read -r file samples _; do
		[[ $file == quipper/* ]] || continue
		trace-info -q -I --json "$SHARED/corpus/$file" | jq -e ".samples >= $samples"
	done <"$SHARED/corpus/INDEX.tsv"
}
