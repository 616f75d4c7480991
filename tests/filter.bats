#!/usr/bin/env bats
# trace-filter's expressions, options and stack trimming. Expected results come from jq and awk.
load common
load recordings
load filter

setup_file() {
	export TRACEPIPE_SYMFS=$DEMO RAW=$DEMO/perf.data.zst WORDCOUNT=/opt/wordcount
	export NAMED=$BATS_FILE_TMPDIR/named.trace ALL=$BATS_FILE_TMPDIR/all.json
	export FOLDED=$BATS_FILE_TMPDIR/all.folded
	trace-unwind "$RAW" | trace-symbolize >"$NAMED"
	samples "$NAMED" >"$ALL"
	trace-fold "$NAMED" >"$FOLDED"
}

# rows_where JQ-CONDITION <JSON: those lines, as they are. $start is the first sample's time.
rows_where() {
	jq -Rnr "[inputs] | (.[0] | fromjson.time) as \$start | .[] | select(fromjson |
		def sym: [.stack[] | select(.inlined | not)][0].sym; $1)"
}

# selects JQ-CONDITION OPTION...: the options keep some samples, and exactly those.
selects() {
	rows_where "$1" <"$ALL" >expected
	shift
	trace-filter "$@" "$NAMED" | samples >actual
	[[ -s expected ]]
	cmp expected actual
}

# trims SED-PROGRAM OPTION...: the options do to stacks what the program does to folded paths.
trims() {
	sed -E "$1" "$FOLDED" | awk '{ sum[$1] += $2 } END { for (s in sum) printf "%s %.0f\n", s, sum[s] }' |
		sort >expected
	shift
	run ! cmp -s expected "$FOLDED"
	trace-filter "$@" "$NAMED" | trace-fold | diff expected -
	TRACEPIPE_TABLE_CAP=16 trace-filter "$@" "$NAMED" | trace-fold | diff expected -
}

# refuses MESSAGE-PART ARGUMENT...
refuses() {
	run -2 trace-filter -o out "${@:2}"
	contains "$output" "$1"
	[[ ! -e out ]]
}

@test "stack covers inlined functions, sym is the real one, and file and line are the innermost" {
	selects 'any(.stack[]; .sym == "hash_text")' -e 'stack ~ "hash_*"'
	selects 'sym == "make_text"' -e 'sym == make_text || sym == next_random'
	selects '.stack[0].line | . >= 26 and . <= 30' -e 'file == wordcount.c && line in (26-30)'
	selects 'all(.stack[]; .sym != "merge")' -e 'stack != merge'
}

@test "times are on the clock, with units, or from the start" {
	local time
	time=$(sed -n 20p "$ALL" | jq .time)
	selects ".time >= $time" -e "time >= $time"
	selects ".time < $time" -e "time < ${time::-9}.${time: -9}"
	selects ".time < $((${time::-9} + 1))e9" -e "time >= ${time::-9} && time < $((${time::-9} + 1))"
	selects ".time == $time" -e "time == ${time::-3}.${time: -3}us"
	selects ".time - \$start > 100e6" -e 'time > +0.1s'
	selects ".time >= $time" --time "${time::-9}.${time: -9},"
	selects ".time - \$start | . <= 20e6 or (. >= 50e6 and . <= 90e6)" --time ',+20ms +50ms,+0.09'
}

@test "relative times start again with each recording" {
	trace-filter -e 'time < +50ms' "$NAMED" | samples >once
	cat "$NAMED" "$NAMED" | trace-filter -e 'time < +50ms' | samples >twice
	cmp <(jq .time twice) <(jq .time once once)
}

@test "for seeded random expressions, kept is what jq selects and the rest is all the others" {
	local terms=(
		'stack ~ "*_text"' 'any(.stack[]; .sym | endswith("_text"))'
		'sym =~ "^(merge|find)"' '(sym | test("^(merge|find)"))'
		'depth > 5' '(.stack | length > 5)'
		'line & 1' '(.stack[0].line % 2 == 1)'
		'time >= +80ms' "(.time - \$start >= 80e6)"
		'stack in (pack_text, rank_words)' 'any(.stack[]; .sym == "pack_text" or .sym == "rank_words")'
	) joins=('&&' and '||' or '&& !' 'and false ==') round term ours theirs pick join
	RANDOM=5
	for round in {1..12}; do
		ours='dso == wordcount && stack_end == root' theirs='.stack_end == "root"'
		for ((term = 0; term <= round % 3; term++)); do
			pick=$((RANDOM % 6 * 2)) join=$((RANDOM % 3 * 2))
			ours="($ours) ${joins[join]} ${terms[pick]}"
			theirs="($theirs) ${joins[join + 1]} ${terms[pick + 1]}"
		done
		echo "$ours"
		TRACEPIPE_TABLE_CAP=$((round % 2 ? 16 : 65536)) trace-filter -e "$ours" --rest rest "$NAMED" |
			samples >kept
		rows_where "$theirs" <"$ALL" | cmp - kept
		samples rest | sort - kept | cmp - <(sort "$ALL")
	done
}

@test "samples straight from a perf.data keep their call chains" {
	make-load stacks 3000 >perf.data
	samples perf.data | rows_where '.stack[0].dso == "/lib/m2"' >expected
	[[ -s expected ]]
	TRACEPIPE_TABLE_CAP=16 trace-filter --dsos m2 perf.data | samples | cmp expected -
}

@test "--invert keeps what would have been dropped, and all conditions must hold" {
	selects 'sym != "merge" or (.stack | length <= 18)' --invert -e 'sym == merge' -e 'depth > 18'
}

@test "--limit ends an endless input with a whole stream, and with --rest loses nothing" {
	{ while cat "$NAMED"; do :; done || true; } | trace-filter --limit 3 >first
	samples first | cmp - <(head -n 3 "$ALL")
	trace-filter --limit 3 --rest rest "$NAMED" >first
	cat <(samples first) <(samples rest) | cmp - "$ALL"
}

@test "a cut input leaves neither output whole" {
	head -c -30 "$NAMED" >short
	run -3 trace-filter -e 'depth > 4' -o kept --rest rest short
	[[ ! -e kept && ! -e rest ]]
	refuses 'cannot take two outputs' --rest out "$NAMED"
	refuses '/dev/full' -e 'depth > 4' --rest /dev/full "$NAMED"
}

@test "an expression file may have comments, CRLF, a BOM and pasted quotes" {
	printf '\xef\xbb\xbf# Sorting\r\nstack == \xe2\x80\x9cmerge\xe2\x80\x9d # why\r\n\r\n\t&&\xc2\xa0comm != "#"' >saved
	selects 'any(.stack[]; .sym == "merge")' -f saved
	printf '\xff\xfep\0i\0d\0' >wide
	refuses 'save it as UTF-8' -f wide "$NAMED"
}

@test "a syntax error shows its place with a caret" {
	printf 'pid == 1 &&\r\n\tcomm == "é" && cpu = 2\r\n' >typo
	run -2 trace-filter -f typo "$NAMED"
	same "trace-filter: typo:2:21: '=' is not an operator; did you mean '=='?" "${lines[0]}"
	same '   comm == "é" && cpu = 2' "${lines[1]}"
	same '                      ^' "${lines[2]}"
}

@test "each mistake in an expression is named" {
	refuses "unknown field 'stak'; did you mean 'stack'?" -e 'stak ~ x' "$NAMED"
	refuses "expected '&&', '||' or ')'" -e '(pid == 1' "$NAMED"
	refuses 'no closing quote' -e 'comm == "a' "$NAMED"
	refuses "pid takes a number" -e 'pid == bash' "$NAMED"
	refuses 'comm is text' -e 'comm < 3' "$NAMED"
	refuses 'not a regular expression' -e 'sym =~ "("' "$NAMED"
	refuses "stack_end is never 'rot'" -e 'stack_end == rot' "$NAMED"
	refuses 'time takes a time' -e 'time > +5' "$NAMED"
	refuses 'nested more than' -e "$(printf '(%.0s' {1..9999})" "$NAMED"
	refuses 'no event has fields.fd' -e 'fields.fd == 1' "$NAMED"
	refuses 'not a stretch of time' --time 2,1 "$NAMED"
	refuses '--pid: pid takes a number' --pid 1,x "$NAMED"
}

@test "asking for names or lines that the input lacks is an error" {
	refuses 'stack needs names, and the input has none; put trace-symbolize' -e 'stack ~ "m*"' "$RAW"
	refuses 'needs names' --hide main "$RAW"
	trace-symbolize --names-only "$RAW" >names
	refuses 'without --names-only' -e 'line == 3' names
}

@test "a field that was not recorded matches nothing, with a warning" {
	run -0 trace-filter -e 'phys_addr != 1' -o out "$NAMED"
	contains "$output" 'phys_addr: not recorded'
	samples out | diff /dev/null -
}

@test "perf script's selection flags choose the samples that they do in perf" {
	need_recording
	unset TRACEPIPE_SYMFS
	gcc -O2 -o one "$TESTS/programs/chain.c"
	cp one two
	record perf.data -e cpu-clock:u -c 200000 --sample-cpu sh -c './one 20000000; ./two 20000000'
	trace-symbolize perf.data >named
	printf '\xef\xbb\xbftwo\r\nother\r\n' >list
	local pid cpu options
	read -r pid cpu < <(samples named | jq -rs 'map(select(.comm == "two"))[0] | "\(.pid) \(.cpu)"')
	for options in '--comms one,sh' "--pid $pid" "--tid $pid,1" "--cpu $cpu-$cpu" "--dsos $PWD/two" \
		'--dsos one' '--symbols spin' '--time 25%/1' '--time 50%/2' '--time 0%-10%,50%-100%'; do
		# shellcheck disable=SC2086
		perf script -i perf.data -F tid,time,ip,sym,dso,cpu --ns $options | awk '{ print $3 }' | tr -d .: >expected
		[[ -s expected ]]
		# shellcheck disable=SC2086
		trace-filter $options named | samples | grep -oP '"time":\K\d+' | diff expected -
	done
	trace-filter --comms file://list named | samples >kept
	samples named | rows_where '.comm == "two"' | cmp - kept
	trace-filter --filter-pids "$pid" named | samples >kept
	samples named | rows_where ".pid != $pid" | cmp - kept
}

@test "tracepoint fields are numbers, arrays and text" {
	lab_recordings
	local calls=i386/syscalls.data
	# chain.c writes three bytes five times, and write is call 4 on i386.
	same 5 "$(trace-filter -q -e 'fields.id == 4 && fields.args[2] == 3' "$calls" | samples | wc -l)"
	same "$(grep -c ' = -2$' "${calls%.data}.script.txt")" \
		"$(trace-filter -q -e 'fields.ret < 0 && fields.ret == -2' "$calls" | samples | wc -l)"
	refuses 'did you mean fields.args?' -e 'fields.arg == 1' "$calls"
	refuses 'fields.ret is a number' -e 'fields.ret ~ "x*"' "$calls"
}

@test "--hide takes out real and inlined functions alike" {
	trims 's/;(main|hash_text)\b//g' --hide '^(main|hash_text)$'
	trims 's/;(find_word|make_text)\b//g' --hide 'find_word|make_text'
}

@test "--show-from starts at the outermost match, and drops stacks that have none" {
	trims '/;(rank_words|hash_text)/!d; s/;_start;main;rank/;rank/; s/;.*;hash_text/;hash_text/' \
		--show-from 'rank_words|hash_text'
}

@test "--prune-from ends at the innermost match, which becomes the sample's own function" {
	trims 's/(.*;(rank_words|find_word))[^ ]*/\1/' --prune-from 'rank_words|find_word'
	trace-filter --prune-from rank_words "$NAMED" | trace-filter -e 'sym == rank_words' | samples >kept
	same "$(grep -c rank_words "$ALL")" "$(wc -l <kept)"
}

@test "--collapse-recursion leaves one call" {
	trims 's/(;rank_words)+/;rank_words/' --collapse-recursion
}

@test "a sample that trimming would empty goes to the rest, untrimmed" {
	trace-filter --hide . --rest rest "$NAMED" | samples | cmp - /dev/null
	samples rest | cmp - "$ALL"
}

@test "--addr-filter takes symbols, pairs of symbols, offsets and whole files" {
	need_command nm readelf
	selects 'sym == "merge"' --addr-filter "filter merge @ $WORDCOUNT"
	selects 'sym == "merge" or sym == "make_text"' \
		--addr-filter "filter merge #1 @$DEMO$WORDCOUNT, filter make_text@$WORDCOUNT"
	selects true --addr-filter "filter * @ $WORDCOUNT"

	local start size offset address
	read -r start size _ < <(nm -S "$DEMO$WORDCOUNT" | grep ' find_word$')
	read -r _ offset address _ < <(readelf -lW "$DEMO$WORDCOUNT" | grep 'LOAD.* R E')
	selects 'sym == "find_word"' --addr-filter "filter $((0x$start - address + offset))/0x$size @ wordcount"
	selects 'sym == "find_word" or sym == "common_prefix"' \
		--addr-filter "filter common_prefix / find_word @ $WORDCOUNT"
}

@test "--addr-filter's start, stop and tracestop switch a thread on and off" {
	jq -r '[.stack[] | select(.inlined | not)][0].sym' "$ALL" | paste - "$ALL" >by-symbol
	awk -F'\t' '$1 == "merge" { on = 1 } $1 == "make_text" { on = 0 } on { print $2 }' by-symbol >expected
	[[ -s expected ]]
	TRACEPIPE_TABLE_CAP=16 trace-filter --addr-filter "start merge @ $WORDCOUNT stop make_text @ $WORDCOUNT" \
		"$NAMED" | samples | cmp expected -
	awk -F'\t' '$1 == "merge" { exit } { print $2 }' by-symbol >expected
	trace-filter --addr-filter "tracestop merge @ $WORDCOUNT" "$NAMED" | samples | cmp expected -
}

@test "decoded branches are chosen by their flags, and by either end" {
	unset TRACEPIPE_SYMFS
	trace_branchy pt.data
	trace-decode-aux --itrace=b pt.data | trace-symbolize >branches
	trace-print branches | grep ' leaf+0x' >expected
	trace-filter --addr-filter 'filter leaf @ branchy' branches | trace-print | cmp expected -
	trace-print -F +flags branches | grep -E ': +(call|return) ' >expected
	trace-filter -e 'flags & call|return && !(flags & syscall)' branches | trace-print -F +flags | cmp expected -
}

@test "--addr-filter finds a kernel's symbols, wherever that kernel was loaded" {
	local file=corpus/quipper/perf.data.callgraph-3.8
	need_shared $file
	unset TRACEPIPE_SYMFS
	# In the recording, _stext is at ffffffff96600198.
	printf '%s\n' 'ffffffff81000198 T _stext' 'ffffffff81010000 T wanted' 'ffffffff81100000 T next' >kallsyms
	samples "$SHARED/$file" | rows_where '.ip >= "0xffffffff96610000" and .ip < "0xffffffff96700000"' >expected
	[[ -s expected ]]
	trace-filter -q --kallsyms kallsyms --addr-filter 'filter wanted' "$SHARED/$file" | samples | cmp expected -
	trace-filter -q --addr-filter 'filter 0xffffffff96610000/0xf0000' "$SHARED/$file" | samples | cmp expected -
}

@test "each mistake in an address filter is named" {
	refuses "expected filter, start, stop or tracestop, not 'main'" --addr-filter main "$NAMED"
	refuses 'needs a size' --addr-filter 'filter 0x1000' "$NAMED"
	refuses "has no symbol 'nothing'" --addr-filter "filter nothing @ $WORDCOUNT" "$NAMED"
	refuses "has 1 of 'merge'" --addr-filter "filter merge #2 @ $WORDCOUNT" "$NAMED"
	refuses "has no global symbol" --addr-filter "filter merge #g @ $WORDCOUNT" "$NAMED"
	refuses 'No such file' --addr-filter 'filter main @ absent' "$NAMED"
	run -0 trace-filter --addr-filter 'filter 0/9 @ absent' -o out "$NAMED"
	contains "$output" 'no sample fell in it'
}

@test "the symbols of another build are not applied" {
	need_command gcc
	mkdir opt
	gcc -o opt/wordcount "$TESTS/programs/chain.c"
	run -1 trace-filter --strict --symfs . --addr-filter "filter main @ $WORDCOUNT" -o out "$NAMED"
	contains "$output" 'not the build that was recorded'
}
