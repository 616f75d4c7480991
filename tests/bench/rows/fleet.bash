# shellcheck shell=bash
# Parquet: what it costs to write, to keep and to ask. trace-query(1) quotes these figures.
PATH=${TEST_TOOLS:-$BUILD/tools}/duckdb/bin:${BASH_SOURCE[0]%/tests/*}/contrib/fleet:$PATH

samples_in() {
	trace-fold -q --weight samples "$1" | awk '{ all += $NF } END { print all }'
}

for name in fp dwarf build; do
	recording "$name" || continue
	trace-unwind -q "$name.data" | trace-symbolize -q --names-only >"$name.named"
	race "$name: export to Parquet / trace-fold" 0.5 "trace-export -q --to parquet $name.named" \
		"trace-fold -q $name.named"
	trace-export -q --to parquet --start 2025-01-01 -o "$name.parquet" "$name.named"
	awk -v name="$name" -v size="$(wc -c <"$name.parquet")" -v samples="$(samples_in "$name.named")" \
		'BEGIN { printf "%s: %d bytes of Parquet, %.1f a sample\n", name, size, size / samples }'
done

if ! command -v duckdb >/dev/null; then
	echo "the questions lack duckdb: run make tools"
	return
fi

# A week of 200 hosts, as streams and as a store.
rm -rf fleet && mkdir fleet
for ((hour = 0; hour < 168; hour += 6)); do
	make-fleet 200 900 "$hour" $((hour + 5)) >"fleet/$hour.trace"
done
# The worst case, and no budget: every other sample is a row, while trace-fold adds all hosts up.
printf 'fleet: export of 200 hosts at once %.2f s, trace-fold %.2f s\n' \
	"$(seconds 'trace-export --to parquet fleet/162.trace')" "$(seconds 'trace-fold fleet/162.trace')"
trace-fleet --add fleet/store fleet/*.trace
trace-query fleet/store sql 'SELECT count(*), sum(samples) FROM samples' --csv | tail -n 1 |
	awk -F, -v size="$(du -sb fleet/store | cut -f1)" \
		'{ printf "fleet: %d rows, %d samples, %.1f bytes a sample\n", $1, $2, size / $2 }'
for command in 'trace-report -s sym fleet/*.trace' \
	'trace-query fleet/store '{top,'top --children','trend parse_header',growth,stacks}; do
	printf 'fleet: %-44s %6.2f s, %6.2f s of CPU\n' "$command" "$(seconds "$command")" \
		"$(cpu_seconds "$command")"
done

# A real recording stands for one minute of one host, in a file of its own.
if [[ -e build.parquet ]]; then
	mkdir -p fleet/minutes/day=2025-01-01
	for minute in 0 1; do
		trace-export -q --to parquet --start "2025-01-01T12:0$minute" build.named |
			tee fleet/minutes/day=2025-01-01/"$minute"-{1..100}.parquet >/dev/null
	done
	awk -v size="$(wc -c <build.parquet)" -v samples="$(samples_in build.named)" 'BEGIN {
		printf "10,000 hosts, %d samples a minute each: %.1f TB a day\n", samples, size * 1440e4 / 1e12 }'
	for question in top 'top --children' 'trend main' growth stacks; do
		awk -v question="$question" -v cpu="$(cpu_seconds "trace-query fleet/minutes $question")" \
			'BEGIN { printf "10,000 hosts: %s takes %.0f CPU hours for a day\n", question, cpu / 200 * 1440e4 / 3600 }'
	done
fi
rm -rf fleet ./*.named ./*.parquet
