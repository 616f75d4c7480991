# shellcheck shell=bash disable=SC2154
# trace-filter: an expression on stacks, and a plugin.

if recording fp; then
	trace-symbolize -q fp.data -o fp.trace
	count=$(trace-fold -q --weight samples fp.trace | awk '{ sum += $NF } END { print sum }')
	times=()
	for ((run = 0; run < ${RUNS:-5}; run++)); do
		times+=("$(cpu_seconds "for _ in {1..10}; do trace-filter -q -e 'stack ~ \"malloc*\"' fp.trace; done")")
	done
	rate=$(awk "BEGIN { printf \"%.1f\", 10 * $count / $(median "${times[@]}") / 1e6 }")
	verdict "fp: an expression on stack filters $rate million samples a second of CPU" "$rate" '>=' 10

	cc -O2 -shared -fPIC -iquote "$here/../.." -o "$BUILD/drop.so" "$here/../programs/dlfilter-drop.c"
	race "fp: plugin with resolve_ip / perf script" 3 \
		"trace-filter --dlfilter $BUILD/drop.so fp.data" "perf script --dlfilter $BUILD/drop.so -i fp.data"
fi
