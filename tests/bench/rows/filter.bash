# shellcheck shell=bash disable=SC2154
# trace-filter: an expression on stacks, and a plugin.

# cpu_seconds COMMAND...: the user and system time of one of ten runs.
cpu_seconds() {
	local TIMEFORMAT='%3U %3S'
	{ time for _ in {1..10}; do "$@" >/dev/null; done; } 2>&1 | awk '{ print ($1 + $2) / 10 }'
}

if recording fp; then
	trace-symbolize -q fp.data -o "$BUILD/fp.trace"
	count=$(trace-fold -q --weight samples "$BUILD/fp.trace" | awk '{ sum += $NF } END { print sum }')
	times=()
	for ((run = 0; run < ${RUNS:-5}; run++)); do
		times+=("$(cpu_seconds trace-filter -q -e 'stack ~ "malloc*"' "$BUILD/fp.trace")")
	done
	rate=$(awk "BEGIN { printf \"%.1f\", $count / $(median "${times[@]}") / 1e6 }")
	verdict "fp: an expression on stack filters $rate million samples a second of CPU" "$rate" '>=' 10

	cc -O2 -shared -fPIC -iquote "$here/../.." -o "$BUILD/drop.so" "$here/../programs/dlfilter-drop.c"
	race "fp: plugin with resolve_ip / perf script" 3 \
		"trace-filter --dlfilter $BUILD/drop.so fp.data" "perf script --dlfilter $BUILD/drop.so -i fp.data"
fi
