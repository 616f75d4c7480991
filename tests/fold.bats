#!/usr/bin/env bats
# trace-fold, on recordings and on folded text.
load common

@test "a program without frame pointers gives its known call chain, and perf's weight" {
	need_recording
	gcc -O2 -g -fomit-frame-pointer -o chain "$TESTS/programs/chain.c"
	record perf.data -e cpu-clock:u -c 500000 --call-graph dwarf ./chain 200000000
	trace-unwind perf.data | trace-symbolize | trace-fold >folded
	(($(share_matching '^chain;_start;.*;main;outer;middle;inner;spin$' <folded) >= 90))
	same "$(perf script -i perf.data -F period | awk '{ sum += $1 } END { printf "%.0f", sum }')" \
		"$(awk '{ sum += $NF } END { printf "%.0f", sum }' folded)"
}

@test "the weight is the summed period, or the count" {
	make-story >story <<-END
		event cpu-clock
		1 10 cpu-clock 100 main@1;work@5
		2 11 cpu-clock 20 main@2;work@6
		3 10 cpu-clock 3 main
	END
	trace-fold story | lines_are 'app;main 3' 'app;main;work 120'
	trace-fold --weight samples story | lines_are 'app;main 1' 'app;main;work 2'
}

@test "inlined, unnamed, cut and missing frames have their documented forms" {
	make-story <<-END | trace-fold >folded
		event cpu-clock
		1 10 cpu-clock 1 main;i:outer;i:inner;k:?
		2 10 cpu-clock 2 ...;?;work
		3 10 cpu-clock 3 -
		comm 10 renamed
		4 10 cpu-clock 4 main
	END
	lines_are 'app 3' 'app;[truncated];[app];work 2' 'app;main;outer;inner;[kernel.kallsyms] 1' \
		'renamed;main 4' <folded
}

@test "a name cannot start a frame or a line, and reads back the same" {
	make-story <<-END | trace-fold >folded
		event cpu-clock
		comm 10 two%20words
		1 10 cpu-clock 1 a%3bb;c%0ad%1b;%ff%c3%a9%209
	END
	lines_are 'two words;a\x3bb;c\nd\x1b;\xffé 9 1' <folded
	trace-fold folded | cmp folded
}

@test "lines are in the order of sort, whatever the names" {
	local a b names=(a 'a b' 'a 1' 'a!' 'a<' a0 ab é)
	for a in "${names[@]}"; do
		echo "$a 25"
		for b in "${names[@]}"; do echo "$a;$b 3"; done
	done | tac >folded
	trace-fold folded | diff <(sort folded) -
}

@test "events are never added together" {
	make-story >story <<-END
		event cpu-clock
		event faults
		event idle
		1 10 cpu-clock 5 main
		2 10 faults 7 main
	END
	run -2 trace-fold story
	same 'trace-fold: several events have samples; choose one with --event NAME: cpu-clock, faults' "$output"
	trace-fold --event faults story | lines_are 'app;main 7'
	trace-fold --event idle story | diff /dev/null -
	run -2 trace-fold --event cycles story
	contains "$output" "no event is named 'cycles'"
}

@test "folded text as people have it gives the clean result" {
	printf '\xef\xbb\xbfmain;operator new(unsigned long) 2\r\n\r\n# made by hand, take 2\r\n' >messy
	printf '  main;work\t 3.0  \nmain;;work 4\n 5\nmain;work; 1\nmain;operator new(unsigned long) 10' >>messy
	trace-fold messy >folded 2>stderr
	lines_are '[unknown] 5' 'main;[unknown];work 4' 'main;operator new(unsigned long) 12' \
		'main;work 4' <folded
	[[ ! -s stderr ]]
	zstd -qc messy | trace-fold | cmp folded
	tr '\n' '\r' <folded >old-mac
	trace-fold old-mac | cmp folded
}

@test "weights that are not whole keep their proportions, and add up exactly" {
	printf 'a 0.4\nb .002\nc 2.5e-01\na 0.1\nd 1e+03\ne 0.30000000000000004\n' >seconds
	run -0 trace-fold seconds
	same $'a 0.5\nb 0.002\nc 0.25\nd 1000\ne 0.3' "$output"
	trace-fold <(echo 'a 2') <(echo 'a 0.75') <(echo 'b 1.125') <(echo 'a 3.25') | lines_are 'a 6' 'b 1.125'
	trace-fold <(echo 'app;f 0.5') <(make-story <<<$'event e\n1 10 e 7 f') | lines_are 'app;f 7.5'
	trace-report --json - <<<$'a 0.3\nb 0.1' | jq -r 'select(.sym) | "\(.sym) \(.self)"' | lines_are 'a 3' 'b 1'
}

@test "a sum does not wrap around, and digits that it has no room for are warned of" {
	run -0 --separate-stderr trace-fold <<<$'a 1.5\nb 18446744073709551615\nb 9'
	same $'a 2\nb 18446744073709551615' "$output"
	contains "$stderr" rounded
}

@test "of two weights a line the second counts, and a doubt is explained" {
	run -0 --separate-stderr trace-fold <<<$'main;parse 30 90\nmain;emit 70 10\nmain;gone 4 0\nmain 5 5'
	same $'main 5\nmain;emit 10\nmain;parse 90' "$output"
	contains "$stderr" 'before and after a change'

	run -0 --separate-stderr trace-fold <<<$'worker 1 30\nworker 2 70\nmain 5'
	same $'main 5\nworker 1 30\nworker 2 70' "$output"
	contains "$stderr" '2 of 3 lines end with two numbers'

	run -0 trace-fold <<<$'worker 1 30\nworker 1;f 70\nmain 5'
	same $'main 5\nworker 1 30\nworker 1;f 70' "$output"
}

@test "a blank at the start of a name is kept, with a warning if it tells two apart" {
	run -0 trace-fold <<<$' app; f 3\nmain 1'
	same $' app; f 3\nmain 1' "$output"
	run -0 --separate-stderr trace-fold <<<$'main; f 3\nmain;f 1'
	same $'main; f 3\nmain;f 1' "$output"
	contains "$stderr" "' f' and 'f' count as two names"
}

@test "every command takes folded text" {
	printf 'main 1\nmain;parse 30\nmain;parse;lex 9\nother;lex 20\n' >folded
	trace-cat folded | TRACEPIPE_TABLE_CAP=16 trace-fold | cmp folded
	trace-filter -e 'sym == "lex"' folded | trace-fold | lines_are 'main;parse;lex 9' 'other;lex 20'
	trace-report --json folded | jq -r 'select(.self > 0 and .sym) | "\(.sym) \(.self)"' |
		lines_are 'parse 30' 'lex 29' 'main 1'
	demo_trace | trace-fold >demo
	TRACEPIPE_TABLE_CAP=16 trace-cat demo | trace-fold | cmp demo
}

@test "folded text that has been through a filter keeps its decimals, and its weights as counts" {
	printf 'a 0.25\nb 30\n' >folded
	trace-cat folded | trace-fold | cmp folded
	trace-cat folded | trace-fold --weight samples --event cycles - folded | lines_are 'a 0.5' 'b 60'
	echo 'f 1250' | trace-cat | tee base >new
	same 12 "$(trace-diff --json base new | jq .bound_percent)"
	trace-export --to speedscope --weight samples base | jq -e '.profiles[0].endValue == 1250'
}

@test "a semicolon at the end of a stack adds no frame, whichever line came before" {
	trace-fold <<<$'a;b; 1\na;b 2\na;b; 4\na;b;; 8' | lines_are 'a;b 7' 'a;b;[unknown] 8'
}

@test "text with no stacks is an empty profile, with a warning" {
	one_line 0 'only comments and blank lines' trace-fold <<<$'# nothing ran\n'
}

@test "a line past the limit is refused, and the limit is named" {
	head -c $((64 << 20)) /dev/zero | tr '\0' a >long
	echo ' 1' >>long
	one_line 2 'line 1 is longer than the limit of 64 MiB' trace-fold long
	one_line 3 'line 2 is longer than the limit of 64 MiB' trace-fold <(echo 'a 1' && cat long)
}

@test "recordings and folded text add up" {
	demo_trace >demo.trace
	trace-fold demo.trace >once
	trace-fold once demo.trace - <<<"$(cat once)" | diff <(awk '{ printf "%s %.0f\n", $1, 3 * $2 }' once) -
}

@test "a bad line is named, and nothing is printed" {
	local bad
	for bad in 'main;cut' 'main -1' 'main 1e3' 'main 1,000' '12' 'main 18446744073709551616'; do
		run -3 trace-fold <<<$'main 1\n\n'"$bad"
		contains "$output" 'line 3 does not end with a blank and a weight'
		same 1 "${#lines[@]}"
	done
	gzip <<<'main 1' >packed
	run -2 trace-fold packed
	contains "$output" zcat
	iconv -t UTF-16 <<<'main 1' >wide
	run -2 trace-fold wide
	contains "$output" UTF-16
}

@test "frequent table resets change nothing" {
	demo_trace >demo.trace
	TRACEPIPE_TABLE_CAP=16 trace-fold demo.trace | cmp <(trace-fold demo.trace)
}
