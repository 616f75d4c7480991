# shellcheck shell=bash disable=SC2154
# Whether the stacks are right: against perf's, and against those of a known program.

percent() {
	awk "BEGIN { printf \"%.3f\", $2 ? 100 * $1 / $2 : 0 }"
}

for name in dwarf fp build; do
	recording "$name" || continue
	read -r samples lacking whole same skipping < <("$here/../compare-with-perf" "$name.data")
	verdict "$name: $lacking of perf's $samples samples are lacking" "$lacking" '==' 0
	echo "$name: $same of perf's $whole whole stacks equal ours, $(percent "$same" "$whole")%"
	share=$(percent "$same" $((whole - skipping)))
	verdict "$name: without the $skipping in which perf skips frames, $share%" "$share" '>=' 99.9
done

ladder=$(mktemp -d)
gcc -O2 -o "$ladder/ladder" "$here/../programs/ladder.c"
for callers in one two; do
	perf record --quiet --no-buildid-cache -o "$ladder/$callers.data" -e cpu-clock:u -F 2000 \
		--call-graph dwarf,8192 "$ladder/ladder" "$callers" 400
	read -r cut completed wrong < <("$here/../score-stitching" "$ladder/$callers.data")
	verdict "ladder $callers: --stitch completes $(percent "$completed" "$cut")% of $cut cut stacks, $wrong wrongly" \
		"$(percent "$wrong" "$cut")" '<=' 1
done
rm -r "$ladder"
