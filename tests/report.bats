#!/usr/bin/env bats
# trace-report, against sums made by hand and against perf report.
load common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	make-story >story <<-END
		event cpu-clock
		comm 20 tool
		1 10 cpu-clock 10 main@1;walk@10;walk@11;alloc@20
		2 11 cpu-clock 20 main@1;walk@12
		3 10 cpu-clock 30 main@2;draw@30;i:paint@40;alloc@21
		4 20 cpu-clock 40 main@2;draw@30;i:paint@41
	END
}

# rows OPTION...: "SELF TOTAL KEY..." for each row.
rows() {
	trace-report --csv "$@" | sed 1d | cut -d, -f4,5,7- | tr , ' '
}

@test "self goes to the real function, and recursion counts once in the total" {
	rows -s sym story | lines_are '40 70 draw' '40 40 alloc' '20 30 walk' '0 100 main'
	rows -s sym --children --top 2 story | lines_are '0 100 main' '40 70 draw'
	rows -s sym --percent-limit 30 story | lines_are '40 70 draw' '40 40 alloc'
	rows -s sym --weight samples --top 1 story | lines_are '2 2 alloc'
}

@test "rows can be threads, processes, lines, or several keys" {
	rows -s comm,pid story | lines_are '40 40 app 10' '40 40 tool 20' '20 20 app 11'
	rows -s tgid story | lines_are '60 60 10' '40 40 20'
	rows -s srcline --top 2 story | lines_are '40 40 app.c:41' '30 30 app.c:21'
	run -2 trace-report -s sym,scrline story
	contains "$output" 'did you mean srcline?'
}

@test "each event has a table of its own, and its fields are keys" {
	make-story >story <<-END
		event write fd
		event cpu-clock
		1 10 write 1 - -1
		2 10 write 1 - 4
		3 10 write 1 - 4
		4 10 write 1 - 4
		5 10 cpu-clock 2500 main
	END
	trace-report -s fd story | lines_are '# write: 4 samples, weight 4' \
		'  Self   Total  Weight  Samples  fd' \
		'75.00%  75.00%       3        3   4' \
		'25.00%  25.00%       1        1  -1' '' \
		'# cpu-clock: 1 sample, weight 2.50 us' \
		'   Self    Total   Weight  Samples  fd' \
		'100.00%  100.00%  2.50 us        1'
	trace-report -s fd --event write --top 1 --json story | lines_are \
		'{"event":"write","self_percent":75.00,"total_percent":75.00,"self":3,"total":3,"samples":3,"fd":4}'
}

@test "callers and callees see inlined functions" {
	rows -s sym --callers alloc story | lines_are '30 30 paint' '10 10 walk'
	rows -s sym --callers walk story | lines_are '20 30 main' '0 10 walk'
	rows -s srcline --callers 'all*' story | lines_are '30 30 app.c:40' '10 10 app.c:11'
	rows -s sym --callees paint story | lines_are '40 40 [self]' '30 30 alloc'
	rows -s sym --callees main story | lines_are '0 70 draw' '20 30 walk'
	run -2 trace-report --callers absent story
	contains "$output" "no stack has a function 'absent'"
}

@test "the title counts cut stacks" {
	make-story <<<$'event faults\n1 10 faults 1 ...;f\n2 10 faults 1 main;f' | trace-report >table
	grep -x '# faults: 2 samples, weight 2; cut stacks: 1' table
}

@test "names stay text in every format" {
	make-story >story <<<$'event cpu-clock\n1 10 cpu-clock 1 =f(%22a%22,%0a%1b)'
	same $'=f("a",\n\e)' "$(trace-report --json story | jq -r .sym)"
	contains "$(trace-report --csv story)" $',"\'=f(""a"",\\n\\x1b)"'
	contains "$(trace-report story)" '=f("a",\n\x1b)'
}

@test "--annotate gives source lines, and the instructions that objdump has" {
	need_library libzydis
	need_command objdump
	demo_trace >demo.trace
	trace-report --symfs "$DEMO" --annotate find_word --json demo.trace >json
	objdump --disassemble=find_word --no-show-raw-insn "$DEMO/opt/wordcount" |
		awk '/^ +[0-9a-f]+:/ { print "0x" substr($1, 1, length($1) - 1) }' >expected
	jq -r 'select(.type == "instruction").vaddr' json | diff expected -

	local sums type
	sums=$(trace-report --json demo.trace | jq -c 'select(.sym == "find_word") | [.self, .total]')
	for type in line instruction; do
		same "$sums" "$(jq -sc "map(select(.type == \"$type\")) | [(map(.self) | add), (map(.total) | add)]" json)"
	done
	contains "$(jq -r 'select(.total > .self and .type == "line").text' json)" 'common_prefix('
	contains "$(jq -r 'select(.total > .self and .type == "instruction").text' json)" call
}

@test "the percentages are those of perf report" {
	need_recording
	gcc -O2 -g -fno-omit-frame-pointer -o workload "$TESTS/programs/workload.c"
	record perf.data -e cpu-clock:u -F 2000 -g --sample-cpu \
		sh -c './workload 60 30 10 & ./workload 10 20 40; wait'
	trace-symbolize -q perf.data >named.trace

	local key ours='/^(parse|render|store|main|workload|0|[1-9][0-9]*|workload\.c:[0-9]+)$/'
	for key in sym dso comm pid cpu srcline; do
		perf report -i perf.data --stdio -g none --no-children --no-inline -q -s "$key" 2>/dev/null |
			sed 's/\[\.\]//; s/%//' | KEY=$key awk 'NF && ENVIRON["KEY"] ~ /pid|cpu/ { $2 += 0 }
			$2 ~ '"$ours"' { print $1, $2 }' | sort >expected
		[[ -s expected ]]
		trace-report -q --csv -s "$key" named.trace |
			awk -F, '$4 > 0 && $7 ~ '"$ours"' { print $2, $7 }' | sort | diff expected -
	done
	perf report -i perf.data --stdio -g none --children --no-inline -q -s sym 2>/dev/null | tr -d % |
		awk '$4 ~ '"$ours"' { print $1, $4 }' | sort >expected
	trace-report -q --csv -s sym named.trace | awk -F, '$7 ~ '"$ours"' { print $3, $7 }' | sort |
		diff expected -
}

@test "frequent table resets change nothing" {
	demo_trace >demo.trace
	local option
	for option in --sort=sym,srcline,pid --callers=merge --callees=find_word --annotate=hash_text; do
		trace-report -q --symfs "$DEMO" "$option" demo.trace >expected
		TRACEPIPE_TABLE_CAP=16 trace-report -q --symfs "$DEMO" "$option" demo.trace | cmp expected
	done
}
