# shellcheck shell=bash
# Names: how long they take alone, and how they compare with llvm-symbolizer's.

if recording inline; then
	trace-unwind -q -o inline.unwound inline.data
	times=()
	for ((run = 0; run < ${RUNS:-5}; run++)); do
		times+=("$(seconds 'trace-symbolize inline.unwound')")
	done
	verdict "inline: trace-symbolize alone takes $(median "${times[@]}") s" "$(median "${times[@]}")" '<=' 0.4

	if command -v llvm-symbolizer >/dev/null; then
		unexplained=0
		# shellcheck disable=SC2154 # run sets it
		classes=$(trace-symbolize -q inline.unwound | trace-print -q --json | "$here/../compare-names") || unexplained=1
		verdict "inline: against llvm-symbolizer, $classes" "$unexplained" == 0
	else
		echo "inline: names lack the peer llvm-symbolizer"
	fi
	rm inline.unwound
fi
