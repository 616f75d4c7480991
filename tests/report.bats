#!/usr/bin/env bats
# trace-report, against sums that follow from a script, and against perf report.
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

@test "--tree goes from the root or the leaves, and can start at a function" {
	rows --tree story | lines_are '0 100 0 main' '0 70 1 draw' '40 70 2 paint' '30 30 3 alloc' \
		'20 30 1 walk' '0 10 2 walk' '10 10 3 alloc'
	rows --tree=leaves --top 1 story | lines_are '40 40 0 alloc' '0 30 1 paint' '0 30 2 draw' '0 30 3 main'
	rows --tree --percent-limit 40 story | lines_are '0 100 0 main' '0 70 1 draw' '40 70 2 paint'
	rows --tree --callees walk story | lines_are '20 30 0 walk' '0 10 1 walk' '10 10 2 alloc'
	rows --tree --callers paint story | lines_are '40 70 0 paint' '0 70 1 draw' '0 70 2 main'
	make-story <<<$'event faults\n1 10 faults 1 ...;f\n2 10 faults 3 main;f' | trace-report --tree | lines_are \
		'# faults: 2 samples, weight 4; cut stacks: 1' \
		'  Self   Total  Weight  Symbol' \
		' 0.00%  75.00%       3  main' \
		'75.00%  75.00%       3    f' \
		' 0.00%  25.00%       1  [truncated]' \
		'25.00%  25.00%       1    f'
}

@test "slices of time come in order, and an empty one has a row" {
	make-story >story <<-END
		event cpu-clock
		9950000000 10 cpu-clock 1 a
		10050000000 10 cpu-clock 2 a
		10199999999 10 cpu-clock 5 b
		10600000000 10 cpu-clock 4 a
	END
	rows -s time --time-quantum 200ms story |
		lines_are '1 1 9.800000' '7 7 10.000000' '0 0 10.200000' '0 0 10.400000' '4 4 10.600000'
	rows -s time --top 2 story | lines_are '5 5 10.100000' '4 4 10.600000'
	rows -s time,sym --time-quantum 1s --top 1 story | lines_are '1 1 9.000000 a' '6 6 10.000000 a'
	one_line 2 'needs time or tod' trace-report --time-quantum 1s story
	one_line 2 'time-quantum' trace-report -s time --time-quantum 0 story
	contains "$(trace-report -s tod story 2>&1)" 'tod: was not recorded'
}

@test "--interval reports on each stretch alone, before the input ends" {
	make-story >story <<<$'event faults\n100 10 faults 1 a\n109 10 faults 2 a\n110 10 faults 4 b\n135 10 faults 8 a'
	trace-report --interval 10ns -s sym --csv story | cut -d, -f2,5,8 |
		lines_are interval,self,sym 0,3,a 1,4,b 3,8,a

	mkfifo pipe
	trace-report --interval 10ns -s sym <pipe >table 3>&- &
	{
		head -c -1 story
		wait_until grep -q ' b$' table
		tail -c 1 story
	} >pipe
	wait $!
	same 3 "$(grep -c '^# faults' table)"
}

@test "percentiles are within 1% of the sorted weights, and a histogram is exact" {
	awk 'BEGIN { for (i = 1; i <= 3000; i++) print int(exp((i * 7919 % 3000) / 150)) }' >weights
	{ echo event faults && awk '{ print NR, 10, "faults", $1, "main;f" }' weights; } | make-story >story
	trace-report --latency --json story >json
	same "f 3000 $(sort -n weights | tail -n 1)" "$(jq -r '"\(.sym) \(.count) \(.max)"' json)"

	local percent
	for percent in 50 90 99; do
		jq -e ".p$percent / $(sort -n weights | sed -n $((30 * percent))p) | . >= 0.99 and . <= 1.01" json
	done
	awk '{ for (from = 1; 2 * from <= $1; from *= 2); count[from]++ }
		END { for (from in count) print from, 2 * from - 1, count[from] }' weights | sort -n >expected
	trace-report --histogram --json story | jq -r '"\(.from) \(.to) \(.count)"' | diff expected -
	same 'main 3000' "$(trace-report --latency --children --json story | jq -r '"\(.sym) \(.count)"' | grep main)"
}

@test "--hide-scheduler gives a wait to the function that waited" {
	make-story >story <<-END
		event cs
		event cpu-clock
		event sys_enter id
		1 10 cs 5 main;k:pipe_read;k:schedule;k:__schedule
		2 10 cs 3 main;schedule
		3 10 cpu-clock 2 main;k:schedule
		4 10 sys_enter 1 main;k:do_syscall_64;k:syscall_trace_enter;k:bpf_trace_run2;k:? 0
	END
	rows -s sym --hide-scheduler story | grep -v '^0' |
		lines_are '5 5 pipe_read' '3 3 schedule' '2 2 schedule' '1 1 do_syscall_64'
	trace-filter --hide-scheduler story | trace-fold --event cs |
		lines_are 'app;main;pipe_read 5' 'app;main;schedule 3'
}

@test "a function goes by its short name" {
	make-story >story <<-END
		event faults
		1 10 faults 1 a;ns::K<int>::run
		2 10 faults 2 b;main.(*Server).run
		3 10 faults 4 c;run.isra.0
		4 10 faults 8 d;rerun
	END
	rows -s sym --callers run story | lines_are '4 4 c' '2 2 b' '1 1 a'
	rows -s sym --callers K::run story | lines_are '1 1 a'
	one_line 2 "no stack has a function 'main'" trace-report --callers main story

	make-story <<<$'event faults\n1 10 faults 16 e;run@5' >exact
	rows -s sym --callers run story exact story | lines_are '16 16 e'
	same 16 "$(trace-report -q --annotate run --json story exact story | jq .self)"
}

@test "--annotate names the targets of calls as objdump does" {
	need_library libzydis
	need_command objdump
	demo_trace >demo.trace
	objdump --disassemble=main "$DEMO/opt/wordcount" | grep -o 'call.*<.*>' | grep -o '<.*' >expected
	trace-report --symfs "$DEMO" --annotate main --json demo.trace | jq -r .text | grep -o 'call.*<.*>' |
		grep -o '<.*' | diff expected -
}

@test "files of one name are told apart by as few folders as it takes" {
	make-story >story <<-END
		event faults
		1 10 faults 1 a@7@/src/net/tcp/mod.rs
		2 10 faults 2 b@7@/src/fs/tcp/mod.rs
		3 10 faults 4 c@7@/src/io/mod.rs
		4 10 faults 8 d@7@/src/main.rs
		5 10 faults 16 e@7@/src/io/.././main.rs
	END
	rows -s srcline story |
		lines_are '24 24 main.rs:7' '4 4 io/mod.rs:7' '2 2 fs/tcp/mod.rs:7' '1 1 net/tcp/mod.rs:7'
	trace-filter -e 'srcline == tcp/mod.rs:7' story | rows -s srcfile |
		lines_are '2 2 fs/tcp/mod.rs' '1 1 net/tcp/mod.rs'
}

@test "--event takes a short name, and adds up the cores of a hybrid CPU" {
	make-story >story <<-END
		event cs/period=1/
		event cpu_core/cycles/u
		event cpu_atom/cycles/u
		event faults:u
		event faults:k
		1 10 cs/period=1/ 1 a
		2 10 cpu_core/cycles/u 2 a
		3 10 cpu_atom/cycles/u 4 a
		4 10 faults:u 8 a
		5 10 faults:k 16 a
	END
	rows -s sym --event cs story | lines_are '1 1 a'
	rows -s sym --event context-switches story | lines_are '1 1 a'
	trace-report -s sym --event cycles --csv story | cut -d, -f1,4 | lines_are event,self cycles,6
	trace-report -s event --event cycles --json story | jq -r '"\(.event) \(.self_percent)"' |
		lines_are 'cpu_atom/cycles/u 66.67' 'cpu_core/cycles/u 33.33'
	trace-fold --event cycles story | lines_are 'app;a 6'
	one_line 2 "unlike events are named 'faults'" trace-report --event faults story
	trace-filter -e 'event == cycles' story >cycles
	one_line 2 '--event cycles adds them up' trace-fold cycles
}

@test "folded text is reported by function" {
	printf 'main;walk 3\nmain;walk;alloc 1\n' >folded
	trace-report folded | sed 1d | lines_are \
		'  Self    Total  Weight  Symbol' \
		'75.00%  100.00%       3  walk' \
		'25.00%   25.00%       1  alloc' \
		' 0.00%  100.00%       0  main'
	one_line 2 'only names and sums' trace-report --latency folded
}

@test "a table fits --width, and a terminal" {
	make-story >story <<<"event faults"$'\n'"1 10 faults 1 $(printf 'é%.0s' {1..90})"
	trace-report --width 70 story >table
	same 70 "$(LC_ALL=C.UTF-8 wc -L <table)"
	grep -q 'é\.\.\.$' table
	need_command script
	script -qec 'stty cols 70; trace-report story' /dev/null </dev/null | tr -d '\r' | diff table -
}

@test "--header starts as trace-print's does" {
	demo_trace >demo.trace
	{ trace-print --header-only demo.trace && trace-report demo.trace; } >expected
	trace-report --header demo.trace | diff expected -
}
