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

# Rules from instructions, held against tables that they do not see: first at evenly spaced
# instructions, where no stack can reject a wrong one, and then on the samples of a recording.
for library in /usr/lib/{x86_64-linux-gnu,aarch64-linux-gnu}/lib{c.so.6,sqlite3.so.0} /usr/aarch64-linux-gnu/lib/libc.so.6; do
	[[ -e $library ]] || continue
	for symbols in named stripped; do
		read -r right wrong missing _ < <(score-derived "$library" $symbols 7)
		share=$(percent "$right" $((right + wrong + missing)))
		verdict "$library, $symbols: $share% of derived rules are right" "$share" '>=' 95
		share=$(percent "$wrong" $((right + wrong + missing)))
		verdict "$library, $symbols: $share% are wrong" "$share" '<=' 0.1
	done
done
if recording dwarf; then
	read -r all right wrong < <("$here/../score-without-tables" dwarf.data)
	share=$(percent "$right" "$all")
	verdict "dwarf with no tables: $share% of $all stacks are right" "$share" '>=' 95
	share=$(percent "$wrong" "$all")
	verdict "dwarf with no tables: $share% are wrong, the rest cut" "$share" '<=' 0.1
fi
