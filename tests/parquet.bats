#!/usr/bin/env bats
# trace-export --to parquet, as DuckDB and pyarrow read it.
load common
load store

setup() {
	need_tool duckdb
	cd "$BATS_TEST_TMPDIR" || return
}

# sql QUERY: its rows, with a blank between columns.
sql() {
	duckdb -init /dev/null -list -noheader -separator ' ' -nullvalue - \
		-c "SET autoinstall_known_extensions = false; SET TIME ZONE 'UTC'; $1"
}

@test "the columns have the promised names and types, and a row adds up one minute" {
	odd_story | trace-export -q --to parquet >odd.parquet
	sql "SELECT column_name, column_type FROM (DESCRIBE 'odd.parquet')" | lines_are \
		'time TIMESTAMP WITH TIME ZONE' 'host VARCHAR' 'labels MAP(VARCHAR, VARCHAR)' 'comm VARCHAR' \
		'pid INTEGER' 'event VARCHAR' 'samples BIGINT' 'weight BIGINT' 'sym VARCHAR' 'dso VARCHAR' \
		'build_id VARCHAR' 'exe_build_id VARCHAR' 'stack VARCHAR[]' 'stack_id BIGINT' 'stack_end VARCHAR'
	sql "SELECT time, comm, pid, weight, sym, dso, stack, stack_end FROM 'odd.parquet'
		WHERE weight IN (1, 300, 600000) OR weight > 1e9" | lines_are \
		'2023-11-14 22:13:00+00 app 10 1 walk app [main, walk, walk, inlined] root' \
		"2023-11-14 22:13:00+00 a;b 20 300 read [kernel.kallsyms] ['[truncated]', deep, read] no-cfi" \
		'2023-11-14 22:13:00+00 app 10 600000 [unknown] [unknown] [] -' \
		'2023-11-14 22:14:00+00 app 10 9007199254740993 walk app [main, walk] root'
}

@test "hosts, labels and builds stay apart in a merge, and rows that agree are one" {
	make-fleet 4 200 47 48 >fleet.trace
	trace-cat fleet.trace fleet.trace | trace-export --to parquet --interval 1d >fleet.parquet
	sql "SELECT time::DATE, host, labels, exe_build_id[:2], build_id[:2], sum(samples),
		count(*) = count(DISTINCT stack_id) FROM 'fleet.parquet' WHERE host < 'host002' GROUP BY ALL ORDER BY ALL" |
		lines_are '2025-03-04 host000 {service=db, zone=a} 44 44 204 true' \
			'2025-03-04 host001 {service=web, zone=b} 11 11 204 true' \
			'2025-03-05 host000 {service=db, zone=a} 44 44 200 true' \
			'2025-03-05 host001 {service=web, zone=b} 22 22 200 true'
}

@test "pyarrow's sums are trace-fold's, and stack_id is FNV-1a of the folded names" {
	need_tool pyarrow
	{ demo_trace && odd_story; } >both.trace
	trace-export -q --to parquet -o both.parquet both.trace
	python - >folded <<-'END'
		import collections, pyarrow.parquet
		table = pyarrow.parquet.ParquetFile("both.parquet").read()
		table.validate(full=True)
		sums = collections.Counter()
		for row in table.select(["comm", "event", "stack", "stack_id", "weight"]).to_pylist():
		    state = 0xcbf29ce484222325
		    for byte in ";".join(row["stack"]).encode():
		        state = (state ^ byte) * 0x100000001b3 % 2**64
		    assert state == row["stack_id"] % 2**64
		    sums[";".join([row["comm"].replace(";", r"\x3b"), *row["stack"]])] += row["weight"]
		for stack, weight in sums.items():
		    print(stack, weight)
	END
	{ demo_trace | trace-fold && odd_story | trace-fold -q; } | sort | cmp - <(sort folded)
	TRACEPIPE_TABLE_CAP=16 trace-export -q --to parquet both.trace | cmp both.parquet
}

@test "--interval 0 keeps each sample, in row groups that an engine can skip" {
	make-fleet 1 100000 11 13 | trace-export --to parquet --interval 0 >each.parquet
	same '298296 298296 298296' "$(sql "SELECT count(*), sum(samples), count(DISTINCT time) FROM 'each.parquet'")"
	sql "SELECT row_group_num_rows, compression, stats_min_value[:16], stats_max_value[:16]
		FROM parquet_metadata('each.parquet') WHERE path_in_schema = 'time'" | lines_are \
		'100000 ZSTD 2025-03-03 11:00 2025-03-03 12:00' '100000 ZSTD 2025-03-03 12:00 2025-03-03 13:00' \
		'98296 ZSTD 2025-03-03 13:00 2025-03-03 13:00'
}

@test "more names than two bytes can number, in more than one page" {
	awk 'BEGIN { for (i = 0; i < 70000; i++) printf "a;b;c;d;e;f;name%d %d\n", i, i + 1 }' |
		trace-export --to parquet --start 2024-01-01 >names.parquet
	same 70000 "$(sql "SELECT count(*) FROM 'names.parquet' WHERE sym = 'name' || (weight - 1) AND stack[7] = sym")"
}

@test "a recording with no wall clock takes --start, or gets null times and a warning" {
	make-story >story <<<$'event cs\n5000000000 10 cs 1 f\n7500000000 10 cs 1 f'
	trace-export --to parquet story 2>stderr >null.parquet
	grep 'give --start' stderr
	same '- 2' "$(sql "SELECT time, samples FROM 'null.parquet'")"
	trace-export --to parquet --interval 0 --start 2024-05-01T12:00+02:00 story >dated.parquet
	sql "SELECT time FROM 'dated.parquet'" | lines_are '2024-05-01 10:00:00+00' '2024-05-01 10:00:02.5+00'
}

@test "another weight is another event, and no samples are a table with no rows" {
	make-story <<<$'event alloc size\n1 10 alloc 1 f 48' | trace-export -q --to parquet --weight size >size.parquet
	make-story <<<'event cs' | trace-export -q --to parquet >none.parquet
	same 'alloc by size 48' "$(sql "SELECT event, weight FROM '*.parquet'")"
}

@test "losses and missing binaries are in the metadata" {
	{ trace-unwind -q "$DEMO/perf.data.zst" && make-story <<<'1 10 lost'; } |
		trace-export -q --to parquet >spoilt.parquet
	sql "SELECT decode(value) FROM parquet_kv_metadata('spoilt.parquet')
		WHERE decode(key) IN ('tracepipe.lost_events', 'tracepipe.problems', 'tracepipe.whole')" >notes
	same '7 no' "$(sed 2d notes | xargs)"
	sed -n 2p notes | jq -e 'any(.kind == "missing-binary" and .subject == "/opt/wordcount")'
}

@test "memory stays under 256 MB with millions of stacks or processes" {
	need_slow
	skip_if_sanitized
	local load
	for load in 'stacks 3000000' 'processes 500000'; do
		# shellcheck disable=SC2086 # two words
		make-load $load | /usr/bin/time -f %M -o memory trace-export -q --to parquet >large.parquet
		same "${load#* }" "$(sql "SELECT sum(samples) FROM 'large.parquet'")"
		echo "# $load: $(($(<memory) / 1024)) MB" >&3
		(($(<memory) < 256 * 1024))
	done
}
