#!/usr/bin/env bats
# trace-diff, on made-up profiles and on recordings of a program with known costs.
load common

# profile FILE PARSE RENDER STORE
profile() {
	printf 'app;main;%s %d\n' parse "$2" render "$3" store "$4" >"$1"
}

# verdicts ARGUMENT...: "FUNCTION VERDICT PERCENT" for each row.
verdicts() {
	trace-diff --json "$@" | jq -r '"\(.sym) \(.verdict) \(.change_percent)"'
}

@test "what grew comes first, then what shrank, and noise is left out" {
	profile base 5000 3000 2000
	profile new 3000 3050 3000
	verdicts base new | lines_are 'store grew 10' 'parse shrank -20' '[total] shrank -9.5'
	verdicts --all base - <new | grep -x 'render same 0.5'
}

@test "the bound of one run a side is three standard errors of a Poisson count" {
	echo 'f 1250' | tee base >new
	same 12 "$(trace-diff --json base new | jq .bound_percent)"
}

@test "a program that got slower all over shows in weights and not in shares" {
	profile base 5000 3000 2000
	profile new 7000 4200 2800
	run -1 trace-diff --fail-over 30 base new
	verdicts base new | tail -n 1 | lines_are '[total] grew 40'
	verdicts --share --fail-over 5 base new | lines_are '[total] same 0'
}

@test "--fail-over looks at each function, beyond its bound, and never at shrinking" {
	profile base 5000 3000 2000
	profile new 4000 3000 3000
	run -1 trace-diff --fail-over 5% base new
	run -0 trace-diff --fail-over 11 base new
	profile new 4800 3000 2150
	run -0 trace-diff --fail-over 1.42 base new
	profile new 2000 1000 1000
	run -0 trace-diff --fail-over 5 base new
}

@test "the spread of several runs widens the bound" {
	profile steady1 10000 10000 10000
	profile steady2 10020 10000 10000
	profile low 8000 10000 10000
	profile high 12000 10000 10000
	profile new1 11500 10000 10000
	profile new2 11520 10000 10000
	run -1 trace-diff --fail-over 2 --base steady1 --base steady2 new1 new2
	run -0 trace-diff --fail-over 2 --base low --base high --new new1 --new new2
	contains "$output" 'base: 2 runs, 60,000 samples; new: 2 runs'
}

# sides ARGUMENT...: the mean total of each side.
sides() {
	trace-diff --json "$@" | jq -r 'select(.sym == "[total]") | "\(.base) \(.new)"'
}

@test "with --new, an operand belongs to the option before it" {
	local run
	for run in 1 2 3; do
		echo "f 1000$run" >"old$run"
		echo "f 1200$run" >"new$run"
	done
	run -1 trace-diff --fail-over 5 --base old? --new new?
	contains "$output" 'base: 3 runs, 30,006 samples; new: 3 runs'
	same '10002 12002' "$(sides --new new? --base old?)"
	same '10002 12002' "$(sides --base old1 --new new1 new2 --base old2 old3 --new new3)"
	same '10002 12002' "$(sides old? --new new?)"
	same '10001 12002' "$(sides --base old1 new?)"
	same '10002 12001' "$(sides --new new1 old?)"
	same '10001 12003' "$(sides --base old1 <new3)"
}

@test "a gate whose bound is too wide cannot tell, and the runs that it asks for can" {
	echo 'f 900000' >low
	echo 'f 1100000' >high
	run -0 --separate-stderr trace-diff --fail-over 5 --base low high --new low high
	[[ $output == *'unsure   [total]' && $output != *same* ]]
	# The standard deviation is 14.1%, and 3 * 14.1% * sqrt(2 / n) is 5% for n = 144.
	[[ $stderr == *'cannot tell a change of 5% from noise of 98.4%; about 14'[45]' runs a side'* ]]
	run -1 trace-diff --strict --fail-over 5 --base low high --new low high

	local runs=()
	while ((${#runs[@]} < 146)); do runs+=(low high); done
	run -0 --separate-stderr trace-diff --strict --fail-over 5 --base "${runs[@]}" --new "${runs[@]}"
	[[ $output == *'same     [total]' && -z $stderr ]]
}

@test "a failed gate writes its table, and says so if it had one run a side" {
	profile base 5000 3000 2000
	profile new 5000 3000 4000
	run -1 trace-diff --fail-over 5 -o table base new
	contains "$output" 'may be a false alarm'
	grep 'grew  *store' table
	run -1 trace-diff --fail-over 5 -o table --base base base --new new new
	same '' "$output"
}

@test "--children shows growth that is spread over callees, and counts recursion once" {
	{ seq -f 'main;parse;parse.cold;parse;f%g 100' 100 && echo 'main;draw 10000'; } >base
	{ seq -f 'main;parse;parse.cold;parse;f%g 120' 100 && echo 'main;draw 8000'; } >new
	run -0 trace-diff --fail-over 5 base new
	verdicts --children base new | lines_are 'parse grew 10' 'draw shrank -10' '[total] same 0'
	run -1 trace-diff --children --fail-over 5 base new
}

@test "of 200 pairs of profiles that differ by sampling alone, hardly any shows a change" {
	awk 'BEGIN {
		for (run = 0; run <= 200; run++) {
			split("", count)
			for (time = -log(1 - rand()); time < 2000; time -= log(1 - rand()))
				count[int(exp(5 * rand()))]++
			for (name in count)
				print "f" name, count[name] >run
			close(run)
		}
	}'
	local run
	for run in {1..200}; do trace-diff $((run - 1)) "$run"; done >tables
	(($(grep -c same tables) >= 190 && $(grep -cE 'grew|shrank' tables) <= 6))
}

@test "names match across builds" {
	printf '%s 1000\n' 'f.isra.0' 'g' 'a::h::h0123456789abcdef' 'os.coldstart' >base
	printf '%s\n' 'f.constprop.1 1000' 'g 900' 'g.cold 100' 'a::h::hfedcba9876543210 1000' 'os.coldstart 1000' >new
	verdicts --all base new | lines_are 'a::h same 0' 'f same 0' 'g same 0' 'os.coldstart same 0' '[total] same 0'
}

@test "runs whose weights have different numbers of decimals compare by their values" {
	verdicts <(echo 'f 1000.5') <(echo 'f 1000.50001') | lines_are '[total] same 0'
}

@test "periods in folded text are not taken for counts" {
	demo_trace >demo.trace
	trace-fold demo.trace >folded
	trace-diff --all demo.trace demo.trace >expected
	trace-diff --all folded demo.trace | cmp expected
	TRACEPIPE_TABLE_CAP=16 trace-diff --all demo.trace demo.trace | cmp expected
	trace-diff --period 1000000 folded folded | grep 'base: 1 run, 448 samples'
}

@test "too few samples, no samples and unlike events are exit 2" {
	profile base 5 3 2
	profile new 50 30 20
	run -2 trace-diff --fail-over 5 base new
	contains "$output" 'too few samples (10 and 100)'
	profile base 500 300 200
	run -2 trace-diff --fail-over 1 base base

	make-story >clock <<<$'event cpu-clock\n1 10 cpu-clock 1 f'
	make-story >faults <<<$'event faults\n1 10 faults 1 f'
	make-story >idle <<<'event cpu-clock'
	run -2 trace-diff clock faults
	contains "$output" 'faults: has the event faults, which cannot be compared with cpu-clock'
	run -2 trace-diff clock idle
	contains "$output" 'idle: has no samples'
	run -2 trace-diff clock
	head -c -3 clock >short
	run -3 trace-diff clock short
}

@test "--event compares runs of a hybrid CPU that started on different kinds of core" {
	local events=$'event cpu_core/cycles/\nevent cpu_atom/cycles/\n'
	make-story >base <<<"$events"$'1 10 cpu_core/cycles/ 3 f\n2 10 cpu_atom/cycles/ 1 f'
	make-story >new <<<"$events"$'1 10 cpu_atom/cycles/ 2 f\n2 10 cpu_core/cycles/ 4 f'
	same '4 6' "$(sides --event cycles base new)"
}

@test "real recordings: quiet when unchanged, a planted 10% first, and 40% all over caught" {
	need_recording
	depends_on_timer
	gcc -O2 -o workload "$TESTS/programs/workload.c"
	run_of() {
		record "$1.data" -e cpu-clock:u -c 100000 ./workload "$2" "$3" "$4"
		trace-symbolize -q --names-only -o "$1" "$1.data"
	}
	run_of first 150 120 30
	run_of second 150 120 30
	run_of planted 150 120 60
	run_of slower 210 168 42

	run -0 trace-diff -q --fail-over 5 first second
	run -1 trace-diff -q --fail-over 5 first planted
	[[ ${lines[2]} == *'grew     store' ]]
	run -1 trace-diff -q --fail-over 20 first slower
}
