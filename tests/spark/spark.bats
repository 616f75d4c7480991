#!/usr/bin/env bats
# trace-query on Spark: it reads our files, and agrees with DuckDB. Run it by `make check-spark`.
load ../common
load ../store

setup() {
	need_tool duckdb
	need_tool spark
	need_command java
	# Runs are short, so Java's optimizing compiler would cost more than it saves.
	export SPARK_HOME=$TEST_TOOLS/spark/pyspark JAVA_TOOL_OPTIONS='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC'
	cd "$BATS_TEST_TMPDIR" || return
}

# agree ARGUMENT...: both engines give the same answer, which is left in `answer`.
agree() {
	trace-query "$@" >expected
	[[ -s expected ]]
	trace-query --engine spark ${MASTER:+--master "$MASTER"} "$@" >answer
	diff expected answer
}

@test "two executors find the regression among 200 hosts and ten million rows" {
	fill_fleet store 200 900 6
	trace-query store sql 'SELECT count(*) AS n FROM samples' --json | jq -e '.n >= 10000000'
	MASTER='local-cluster[2,1,1024]' agree store growth --json
	names_the_regression 200 <answer
}

@test "Spark's sums are trace-fold's, and odd names and folders stay text" {
	{ demo_trace | trace-fold && odd_story | trace-fold -q; } | sort >folded
	trace-fleet --add "it's [odd]" <(demo_trace) <(odd_story) 2>/dev/null
	agree "it's [odd]" stacks --by event
	cut -d';' -f2- answer | sort | cmp folded
	agree "it's [odd]" top --children --by event,labels.none,pid --json
	agree "it's [odd]" trend "$ODD_NAME" --step 1m --since 2023-11-14 --csv
	grep ,4000, answer
}

@test "Spark names a damaged file, in one line" {
	make-fleet 4 400 0 23 | trace-fleet --add store -
	local file=(store/*/*)
	printf 'damage' | dd of="${file[0]}" bs=1 seek=$(($(wc -c <"${file[0]}") / 2)) conv=notrunc status=none
	one_line 3 "${file[0]##*/}" trace-query --engine spark store sql 'SELECT max(to_json(struct(*))) FROM samples'
}
