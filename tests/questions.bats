#!/usr/bin/env bats
# Each line of tracepipe-recipes(7), as the page has it, on a program with a planted answer.
load common
load live

setup_file() {
	gcc -D_GNU_SOURCE -O2 -g -pthread -o "$BATS_FILE_TMPDIR/app" "$TESTS/programs/planted.c"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR/app" .
}

# ask PROGRAM QUESTION [OPTION...]: runs the question's recipe, whose rows go to the file "answer".
ask() {
	local line
	line=$(recipe_in tracepipe-recipes.7 "$2" | sed 's/\\\\$//' | tr -d '\n')
	contains "$line" ' -- ./app'
	PLANTED=$1 "${wrapper[@]}" bash -c "${line/ -- / --json ${*:3} -- }" >answer
	cat answer
}

# answer_is JQ-CONDITION: of the array of its rows.
answer_is() {
	jq -es "$1" answer
}

@test "what is hot" {
	need_events
	depends_on_timer
	ask hot 'WHAT IS HOT?'
	answer_is '.[0].sym == "rebuild_index" and .[1].sym == "serve" and .[0].self > 2 * .[1].self'
}

@test "when did it stall" {
	need_events
	depends_on_timer
	ask stall 'WHEN DID IT STALL?'
	local from to
	{ read -r from && read -r to; } <stall
	answer_is "map(select(.sym == \"rebuild_index\")) |
		length > 0 and all(.time + 0.2 > $from and .time < $to) and (map(.total) | add) > 150e6"
	answer_is '.[0].sym != "rebuild_index" and .[-1].sym != "rebuild_index" and any(.sym == "serve")'
}

@test "why were the slow calls slow" {
	need_bpf
	depends_on_timer
	ask slow-calls 'WHY WERE THE SLOW CALLS SLOW?'
	answer_is 'map(select(.event == "cpu-clock")) | INDEX(.sym) |
		.rebuild_index.total > 60e6 and .main.total >= .rebuild_index.total'

	# On a loaded machine a quick call is slow too if it is preempted, and then it has a long wait.
	answer_is '(map(select(.event == "cpu-clock" and .sym == "serve").self) | add // 0) <=
		(map(select(.event != "cpu-clock").self) | add // 0) / 5 + 5e6'
}

@test "who allocates most bytes" {
	need_bpf
	ask bytes 'WHO ALLOCATES MOST BYTES?'
	answer_is 'map([.sym, .self, .samples]) == [["load_image", 190000, 1], ["make_node", 19950, 399]]'
}

@test "what leaked" {
	need_bpf
	ask leaks 'WHAT LEAKED?'
	answer_is 'map([.sym, .self, .samples]) == [["remember_name", 7000, 7]]'
}

@test "which lock, and who held it" {
	need_bpf
	ask locks 'WHICH LOCK, AND WHO HELD IT?'
	answer_is 'map(select(.variable | endswith("_lock"))) | max_by(.p50) |
		[.variable, .comm, .sym, .count] == ["cache_lock", "flusher", "flush_cache", 3] and .p50 > 99e6'
	answer_is 'map(select(.sym == "look_up") | [.variable, .count]) | sort == [["cache_lock", 20], ["stats_lock", 100]]'
}

@test "who waited for a CPU" {
	need_root 'record tracepoints'
	need_namespaces
	need_events
	local wrapper=(with_tracefs)
	ask run-queue 'WHO WAITED FOR A CPU?'
	answer_is 'INDEX(.comm) | .starved.total > 140e6 and .starved.total > (.sleeper.total // 0)'
}
