#!/usr/bin/env bats
# trace-query on DuckDB, and how a store is filled. spark/ has the same questions on Spark.
load common
load store

setup_file() {
	export FLEET=$BATS_FILE_TMPDIR/fleet ODD="$BATS_FILE_TMPDIR/it's [odd]"
	fill_fleet "$FLEET" 10 200 24
	odd_story | trace-fleet --add "$ODD" - 2>/dev/null
}

setup() {
	need_tool duckdb
	cd "$BATS_TEST_TMPDIR" || return
}

@test "stacks is trace-fold's text, and top has trace-report's sums" {
	demo_trace >demo.trace
	trace-fleet --add store demo.trace 2>/dev/null
	trace-query store stacks | cmp <(trace-fold demo.trace)
	trace-query "$ODD" stacks | cmp <(odd_story | trace-fold -q)
	trace-query store top --by comm,dso --json | jq -c '[.comm, .dso, .sym, .weight, .samples]' | sort >ours
	trace-report --json demo.trace | jq -c 'select(.samples > 0) | [.comm, .dso, .sym, .self, .samples]' | sort | diff ours -
	trace-query store top --children --json | jq -c '[.sym, .weight]' | sort >totals
	trace-report --children -s sym --json demo.trace | jq -c '[.sym, .total]' | sort | comm -13 totals - | cmp /dev/null
}

@test "top counts recursion once, keeps every digit, and prints a table, CSV or JSON" {
	trace-query "$ODD" top --children --top 2 --csv |
		lines_are percent,weight,samples,sym 100.00,9007199254795014,5,main 100.00,9007199254741014,3,walk
	trace-query "$ODD" top --where 'weight < 1000' --where "comm = 'app' -- only" |
		lines_are '  Share  Weight  Samples  Symbol' '100.00%   21 ns        2  walk'
}

@test "a function's name, a label's key and an event stay text" {
	trace-query "$ODD" trend "$ODD_NAME" --step 1m --csv | cut -d, -f1,3 |
		lines_are time,weight 2023-11-14T22:13:00Z,4000 2023-11-14T22:14:00Z,0
	same 4000 "$(trace-query "$ODD" trend --children --json "$ODD_NAME" | jq .weight)"
	same "$ODD_NAME" "$(trace-query "$ODD" top --children --by "labels.$ODD_NAME" --json | jq -r 'select(.weight == 4000).sym')"
	run -0 trace-query "$ODD" top --event "') OR (''='"
	contains "$output" 'warning: --event: takes a whole name'
}

@test "--since and --until are exact, also in a file that lasts for days" {
	local count='SELECT count(DISTINCT time) AS hours, min(time) AS first FROM samples;'
	make-fleet 1 10 0 100 | trace-fleet --add long -
	make-fleet 1 10 20 40 | trace-fleet --add night -
	same 'long/day=any night/day=2025-03-03' "$(echo long/* night/*)"
	trace-query long sql "$count" --since 2025-03-06T10:00 --until 2025-03-06T15:00+02 --json |
		lines_are '{"hours":3,"first":"2025-03-06 10:00:00+00"}'
	TZ=Asia/Tokyo trace-query "file://$PWD/night" sql "$count" --since 2025-03-04T15:00 --csv |
		lines_are hours,first '2,2025-03-04 15:00:00+00'
}

@test "trend shows the share of a group, which more hosts do not change" {
	trace-query "$FLEET" trend parse_header --step 1d --by labels.zone --where "comm = 'web'" --json >rows
	jq -se 'map(select(."labels.zone" == "a")) | length == 7 and .[0].hosts < .[6].hosts and
		all(.percent > 1.5 and .percent < 2.5)' rows
	jq -se 'last | ."labels.zone" == "b" and .time == "2025-03-09T00:00:00Z" and .percent > 4' rows
}

@test "growth names the function, the hour, the build and the hosts, between periods or builds" {
	trace-query "$FLEET" growth --json | names_the_regression 10
	trace-query "$FLEET" growth --json --base ..2025-03-05 --new 2025-03-09 | names_the_regression 10
	trace-query "$FLEET" growth --json --base 2222 --new 3333 | tee builds | names_the_regression 10
	jq -e '(.base_percent - 2 | fabs) < 0.3 and (.new_percent - 8 | fabs) < 0.7' builds
	trace-query "$FLEET" growth --json --base zone=a --new zone=b | jq -r .sym | lines_are parse_header
}

@test "more hosts, more hours, more load and more of another program are no growth" {
	fill_fleet calm 10 200 84 calm
	local options
	for options in '' '--new 2025-03-04T06:00..' '--by labels.zone'; do
		# shellcheck disable=SC2086 # several words
		one_line 0 'nothing grew by more than noise' trace-query calm growth $options
	done
}

@test "unlike events are never added" {
	make-story <<<$'clock 1700000000\nevent cs/period=1/\nevent faults\n1 10 cs/period=1/ 1 f\n2 10 faults 5 f' |
		trace-fleet --add store -
	one_line 2 'choose one with --event NAME, or give --by event: cs/period=1/, faults' trace-query store top
	one_line 2 'several events' trace-query store stacks
	trace-query store stacks --event cs/period=1/ | lines_are 'app;f 1'
	trace-query store top --by event --csv | sed 1d | lines_are 100.00,1,1,cs/period=1/,f 100.00,5,1,faults,f
}

@test "-n prints SQL that the engine runs as it is, and needs no engine" {
	PATH=$BUILD/bin trace-query -n "$ODD" top --top 1 >top.sql
	contains "$(duckdb -init /dev/null -csv <top.sql)" 9007199254741014,3,walk
	one_line 2 'cannot find duckdb; install duckdb-cli' env PATH="$BUILD/bin" trace-query "$ODD" top
	one_line 2 'cannot find spark-sql; set SPARK_HOME' env -u SPARK_HOME PATH="$BUILD/bin" trace-query "$ODD" top --engine spark
}

@test "a mistake gets one line and exit 2" {
	mkdir empty
	one_line 2 'absent: cannot open' trace-query absent top
	one_line 2 'empty: has no files day=' trace-query empty top
	one_line 2 "'best' is not one of: top, trend" trace-query "$ODD" best
	one_line 2 "trend takes one function's name" trace-query "$ODD" trend
	one_line 2 "--by: 'host)' is not one of" trace-query "$ODD" top --by 'host)'
	one_line 2 'with both --base and --new' trace-query "$ODD" growth --new 3333
	one_line 2 'duckdb: Binder Error: Referenced column "hots" not found' trace-query "$ODD" top --where "hots = 'a'"
}

@test "a damaged file is named, and leaves the output as it was" {
	local file
	cp -r "$FLEET" store
	file=$(echo store/day=2025-03-04/*)
	echo before >out
	printf 'damage' | dd of="$file" bs=1 seek=$(($(wc -c <"$file") / 2)) conv=notrunc status=none
	one_line 3 "$file" trace-query -o out store sql 'SELECT max(hash(row)) FROM samples AS row'
	truncate -s -1 "$file"
	one_line 3 "$file" trace-query -o out store top
	: >"$file"
	one_line 3 "$file" trace-query -o out store top
	same before "$(cat out)"
	trace-query -o out store top --since 2025-03-09
}

@test "losses in the store are said, and fail --strict" {
	make-story <<<$'clock 1700000000\nevent cs\n1 10 cs 1 f\n2 10 lost' | trace-fleet --add store - 2>/dev/null
	run -1 trace-query --strict store top
	contains "$output" '1 of 1 files tell of lost events'
}

@test "a file enters the store whole or not at all, and only once" {
	make-fleet 2 50 0 0 >hour.trace
	head -c -3 hour.trace >cut.trace
	cp hour.trace again.trace
	run -3 trace-fleet --add store cut.trace hour.trace
	trace-fleet --add store hour.trace again.trace
	same "store/day=2025-03-03/$(trace-export --to parquet hour.trace | sha256sum | head -c 32).parquet" \
		"$(find store -type f)"
}

@test "two recordings whose rows are equal both count" {
	local time
	for time in 1000 2000; do
		make-story <<<"clock 1700000000"$'\nevent cs\n'"$time 10 cs 1 f" | trace-fleet --add store -
	done
	trace-query store stacks | lines_are 'app;f 2'
}

@test "trace-fleet -s fills a store from other hosts, where a retry counts once" {
	need_command parallel
	export TRACEPIPE_SYMFS=$DEMO
	# shellcheck disable=SC2016 # it stands for ssh, whose connection fails once after all has come
	echo 'echo "$2" >>calls; sh -c "$3" && [ "$(wc -l <calls)" -gt 1 ]' >flaky
	SSH='sh flaky' trace-fleet -s store work "web1:$DEMO/perf.data.zst" "$DEMO/perf.data.zst" >stdout
	[[ ! -s stdout ]]
	lines_are web1 web1 <calls
	trace-query store stacks | cmp <(demo_trace | trace-fold)
}

@test "the manual's examples run" {
	cp -r "$FLEET" store
	make-fleet 1 10 0 0 >run.trace
	sed -n '/^# EXAMPLES/,/^# [A-Z]/p' "$TOP/man/trace-query.1.scd" | grep '^trace-' | grep -v spark |
		sed 's/\\\\/\\/g' >examples
	[[ -s examples ]]
	bash -e -o pipefail examples >/dev/null 2>stderr
	cmp /dev/null stderr
}

@test "growth finds the regression among 200 hosts and ten million rows" {
	need_slow
	fill_fleet store 200 900 6
	trace-query store sql 'SELECT count(*) AS n, count(DISTINCT host) AS hosts FROM samples' --json |
		tee /dev/stderr | jq -e '.n >= 10000000 and .hosts == 200'
	trace-query store growth --json | names_the_regression 200
}
