# shellcheck shell=bash
# Growth: how much longer ten times the input takes, with no stage past 256 MB.

# grows LABEL SMALL LARGE AT-MOST: two commands, the second with ten times the input.
grows() {
	local small=() large=() run memory ratio
	seconds "$2" >/dev/null
	memory=$(peak_megabytes "$3")
	for ((run = 0; run < ${RUNS:-5}; run++)); do
		small+=("$(seconds "$2")")
		large+=("$(seconds "$3")")
	done
	ratio=$(awk "BEGIN { printf \"%.1f\", $(median "${large[@]}") / $(median "${small[@]}") }")
	verdict "$(printf '%-44s %6.3f s, then %6.3f s %4d MB: %5.1fx' "$1" "$(median "${small[@]}")" \
		"$(median "${large[@]}")" "$memory" "$ratio")" "$ratio" '<=' "$4"
	((memory <= 256)) || verdict "$1: $memory MB" "$memory" '<=' 256
}

# With SCALE=10, the recordings of scale 1 are the other side. They lie beside these.
if ((SCALE == 10)); then
	for name in dwarf fp build; do
		SCALE=1 RECORDINGS=../scale1 recording "$name" || continue
		recording "$name" || continue
		grows "$name: fold, scale 10 / scale 1" \
			"trace-unwind ../scale1/$name.data | trace-symbolize | trace-fold" \
			"trace-unwind $name.data | trace-symbolize | trace-fold" 11
	done
fi

# These tables outgrow the CPU's caches, so the bound only tells linear from quadratic, at 100.
for row in processes:10000 mappings:10000 stacks:100000; do
	name=${row%:*} count=${row#*:}
	make-load "$name" "$count" >small.load
	make-load "$name" $((10 * count)) >large.load
	grows "$((10 * count)) $name / a tenth" "trace-unwind small.load | trace-symbolize | trace-fold" \
		"trace-unwind large.load | trace-symbolize | trace-fold" 25
done

printf '%s\n' 'event cycles' '5 10 cycles 1 main;work' | make-story >one.load
perl -0777 -ne 'print $_ x 30000' one.load >small.load
perl -0777 -ne 'print $_ x 300000' one.load >large.load
grows '300000 joined streams / a tenth' 'trace-symbolize small.load | trace-fold' \
	'trace-symbolize large.load | trace-fold' 25
rm one.load small.load large.load

# fits LABEL COMMAND: its time, and whether it stays within 256 MB.
fits() {
	local memory
	memory=$(peak_megabytes "$2")
	verdict "$(printf '%-44s %6.3f s %4d MB' "$1" "$(seconds "$2")" "$memory")" "$memory" '<=' 256
}

# named_load KIND COUNT: the command that names an input of generate's.
named_load() {
	# shellcheck disable=SC2154 # run sets it
	"$here/generate" "$1" "$2" load.data load.root
	echo 'trace-symbolize --symfs load.root load.data'
}

eval "$(named_load stacks 100000)" >large.load
RUNS=1 grows 'merging 100 large streams / 10' "trace-cat \$(yes large.load | head -n 10)" \
	"trace-cat \$(yes large.load | head -n 100)" 15
eval "$(named_load stacks 50)" >small.load
fits "merging 10,000 streams of $(($(stat -c %s small.load) / 1000)) KB" "trace-cat \$(yes small.load | head -n 10000)"
fits 'a perf map of 3 million lines' "$(named_load perf-map 3000000)"
fits '30,000 tiny libraries' "$(named_load libraries 30000)"
rm -r small.load large.load load.data load.root
