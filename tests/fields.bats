#!/usr/bin/env bats
# One name for a field, in filters, sort keys, weights and what is printed.
load common
load live

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	# 2024-05-01 23:59:58 UTC
	make-story >story <<-END
		clock 1714607998
		event malloc size id
		event malloc__return ret
		0 10 malloc 1 main;p:load@3;small 10 1
		1000000000 10 malloc 1 main;p:load@4;small 30 1
		1500000000 11 malloc__return 1 main 0
		2500000000 11 malloc 1 main;p:run@9;eval;p:big@12;k:fault 960 2
		4000000000 11 malloc 1 main;failed -1 2
	END
}

# times_of OPTION...: the seconds of the samples that trace-filter keeps.
times_of() {
	trace-filter "$@" | trace-print -q --json | jq -r '.time / 1e9' | xargs
}

@test "every field of the manual filters, sorts and prints" {
	local name names
	names=$(sed -n '/^# FIELDS/,/^# EVENTS/p' "$TOP/man/tracepipe-fields.7.scd" | grep '^\*' |
		grep -oP '\*\K[a-z_]+(?=\*)')
	(($(wc -w <<<"$names") > 40))
	for name in $names; do
		run trace-filter -q -e "$name in (0)" -o /dev/null story
		[[ $status == 0 || $output == *'is never'* || $output == *'takes a time of day'* ]]
		trace-report -q -s "$name" story >/dev/null
		trace-print -q --csv -F "$name" story | head -n 1 | lines_are "$name"
	done
}

@test "a build ID has one value in a filter, a report, CSV and JSON" {
	need_command readelf
	local id name
	id=$(readelf -n "$DEMO/opt/wordcount" | awk '/Build ID/ { print $3 }')
	demo_trace >demo.trace
	for name in build_id exe_build_id; do
		trace-filter -e "$name == $id" demo.trace >kept
		same "$id" "$(trace-report -s "$name" --json kept | jq -r ".$name")"
		same "$id" "$(trace-print --csv -F "$name" kept | sed 1d | sort -u)"
		same "$id" "$(trace-print --json -F "$name" kept | jq -r ".$name" | sort -u)"
		same "$name=$id" "$(trace-print -F "$name" kept | sort -u | xargs)"
	done
}

@test "labels filter and sort, and are in JSON" {
	trace-cat --label 'service=w"eb' story >web
	trace-cat --label service=db --label zone=b story >db
	trace-cat web db story >all
	trace-report --event malloc -s labels.service --json all | jq -c '[."labels.service", .self]' |
		lines_are '["",4]' '["db",4]' '["w\"eb",4]'
	same '{"service":"db","zone":"b"}' \
		"$(trace-filter -e 'labels.service !~ "w*"' all | trace-print --json | jq -c .labels | sort -u)"
}

@test "-F picks the keys of JSON, or adds to them" {
	trace-print --json -F time,tod,sym,fields.size,depth story | sed -n '2,3p' | lines_are \
		'{"type":"sample","tod":"2024-05-01 23:59:59.000000000","time":1000000000,"sym":"small","fields.size":30,"depth":3}' \
		'{"type":"sample","tod":"2024-05-01 23:59:59.500000000","time":1500000000,"sym":"main","depth":1}'
	same '3 malloc' "$(trace-print --json -F +depth story | jq -rs '.[0] | "\(.depth) \(.event)"')"
	one_line 2 'brstack is no key' trace-print --json -F brstack story
	one_line 2 "expected a name after 'labels.'" trace-print -F labels. story
}

@test "--weight takes any number, and the event that has it" {
	trace-fold --weight size story 2>stderr | lines_are 'app;main;load;small 40' 'app;main;run;eval;big;fault 960'
	grep 'size: is negative in 1 sample' stderr
	same 'fault 96' "$(trace-report -q --weight fields.size --top 1 --json story | jq -r '"\(.sym) \(.self_percent)"')"
	trace-flame -q --weight size story | grep -q '96.00%'
	one_line 2 'did you mean size?' trace-fold --weight sise story
	one_line 2 'comm is text' trace-fold --weight comm story
	one_line 2 'no sample has size' trace-fold --weight size --event malloc__return story
	one_line 2 'no sample has phys_addr' trace-report --weight phys_addr story
}

@test "an item of an array sorts and weighs, and an event's own id comes first" {
	local calls=$TESTS/fixtures/lab/arm64/syscalls.data.zst
	trace-print -q --json "$calls" | jq -c 'select(.fields.id == 64 and .fields.args).fields.args' >writes
	[[ -s writes ]]
	trace-filter -q -e 'fields.id == 64' "$calls" |
		trace-report -q -s 'id,fields.args[0]' --weight 'args[2]' --json |
		jq -r '"\(.id) \(."fields.args[0]") \(.self)"' | sort >actual
	jq -rs 'group_by(.[0])[] | "64 \(.[0][0]) \(map(.[2]) | add)"' writes | sort | diff - actual
	one_line 2 'choose an item, as in args[0]' trace-fold -q --weight args "$calls"
}

@test "--keep-frames keeps only the frames of a language or a mode" {
	TRACEPIPE_TABLE_CAP=16 trace-filter --keep-frames 'language == python' story | trace-fold |
		lines_are 'app;load 2' 'app;run;big 1'
	trace-filter --keep-frames 'mode == user && sym != main' -e 'mode == kernel' story | trace-fold |
		lines_are 'app;run;eval;big 1'
	same load "$(trace-print --json story | jq -rs '.[0].stack[] | select(.language == "python").sym')"
	one_line 2 'comm is no field of a frame' trace-filter --keep-frames 'comm == app' story
	run -2 trace-filter --keep-frames 'language == pyhton' -o out story
	contains "$output" 'it is one of native, python'
}

@test "times of day select as people write them" {
	local stretch
	for stretch in 23:59:59,00:00:00.5 2024-05-01T23:59:59Z,2024-05-02T00:00:01 '2024-05-01 23:59:59,00:00:01' \
		01:59:59+02:00,02:00:01+0200 '2024-05-01 18:59:59-05,2024-05-01 19:00:01-05' 23:59:59,+3s; do
		same "$stretch 1 1.5 2.5" "$stretch $(times_of --time "$stretch" story)"
	done
	same '2.5 4' "$(times_of --time 2024-05-02, story)"
	same '0 4' "$(times_of --time ',23:59:58 00:00:02,' story)"
	same '1.5 2.5' "$(times_of -e 'tod > 23:59:59 && tod < "2024-05-02 00:00:01"' story)"
	trace-report --event malloc -s tod --time-quantum 1min --csv story | cut -d, -f4,7 |
		lines_are self,tod '2,2024-05-01 23:59:00.000000' '2,2024-05-02 00:00:00.000000'

	run -0 trace-filter --time 01:59,02:01 -o out story
	contains "$output" 'they run from 2024-05-01 23:59:58.000 to 2024-05-02 00:00:02.000 UTC'
	for stretch in 14:05,14:00 2024-02-30,2024-03-05 25:00,26:00 '12:00:0x,'; do
		one_line 2 'not a stretch of time' trace-filter --time "$stretch" story
	done
	make-story <<<$'event faults\n1 10 faults 1 f' >story
	run -2 trace-filter --time 12:00,13:00 -o out story
	contains "$output" 'does not say what time of day'
}

@test "percentages need no header, in a file, a pipe or a merge" {
	same '0 1 1.5' "$(times_of --time 50%/1 story)"
	same '2.5 4' "$(zstd <story | TRACEPIPE_TABLE_CAP=16 times_of --time 50%/2)"
	make-story <<<$'event faults\n10000000000 10 faults 1 f\n30000000000 10 faults 1 f' >later
	same '2.5 4 30' "$(times_of --time 50%-100% story later)"
	same '2.5 4 30' "$(trace-cat story later | times_of --time 50%-100%)"
	head -c -3 story >cut.trace
	run -3 trace-filter --time 50%/1 -o out cut.trace

	need_events
	gcc -O2 -o chain "$TESTS/programs/chain.c"
	trace-record -e cpu-clock:u -o own.trace -- ./chain 10000000
	trace-print -F time --ns own.trace >all
	trace-filter --time 50%/1 own.trace | trace-print -F time --ns >first
	trace-filter --time 50%/2 own.trace | trace-print -F time --ns >second
	[[ -s first && -s second ]]
	cat first second | cmp all
}

@test "a data address is shown as its variable, however the program was linked" {
	need_events
	local flags
	for flags in -pie -no-pie -static -Wl,-z,noseparate-code; do
		gcc -O1 "$flags" -o globals "$TESTS/programs/globals.c"
		trace-record -d -e page-faults:u -c 1 -- ./globals | trace-symbolize -q --variables |
			trace-symbolize -q | trace-filter -e 'sym == main' >faults
		trace-print --csv -F variable faults | sed 's/^0x.*/heap/' | grep -v '^heap+\|^constant+0x8$' | sort -u |
			lines_are filled+0x10000 heap variable zeroed zeroed+0x20010
	done
	same 1 "$(trace-filter -e 'variable == zeroed' faults | trace-report -s variable --json | jq .samples)"
	contains "$(trace-report -s variable story 2>&1)" 'trace-symbolize --variables'
	run -2 trace-symbolize --variables -o out story
	contains "$output" 'record with -d'
}
